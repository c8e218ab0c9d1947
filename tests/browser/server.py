"""A real server on loopback, for tests and benchmarks."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

COMMAND = (sys.executable, "-m", "peakscope")


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    log: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def output(self):
        return self.log.read_text()

    @property
    def memory(self):
        return psutil.Process(self.process.pid).memory_info().rss

    @property
    def processor_seconds(self):
        times = psutil.Process(self.process.pid).cpu_times()
        return times.user + times.system

    @contextmanager
    def stalling(self, task):
        """Meanwhile, jobs whose task begins so end only by Cancel. For `serving_for_tests`."""
        mark = self.log.with_name(f"{task}.stalled")
        mark.touch()
        try:
            yield
        finally:
            mark.unlink()

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(30)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(*arguments, command=COMMAND, port_flag="--port", port=None, **environment):
    """Started from an empty folder, as an installed command would be."""
    port = port or free_port()
    environment = {**os.environ, "STREAMLIT_SERVER_HEADLESS": "true", **environment}
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "server.log")
        with log.open("w") as stream:
            process = subprocess.Popen(
                [*command, *map(str, arguments), port_flag, str(port)],
                stdout=stream,
                stderr=subprocess.STDOUT,
                env=environment,
                cwd=folder,
                # A shell starts background jobs with Ctrl-C ignored, and children inherit that.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        try:
            deadline = time.monotonic() + 120
            while not listens(port):
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, "the server did not start"
                time.sleep(0.02)
            yield Server(process, port, log)
        finally:
            process.kill()
            process.wait()


def serving_for_tests():
    here = Path(__file__).resolve()
    paths = [str(here.parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    return serving("--plugin", here.with_name("stalling.py"), PYTHONPATH=os.pathsep.join(paths))
