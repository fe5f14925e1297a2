"""The machine, link and replica actors. They reach the world only through `ports`, so one code is both
simulated and deployed."""
