"""Text to tokens and fates. Functions that take a `Loaded` tokenizer run in a worker."""
