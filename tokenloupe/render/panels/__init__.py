"""One module for each panel of results."""
