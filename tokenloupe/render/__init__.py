"""Results as HTML. Nothing here knows of a server, a page or a workspace."""
