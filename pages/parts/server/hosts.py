"""The names under which the app answers, and a page for a visitor who comes by another.

Streamlit checks a name only when the socket opens, and a refusal then leaves a blank page.
"""

from fnmatch import fnmatchcase
from html import escape
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders, QueryParams
from starlette.responses import HTMLResponse, Response
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK_NAMES = ("127.0.0.1", "localhost")
SETTING = "STREAMLIT_SERVER_ALLOWED_HOSTS"

# A proxy may hide the name in the address bar from the server, so the page reports it.
_NAME_QUERY = "peakscope-host"
_NAME_CHECK = f"""<script type="module">
const reply = await fetch(`?{_NAME_QUERY}=${{encodeURIComponent(location.host)}}`);
if (reply.status === 403) document.body.innerHTML = await reply.text();
</script>""".encode()
_REFUSAL = """<!doctype html><meta charset="utf-8"><title>Peakscope</title>
<main style="font: 16px/1.5 sans-serif; max-width: 44em; margin: 4em auto; padding: 0 1em">
<h1>Peakscope does not answer to this name yet</h1>
<p>It accepts only the names that it is given, so that no web site can point a name of its own at
it. If you run this server, start it again with this setting:</p>
<pre style="white-space: pre-wrap">{setting}={name} peakscope</pre></main>"""


def _name(authority: str) -> str:
    try:
        return (urlsplit(f"//{authority}").hostname or "").rstrip(".")
    except ValueError:
        return ""


def is_accepted(visited: str, host: str) -> bool:
    """`visited` is the host in the address bar, and `host` the one that reached this server."""
    listed = [pattern.lower() for pattern in st.get_option("server.allowedHosts") or ["*"]]
    if _name(visited) != _name(host):  # Then "*" would let any web site in.
        listed = [pattern for pattern in listed if pattern != "*"]
    return any(fnmatchcase(_name(visited), pattern) for pattern in listed)


def _refusal(visited: str) -> Response:
    return HTMLResponse(_REFUSAL.format(setting=SETTING, name=escape(_name(visited))), 403)


class HostCheck:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "lifespan":
            return await app(scope, receive, send)
        headers = MutableHeaders(scope=scope)
        host = headers.get("host", "")
        if scope["type"] == "websocket":
            visited = headers.get("origin", f"http://{host}").partition("://")[2]
            if is_accepted(visited, host):
                headers["host"] = visited  # As it was before a proxy replaced it.
            else:  # Streamlit would look up this machine's public address before it refused.
                app = WebSocketClose(WS_1008_POLICY_VIOLATION)
        elif visited := QueryParams(scope["query_string"]).get(_NAME_QUERY, ""):
            app = Response() if is_accepted(visited, host) else _refusal(visited)
        elif "text/html" in headers.get("accept", ""):
            if is_accepted(host, host):
                headers["accept-encoding"], send = "identity", _with_name_check(send)
            else:
                app = _refusal(host)
        return await app(scope, receive, send)


def _with_name_check(send: Send) -> Send:
    is_page = False

    async def sending(message: Message) -> None:
        nonlocal is_page
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            is_page = message["status"] == 200 and "text/html" in headers.get("content-type", "")
            if is_page:
                del headers["content-length"]
        elif is_page and not message.get("more_body"):
            message["body"] = message.get("body", b"") + _NAME_CHECK
        await send(message)

    return sending
