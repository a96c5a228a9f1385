"""One module for each family of formats: how to recognise it, and how to read it."""
