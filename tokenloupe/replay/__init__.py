"""Each model's decisions on one piece, as data. The library stays the truth: see `checked`."""
