"""The browser component: its server half, and static/ for the JS and CSS."""
