"""Starting a command's workers before the command is even imported. A wrong guess costs time, and changes no result."""

import os

from tokenloupe.worker_process import start_early

_WORK = {
    "serve": ["tokenloupe.pipeline.patches", "tokenloupe.doctor.examine", "tokenloupe.analysis.diff"],
    "encode": ["tokenloupe.cli.encode"],
    "profile": ["tokenloupe.analysis.corpus.run"],
    "check": ["tokenloupe.doctor.examine", "tokenloupe.doctor.grading"],
    "diff": ["tokenloupe.analysis.diff"],
}
"""Where the calls are that a command's workers will get."""
_LARGE_BYTES = 2_000_000
# As in config.model_files, whose imports would use up half of the head start.
_CONFIGS = ("tokenizer_config.json", "config.json")
_TRANSFORMERS = ("tokenloupe.opening.auto_tokenizer", "transformers.models.auto.tokenization_auto")


def start_workers(arguments: list[str]) -> None:
    """The pool takes the last one first."""
    if {"-h", "--help", "--version"} & set(arguments):
        return
    command = arguments[0] if arguments else "serve"
    # One too many would slow the command's own start.
    for _ in range(2 if command == "profile" and any(map(_is_large_file, arguments)) else 1):
        start_early(*_WORK.get(command, ()))
    # Importing transformers takes longer than all else in a command on a folder.
    if not {"file", "--as=file"} & set(arguments) and any(map(_is_model_folder, arguments)):
        start_early(*_TRANSFORMERS)


def _is_large_file(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > _LARGE_BYTES  # noqa: PTH113, PTH202


def _is_model_folder(path: str) -> bool:
    return any(os.path.isfile(os.path.join(path, name)) for name in _CONFIGS)  # noqa: PTH113, PTH118
