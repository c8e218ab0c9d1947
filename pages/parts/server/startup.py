"""What the server does once, as it starts."""

import gc
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.formparsers import MultiPartParser

from pages.parts.server.warmup import warm_up
from peakscope.runtime.memory import keep_heap_small


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    # Starlette would move an upload of over 1 MB to a temporary file.
    MultiPartParser.spool_max_size = 2**20 * (st.get_option("server.maxUploadSize") + 1)
    keep_heap_small()
    threading.Thread(target=_in_background, daemon=True).start()
    host = st.get_option("server.address")
    host = "localhost" if host in (None, "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    url = f"http://{host}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath')}"
    print(f"Peakscope is at {url} (Ctrl-C stops it)", flush=True)
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    yield


def _in_background() -> None:
    # Imports make many objects and little garbage, so collecting would only walk them repeatedly.
    gc.disable()
    try:
        from pages.parts.shell import frame  # noqa: F401  (loaded while the browser starts)
        from pages.parts.state.store import WORKSPACES
        from pages.parts.tabs import method_page  # noqa: F401  (loaded while the browser starts)

        gc.freeze()
    finally:
        gc.enable()
    threading.Thread(target=WORKSPACES.sweep_forever, daemon=True).start()
    warm_up()
