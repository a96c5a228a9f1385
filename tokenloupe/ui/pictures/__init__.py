"""A replay at one of its steps, as a picture. One module for each model."""
