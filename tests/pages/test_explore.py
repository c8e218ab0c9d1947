"""`explore`, from a script and from a real Jupyter kernel."""

import io
import queue
import re
import time
import webbrowser
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import psutil
import pytest
from jupyter_client.manager import KernelManager
from sklearn.cluster import KMeans

from peakscope import DataError, explore
from peakscope.methods.outside.registering import as_methods
from peakscope.methods.registry import METHODS
from tests.browser.caller import Caller
from tests.browser.server import listens


def visit(url, key=None):
    """As a browser does: the key goes in the first gesture, and never in a request's address."""
    parts = urlsplit(url)
    caller = Caller(f"http://{parts.netloc}", f"{parts.path[1:]}?{parts.query}")
    return caller.send(
        "hello", token=key or parts.fragment.removeprefix("key="), loaded=True
    ).wait()


@pytest.fixture
def opened(monkeypatch):
    addresses = queue.Queue()
    monkeypatch.setattr(webbrowser, "open", addresses.put)
    return addresses


def test_a_handle_follows_its_own_page_and_no_other(opened):
    def slices(X, n_clusters=2):
        return X[:, 0].argsort().argsort() * n_clusters // len(X)

    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"a": np.arange(60) / 7, "b": random.normal(size=60), "cluster": ["x", "y"] * 30},
        index=random.permutation(60) * 3,
    )
    before = frame.copy()
    with (
        explore(frame, methods=[slices], roles={"cluster": "describes"}) as first,
        explore(random.normal(size=(40, 2))) as second,
    ):
        assert {opened.get(timeout=30), opened.get(timeout=30)} == {first.url, second.url}
        assert "slices" not in METHODS
        assert first.labels.tolist() == [0] * 30 + [1] * 30

        with visit(first.url) as page:
            page.set("n_clusters", 3)
            assert page.parts["answer"]["address"] == "own=1"
            assert (
                first.labels.tolist() == page.labels.tolist() == np.repeat([0, 1, 2], 20).tolist()
            )
            around_last_rows = [[7.8, -9], [9, -9], [9, 9], [7.8, 9]]
            page.send("pictures", figure="scatter", gesture="select", path=around_last_rows).wait()
            page.set("move", "new", "selection")
            edited = np.repeat([0, 1, 2, 3], [20, 20, 15, 5])
            assert first.labels.tolist() == page.labels.tolist() == edited.tolist()
            page.set("data", "iris", "data").set("n_clusters", 5)
        assert frame.equals(before)
        frame["a"] = 0
        assert first.frame().equals(before.assign(cluster_2=edited, by_hand=edited == 3))

        for key in ("none", urlsplit(second.url).fragment.removeprefix("key=")):
            with visit(first.url, key) as stranger:
                assert "Your data" not in str(stranger.parts["data"])
                assert len(stranger.labels) != 60
        assert second.frame().shape == (40, 3)
        assert second.frame()["cluster"].tolist() == second.labels.tolist()
    assert not listens(urlsplit(first.url).port)
    with pytest.raises(ValueError, match="has ended"):
        first.frame()


def test_bad_data_is_refused_at_once_and_leaves_no_server(opened):
    children = set(psutil.Process().children())
    with pytest.raises(DataError, match="nothing"):
        explore(pd.DataFrame({"a": [1.5, 2.5, 4.0]}), label="nothing")
    with pytest.raises(ValueError, match="clusterer or a function"):
        explore(np.eye(3), methods=["kmeans"])
    assert set(psutil.Process().children()) <= children


def test_bare_methods_get_names_of_their_own_and_a_count():
    methods = as_methods([KMeans(3), KMeans, lambda X: X[:, 0] > 0])
    assert [method.key for method in methods] == ["kmeans-2", "kmeans-3", "lambda"]
    assert methods[0].parameter("n_clusters").default == 3


def test_in_jupyter_it_shows_inline_once_and_ends_with_a_killed_kernel(tmp_path, monkeypatch):
    # Jupyter picks its ports before it binds them, and another test could take one meanwhile.
    monkeypatch.chdir(tmp_path)
    manager = KernelManager(transport="ipc", ip="kernel")
    manager.start_kernel()
    client = manager.client()

    def run(code):
        messages = []
        reply = client.execute_interactive(code, output_hook=messages.append, timeout=300)
        assert reply["content"]["status"] == "ok", reply["content"]
        return [m["content"]["data"] for m in messages if "data" in m["content"]]

    try:
        client.start_channels()
        client.wait_for_ready(300)
        (shown,) = run(
            "import numpy as np, pandas as pd, peakscope\n"
            "frame = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 2)), columns=[*'ab'])\n"
            "page = peakscope.explore(frame)\n"
            "page"
        )
        url = re.search(r'<iframe src="(.*?)"', shown["text/html"])[1]
        manager.interrupt_kernel()
        with visit(url) as page:
            button = next(iter(page.set("n_clusters", 4).controls("download", "download")))
            saved = pd.read_csv(io.BytesIO(page.download(button)))
        (labels,) = run("str(page.labels.tolist())")
        assert labels["text/plain"].strip("'") == str(saved["cluster"].tolist())
        assert saved["cluster"].nunique() == 4
        assert run("page") == [shown]

        kernel = psutil.Process(manager.provisioner.pid)
        (server,) = kernel.children()
        kernel.kill()
        deadline = time.monotonic() + 60
        while listens(urlsplit(url).port):
            assert time.monotonic() < deadline, "the server outlived its kernel"
            psutil.wait_procs([server], timeout=0.1)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
