"""The requests, by subject. The simulator and every face of a real machine send these same values."""
