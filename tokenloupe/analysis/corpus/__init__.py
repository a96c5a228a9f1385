"""How a tokenizer copes with a whole file of records."""
