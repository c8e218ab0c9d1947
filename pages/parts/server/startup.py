"""What the server does once, as it starts."""

import gc
import threading
import webbrowser
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib import import_module

import streamlit as st

from pages.parts.server import hosts, internals
from pages.parts.server.warmup import warm_up
from peakscope.runtime.killable import use_child_processes
from peakscope.runtime.memory import keep_heap_small

listening = threading.Event()


@asynccontextmanager
async def lifespan(modules: Sequence[str], _: st.App) -> AsyncIterator[None]:
    """`modules` are imported while the browser starts."""
    internals.prepare_server(hosts.LOOPBACK_NAMES)
    keep_heap_small()
    use_child_processes()
    threading.Thread(target=_in_background, args=(modules,), daemon=True).start()
    host = st.get_option("server.address")
    host = "localhost" if host in (None, "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    url = f"http://{host}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath')}"
    print(f"Peakscope is at {url} (Ctrl-C stops it)", flush=True)
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    listening.set()
    try:
        yield
    finally:
        # The process now exits under the threads that still work. How that breaks them is no news.
        threading.excepthook = lambda _: None


def _in_background(modules: Sequence[str]) -> None:
    # Imports make many objects and little garbage, so collecting would only walk them repeatedly.
    gc.disable()
    try:
        for module in modules:
            import_module(module)
        gc.freeze()
    finally:
        gc.enable()
    warm_up()
