"""What a real machine adds to the actors, and the faces that people use."""
