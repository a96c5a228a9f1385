"""Finding what is wrong with a tokenizer.json, proving it, and mending it."""
