"""Drills: the simulator's scenarios played against real `uberbot up` processes, and judged by the same checks."""
