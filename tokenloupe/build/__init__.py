"""Making a tokenizer: edits on a base, more entries learned from data, or a model trained from nothing."""
