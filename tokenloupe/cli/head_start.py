"""Importing transformers takes longer than all else in a command on a folder, so a worker begins it at once."""

import os

from tokenloupe.worker_process import start_early

# As in config.model_files, whose imports would use up half of the head start.
_CONFIGS = ("tokenizer_config.json", "config.json")
_MODULES = ("tokenloupe.opening.auto_tokenizer", "transformers.models.auto.tokenization_auto")


def start_transformers_if_needed(arguments: list[str]) -> None:
    """A wrong guess costs time, and changes no result."""
    configs = (os.path.join(argument, name) for argument in arguments for name in _CONFIGS)  # noqa: PTH118
    if not {"file", "--as=file"} & set(arguments) and any(map(os.path.isfile, configs)):
        start_early(*_MODULES)
