"""The server half of the browser component: what it shows, and how that travels."""
