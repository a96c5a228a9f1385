"""Ctrl-C, a closed pipe and a full disk end a command without a traceback."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from tokenloupe.cli import main

COMMAND = [sys.executable, "-m", "tokenloupe"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="This test needs process groups.")


def is_silent(stderr):
    """But for the line that says how the file was read."""
    return len(stderr.splitlines()) <= 1 and b"tokenloupe:" not in stderr


@pytest.fixture
def encoding(tmp_path):
    """A command that has printed its first record, and has far more to print than a pipe holds."""
    (tmp_path / "many.fasta").write_text(">a\nMKTAYIAKQR\n" * 50_000)
    command = [*COMMAND, "encode", "protein", tmp_path / "many.fasta", "--json"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A test run in the background would pass on its ignoring of Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline()
        yield process
        process.kill()


@posix_only
def test_ctrl_c_ends_the_command_and_its_workers_silently(encoding):
    workers = psutil.Process(encoding.pid).children()
    os.killpg(encoding.pid, signal.SIGINT)
    assert is_silent(encoding.communicate(timeout=60)[1])
    assert encoding.returncode == -signal.SIGINT
    assert workers and all(worker.status() == psutil.STATUS_ZOMBIE for worker in psutil.wait_procs(workers, 3)[1])


@posix_only
def test_a_closed_pipe_is_silent(encoding):
    encoding.stdout.close()
    assert is_silent(encoding.stderr.read())
    assert encoding.wait(60) == 1


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="This test needs /dev/full.")
@pytest.mark.parametrize("arguments", [["--help"], ["encode", "protein", "--text", "MKT"]], ids=["help", "encode"])
def test_a_full_disk_gets_one_line(arguments):
    with Path("/dev/full").open("w") as full:
        finished = subprocess.run([*COMMAND, *arguments], stdout=full, stderr=subprocess.PIPE, text=True)
    assert finished.stderr == "tokenloupe: Reading or writing failed: No space left on device.\n"
    assert finished.returncode == 2


@pytest.mark.parametrize("text", ["~", "$PATH %PATH%", "*"])
def test_windows_expands_nothing_in_arguments(monkeypatch, capsys, text):
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["tokenloupe", "encode", "protein", "--json", "--text", text])
    with pytest.raises(SystemExit):
        main.main()
    assert json.loads(capsys.readouterr().out)["text"] == text
