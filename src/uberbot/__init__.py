"""One bot across all your machines."""
