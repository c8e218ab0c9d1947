"""What travels over HTTP and not the socket: downloads, and short runs.

A short run draws new pictures for gestures that only change the result.
A run of the page costs the browser more than most results take to compute, so a dragged slider
comes here. The browser asks for a whole run afterwards, or at once if it gets nothing back.
"""

import struct
from contextlib import suppress
from contextvars import Context
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from pages.parts.bridge.channel import act_on
from pages.parts.state.session import SESSIONS, Gesture, Session, begin_short_run
from pages.parts.state.sharing import right_of_way
from pages.parts.state.work import Stopped

_LARGEST_REQUEST = 2**22


async def hand_out(request: Request) -> Response:
    """A file is given once, for the random key that only its own browser tab was told."""
    for state in list(SESSIONS.values()):
        if file := state.files.pop(request.path_params["key"], None):
            name, content = file
            headers = {
                "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
                "Content-Encoding": "identity",
                "Cache-Control": "no-store",
            }
            return Response(content, headers=headers, media_type="application/octet-stream")
    return Response(status_code=404)


async def respond(request: Request) -> Response:
    """The token is the proof: only the session's own browser tab has it."""
    state = SESSIONS.get(request.headers.get("X-Workspace", ""))
    if state is None or not 0 < int(request.headers.get("Content-Length", 0)) < _LARGEST_REQUEST:
        return Response()
    messages = await run_in_threadpool(Context().run, _redraw, state, await request.json())
    body = b"".join(struct.pack("<Q", len(message)) + message for message in messages)
    return Response(body, headers={"Content-Encoding": "identity"})  # Spares it Streamlit's gzip.


def _redraw(state: Session, gestures: list[Gesture]) -> list[bytes]:
    if (redraw := state.redraw) is None:
        return []
    messages = begin_short_run(state)
    if not act_on(gestures) or state.problem or state.request or state.destination:
        return []
    # The page will show the progress, or the cause.
    with right_of_way(), suppress(ValueError, Stopped):
        redraw()
    return messages
