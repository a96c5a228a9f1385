"""The `tokenloupe` program."""

import atexit
import gc
import os
import sys

from tokenloupe.head_start import start_workers

# Only once the workers are on their way.
lazy from tokenloupe.cli import main

_OBJECTS_BETWEEN_COLLECTIONS = 500_000


def run() -> None:
    start_workers(sys.argv[1:])
    # Nothing here multiplies matrices, and NumPy's threads for that would spin on the cores that the workers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # What is imported stays, and the collector would look through it again and again, and once more at exit.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    main()


if __name__ == "__main__":
    run()
