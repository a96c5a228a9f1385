"""A visitor's state, the actions that change it, and the server's cache of it."""
