"""How the simulator's values show themselves in Jupyter and in reports. None of it needs the notebooks extra."""
