"""What some tests need from the machine. Without it they skip, except under CI, where they fail."""

import os
import shutil
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from tokenloupe.errors import Refusal
from tokenloupe.opening import download

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# The same engine without a window's own interface, which saves a fifth of each visit's work.
LIGHT_BROWSER = ("chromium-headless-shell",)


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def browser_path(preferred=()):
    names = [os.environ["TOKENLOUPE_BROWSER"]] if os.environ.get("TOKENLOUPE_BROWSER") else (*preferred, *BROWSERS)
    found = next(filter(None, map(shutil.which, names)), None)
    return found or unavailable("No Chromium or Chrome on PATH or in TOKENLOUPE_BROWSER.")


@cache
def _download(name):
    try:
        return replace(download(f"{name}/tokenizer.json"), name=name, location=name)
    except Refusal as refusal:
        return refusal


def hub(name):
    """The model's tokenizer.json alone."""
    found = _download(name)
    return unavailable(f"This test needs the Hub: {found}") if isinstance(found, Refusal) else found


def tokenizers_1():
    """The folder in which `make test` installs the 1.x library, apart from the pinned one."""
    folder = Path(sys.prefix) / "tokenizers-1"
    if not folder.is_dir():
        unavailable(f'This test needs: pip install --no-deps --target {folder} "tokenizers>=1,<2"')
    return folder
