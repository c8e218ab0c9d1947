"""The item under the pointer. Asking for it runs no page and changes no choice."""

from dataclasses import asdict

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from pages.parts.state.session import SESSIONS, Session
from peakscope.evaluation.explaining.images import shape_named
from peakscope.evaluation.explaining.items import Item, item
from peakscope.runtime.stages import remembering

_HOVER_VALUES = 6
_NOT_KEPT = {"Cache-Control": "no-store"}


async def describe(request: Request) -> Response:
    """The token is the proof, as for a short run: only the session's own browser tab has it."""
    state = SESSIONS.get(request.headers.get("X-Workspace", ""))
    if state and (found := await run_in_threadpool(_item, state, request.path_params["row"])):
        return JSONResponse(asdict(found), headers=_NOT_KEPT)
    return Response(status_code=204, headers=_NOT_KEPT)


def _item(state: Session, row: int) -> Item | None:
    choices = state.workspace.choices
    entry = choices.data.get(choices.current)
    if entry is None or row >= entry.dataset.size:
        return None
    with remembering(state.cache):
        shape = shape_named(entry.dataset, entry.display.image_shape)
        return item(entry.dataset, row, shape, _HOVER_VALUES)
