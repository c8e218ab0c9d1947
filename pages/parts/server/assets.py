"""Serves the scripts that draw, from this server: the page loads nothing from the network."""

import gzip
import zlib
from collections.abc import Awaitable, Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

WEB = Path(__file__).parents[1] / "bridge" / "web"
LESSON_PICTURES = Path(__file__).parents[1] / "shell" / "course" / "pictures"
_MEDIA_TYPES = {
    ".png": "image/png",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}


def _files() -> dict[str, Path]:
    # The file behind `plotly.offline.get_plotlyjs`, found without the cost of importing plotly.
    plotly = find_spec("plotly")
    assert plotly
    bundle = Path(str(plotly.origin)).parent / "package_data" / "plotly.min.js"
    return {path.name: path for path in [*WEB.iterdir(), *LESSON_PICTURES.iterdir(), bundle]}


_FILES = _files()
_STAMPS = [(name, path.stat().st_mtime, path.stat().st_size) for name, path in _FILES.items()]
# The address changes with the files, so browsers may keep them for good.
FOLDER = f"parts-{zlib.crc32(repr(sorted(_STAMPS)).encode()):x}"


@cache
def _compressed(path: Path) -> bytes:
    """Once, and off the event loop, where Streamlit's own gzip would hold up every session."""
    return gzip.compress(path.read_bytes(), 5)


def _serve(request: Request) -> Response:
    path = _FILES.get(request.path_params["name"])
    if path is None:
        return Response(status_code=404)
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "gzip"}
    return Response(_compressed(path), media_type=_MEDIA_TYPES[path.suffix], headers=headers)


Endpoint = Callable[[Request], Awaitable[Response]]


def routes(short_run: Endpoint, download: Endpoint, hover: Endpoint) -> list[Route]:
    folder = f"/{st.get_option('server.baseUrlPath').strip('/')}/{FOLDER}".replace("//", "/")
    return [
        Route(f"{folder}/live", short_run, methods=["POST"]),
        Route(f"{folder}/files/{{key}}", download),
        Route(f"{folder}/item/{{row:int}}", hover),
        Route(f"{folder}/{{name}}", _serve),
    ]
