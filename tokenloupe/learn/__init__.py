"""The lessons and training samples, which are data, and the code that reads them."""
