"""The Python interface: a thin view of the same results that the pages show. Import its names from `tokenloupe`."""

import os

from tokenloupe import workers
from tokenloupe.api.comparison import Comparison, compare
from tokenloupe.api.difference import Diff, diff
from tokenloupe.api.encoding import Encoding
from tokenloupe.api.explanation import Explanation
from tokenloupe.api.profile import Profile
from tokenloupe.api.report import Report
from tokenloupe.api.tokenizer import Tokenizer, check, load
from tokenloupe.errors import EncodeError, InputError, LimitError, LoadError, TokenloupeError

__all__ = [
    "Comparison",
    "Diff",
    "EncodeError",
    "Encoding",
    "Explanation",
    "InputError",
    "LimitError",
    "LoadError",
    "Profile",
    "Report",
    "Tokenizer",
    "TokenloupeError",
    "check",
    "compare",
    "diff",
    "load",
]

# A forked process, such as a data loader's, would otherwise read its parent's replies.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: workers.pool.__init__())  # type: ignore[misc]
