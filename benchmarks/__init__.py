"""Timings, as ratios from one run. `make bench` runs them all; docs/performance.md has the method."""
