"""A real nginx on a free loopback port."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.needs import unavailable
from tests.serving import free_port, running

_BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextmanager
def nginx(locations):
    """Yields its port. `locations` is the inside of a `server` block."""
    if not (program := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        unavailable("These tests need nginx")
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        # Started by root, its workers would become a user who cannot enter the folder.
        user = "user root;" if os.getuid() == 0 else ""
        buffers = "".join(f"{name}_temp_path {folder}/{name};" for name in _BUFFERS)
        ready = "location = /_stcore/health { return 200; }"
        config = Path(folder) / "nginx.conf"
        config.write_text(f"""{user} daemon off; pid {folder}/pid; events {{}}
            http {{ access_log off; {buffers} server {{ listen 127.0.0.1:{port}; {ready} {locations} }} }}""")
        with running([program, "-p", folder, "-c", config, "-e", "stderr"], port):
            yield port
