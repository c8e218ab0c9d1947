"""The server as a process: where it listens, what it writes, and how it stops."""

import socket
import subprocess
import sys
import time
from unittest.mock import AsyncMock

import numpy as np
import psutil
import pytest
from starlette.datastructures import Headers

from pages.parts.server import hosts
from peakscope.data.export import export_table
from peakscope.data.samples import app_folder, load_sample, sample_path
from tests.browser.caller import Caller
from tests.browser.server import COMMAND, serving


def test_streamlit_run_serves_a_deep_link_on_loopback_only():
    command = (sys.executable, "-m", "streamlit", "run", app_folder() / "app.py")
    with serving(command=command, port_flag="--server.port") as server:
        with Caller(server.url, "smmp?sample=rings&n_clusters=4") as caller:
            assert len(set(caller.labels)) == 4
        sockets = psutil.Process(server.process.pid).net_connections()
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


def test_a_file_on_the_command_line_opens_on_its_result():
    with (
        serving(sample_path("point_bags").with_suffix(".mat")) as server,
        Caller(server.url) as caller,
    ):
        assert len(caller.labels) == load_sample("point_bags").size


def test_a_missing_file_is_named_in_the_terminal():
    done = subprocess.run([*COMMAND, "absent.csv"], capture_output=True, text=True, check=False)
    assert done.returncode != 0
    assert "absent.csv" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_port_in_use_gives_way_to_the_next():
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        serving(port=taken.getsockname()[1]) as server,
    ):
        _wait_for("Peakscope is at", server)
        assert f"Port {server.port} is in use" in server.output
        with Caller(server.output.split("Peakscope is at ")[1].split("/ ")[0]) as caller:
            assert len(caller.labels) == load_sample("peaks").size


def test_an_upload_is_not_written_to_disk_and_ctrl_c_stops_long_work_quietly(tmp_path):
    points = np.random.default_rng(0).normal(size=(120_000, 12)).round(3)
    content = export_table({f"x{i}": column for i, column in enumerate(points.T)})
    with serving(TMPDIR=str(tmp_path)) as server, Caller(server.url, "data") as caller:
        written = _bytes_written(server)
        caller.upload("large.csv", content)
        assert _bytes_written(server) - written < len(content) / 2
        assert not list(tmp_path.iterdir())
        caller.send("toolbar", name="onward", value=True).wait(until="cancel")
        assert server.interrupt() == 0
        assert server.output.count("\n") <= 2, server.output


def test_ctrl_c_is_quiet_when_the_exit_breaks_the_warm_up():
    script = """
import atexit, sys, threading
from pages.parts.server import startup
from peakscope.cli.main import main

def warm_up():
    exiting = threading.Event()
    atexit.register(threading.current_thread().join)
    atexit.register(exiting.set)
    print("Warming up", flush=True)
    exiting.wait()
    import concurrent.futures
    concurrent.futures.ThreadPoolExecutor().submit(print)

startup.warm_up = warm_up
main(sys.argv[1:])
"""
    with serving(command=(sys.executable, "-c", script), PYTHONPATH=str(app_folder())) as server:
        _wait_for("Warming up", server)
        assert server.interrupt() == 0
        assert "Traceback" not in server.output


def _wait_for(words, server):
    deadline = time.monotonic() + 120
    while words not in server.output:
        assert time.monotonic() < deadline, server.output
        time.sleep(0.1)


def _bytes_written(server):
    """To files; sockets do not count."""
    return psutil.Process(server.process.pid).io_counters().write_bytes if psutil.LINUX else 0


@pytest.mark.parametrize(
    ("listed", "name", "passed_on"),
    [("class.example", "class.example", ["class.example"]), ("*", "other.example", [])],
)
def test_behind_a_proxy_only_a_listed_name_gets_the_socket(monkeypatch, listed, name, passed_on):
    monkeypatch.setattr(hosts.st, "get_option", lambda _: [listed])
    seen = []

    async def app(scope, *_):
        seen.append(Headers(scope=scope)["host"])

    headers = Headers({"host": "127.0.0.1:8501", "origin": f"https://{name}"}).raw
    checking = hosts.HostCheck(app)({"type": "websocket", "headers": headers}, None, AsyncMock())
    with pytest.raises(StopIteration):  # Nothing in it waits, so it needs no event loop.
        checking.send(None)
    assert seen == passed_on


def test_the_first_picture_waits_for_no_slow_import():
    opening = """
import sys
import pages.parts.shell.frame, pages.parts.tabs.method_page
from peakscope.data.samples import load_sample
from peakscope.methods.registry import method_named
method_named("dp").run(load_sample("peaks"), space="auto")
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", opening], cwd=app_folder(), text=True)
    slow = {"sklearn", "matplotlib", "scipy.optimize", "scipy.stats"}
    assert "numba" in loaded.split()
    assert not slow & set(loaded.split())
