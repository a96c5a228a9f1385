"""Finding, reading and describing a tokenizer.json."""
