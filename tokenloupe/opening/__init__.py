"""From files, folders and Hub names to sources. Above the workers, in which transformers and the converters run."""

from tokenloupe.opening.other_formats import conversion_difference
from tokenloupe.opening.places import download, find, open_encoding, read_path, versions_of
from tokenloupe.opening.readings import open_files, reopen

__all__ = [
    "conversion_difference",
    "download",
    "find",
    "open_encoding",
    "open_files",
    "read_path",
    "reopen",
    "versions_of",
]
