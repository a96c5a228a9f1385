import os

from hypothesis import HealthCheck, settings

# Tests that make the library panic in this process would drown in its backtraces.
os.environ["RUST_BACKTRACE"] = "0"

# The same examples on every run. THOROUGH=1 searches much further, with new ones.
thorough = bool(os.environ.get("THOROUGH"))
settings.register_profile(
    "tokenloupe",
    derandomize=not thorough,
    max_examples=4000 if thorough else 200,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("tokenloupe")
