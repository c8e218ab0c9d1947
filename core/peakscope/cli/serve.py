"""Opens the app."""

import contextlib
import errno
import os
import socket
from pathlib import Path

from peakscope.data.samples import app_folder

FILE_VARIABLE = "PEAKSCOPE_FILE"
LOOPBACK = "127.0.0.1"
_USUAL_PORT = 8501
_PORTS_TRIED = 100


def serve(file: Path | None, port: int | None, host: str | None) -> None:
    """Run the server until Ctrl-C. A port that is taken gives way to the next free one."""
    if file:
        with file.open("rb"):  # Fail here, in the terminal, if it cannot be read.
            os.environ[FILE_VARIABLE] = str(file.resolve())
    if host not in (None, LOOPBACK, "localhost"):  # Others know this machine by other names.
        os.environ.setdefault("STREAMLIT_SERVER_ALLOWED_HOSTS", "*")
    host, wanted = host or LOOPBACK, port or _USUAL_PORT
    free = _free_port(host, wanted)
    if free != wanted:
        print(f"Port {wanted} is in use.")
    _run(f"--server.address={host}", f"--server.port={free}")


def serve_privately() -> None:
    """For `explore`: on loopback, on a port that the system chooses, whatever is configured."""
    os.environ["STREAMLIT_SERVER_ALLOWED_HOSTS"] = LOOPBACK
    _run(
        f"--server.address={LOOPBACK}",
        "--server.port=0",
        "--server.baseUrlPath=",
        "--server.headless=true",
        # A frame in another site's page gets no cookies, so this check would refuse its uploads.
        # An upload still has to name its session, by a random id that only that page is told.
        "--server.enableXsrfProtection=false",
    )


def _run(*options: str) -> None:
    from click import Abort
    from streamlit.web import cli

    with contextlib.suppress(KeyboardInterrupt, Abort):
        cli.main(["run", str(app_folder() / "app.py"), *options], standalone_mode=False)


def _free_port(host: str, first: int) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in range(first, min(first + _PORTS_TRIED, 2**16)):
        try:
            with socket.create_server((host, port), family=family):
                return port
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise ValueError(f"Cannot listen on {host}: {error.strerror}.") from None
    raise ValueError(f"No port is free from {first} on. Choose another with --port.")
