"""What can be worked out from a run, as plain values. Like the checks, it goes by what the simulator saw happen."""
