"""Changing a tokenizer, and with it the other files of its model, so that the change holds under the reading shown."""
