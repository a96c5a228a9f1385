"""The controls around a page's results, as HTML drawn from the workspace."""
