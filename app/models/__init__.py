"""The model back ends. Each SDK is imported at its first call, because it is larger than the rest of a machine."""
