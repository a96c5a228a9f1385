"""`python -m benchmarks [SUITE]...`"""

import sys
from importlib import import_module

SUITES = (
    "pasting",
    "long_texts",
    "encoding",
    "loading",
    "folders",
    "corpus",
    "chat",
    "explaining",
    "checking",
    "everything_else",
    "classroom",
)

for suite in sys.argv[1:] or SUITES:
    print(f"\n## {suite}\n\n| Case | Tokenloupe | Reference | Ratio | Target |\n|---|---|---|---|---|")
    import_module(f"benchmarks.{suite}").run()
