"""Changing a tokenizer, and with it the other files of its model, so that the change holds under the reading shown."""

from tokenloupe.editing.edited import Edited, NoEffect, edited, with_data
from tokenloupe.editing.patching import Edits, Patch, apply_patch

__all__ = ["Edited", "Edits", "NoEffect", "Patch", "apply_patch", "edited", "with_data"]
