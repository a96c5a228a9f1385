"""Tokenloupe shows what a tokenizer does to your text, why, and what is wrong with it."""
