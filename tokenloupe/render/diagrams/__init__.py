"""A replay at one of its steps, as a diagram. One module for each model."""
