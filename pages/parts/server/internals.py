"""All use of what Streamlit and Starlette do not promise to keep. `web/streamlit.js` is its twin.

If a version has moved any of it, the app goes on as far as it can, and every page says so.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import streamlit as st

from pages.parts.server.assets import FOLDER

_LOADER = f"""
const parts = import(new URL("{FOLDER}/main.js", location.href));
export default (component) => parts.then(({{ render }}) => render(component)).catch((error) => {{
  component.parentElement.textContent = `Peakscope cannot draw this. ${{error.message}}`;
  console.error(error);
}});
"""
_failures: set[str] = set()


@contextmanager
def _relying_on_internals(purpose: str) -> Iterator[None]:
    try:
        yield
    except (ImportError, AttributeError, TypeError):
        _failures.add(purpose)


def incompatibility() -> str | None:
    if not _failures:
        return None
    return (
        f"With Streamlit {st.__version__}, Peakscope cannot {' or '.join(sorted(_failures))}. "
        "Install Peakscope again, to get a version of Streamlit that it was tested with."
    )


def prepare_server(own_names: Sequence[str]) -> None:
    """`own_names` are accepted besides the hosts that the user lists."""
    with _relying_on_internals("keep uploads off the disk"):
        from starlette.formparsers import MultiPartParser

        largest = 2**20 * (st.get_option("server.maxUploadSize") + 1)
        MultiPartParser.spool_max_size = max(MultiPartParser.spool_max_size, largest)
    with _relying_on_internals("accept this machine's own names"):
        from streamlit import config

        if listed := st.get_option("server.allowedHosts"):
            config.set_option("server.allowedHosts", [*dict.fromkeys([*listed, *own_names])])


def component() -> Any:
    """The component that draws every part. Each runtime must be told of it once."""
    runtime = None
    with _relying_on_internals("register its figures"):
        from streamlit.runtime import get_instance

        runtime = get_instance()
    return _registered(id(runtime))


@cache
def _registered(runtime: int) -> Any:
    return st.components.v2.component("peakscope", js=_LOADER, isolate_styles=False)


def release_uploads(files: Sequence[Any]) -> None:
    """Streamlit would keep every uploaded file until the session ends."""
    with _relying_on_internals("free the memory of uploads"):
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        context: Any = get_script_run_ctx()
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
