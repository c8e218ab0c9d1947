"""Navigation and start-up."""

import re
from functools import partial

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response

from pages.parts.server import assets, hosts, startup

# The rest is imported inside functions, so that the server need not wait for it to start listening.
_PRELOADED = ("pages.parts.shell.frame", "pages.parts.tabs.method_page")
_SIDEBAR_WIDTH = 290


def main() -> None:
    from pages.parts.shell.frame import frame
    from pages.parts.tabs.plain_page import plain_page
    from peakscope.methods.registry import METHODS

    st.set_page_config("Peakscope", str(assets.WEB / "icon.svg"), "wide", _SIDEBAR_WIDTH)
    st.logo(str(assets.WEB / "logo.svg"), size="large", icon_image=str(assets.WEB / "icon.svg"))
    methods = {
        listing.page: listing.page_title for listing in METHODS.values() if listing.page_title
    }
    titles = {"data": "Data", **methods, "compare": "Compare", "lessons": "Lessons"}
    pages = {
        name: st.Page(f"pages/{name}.py", title=title, default=name == next(iter(methods)))
        for name, title in titles.items()
    }
    more = {
        key: st.Page(partial(plain_page, key), title=_literal(listing.more_title), url_path=key)
        for key, listing in METHODS.items()
        if listing.more_title
    }
    sections = {"": list(pages.values()), "More": list(more.values())}
    frame(pages | more, st.navigation(sections, position="top"))


def _literal(title: str) -> str:
    """Streamlit reads a page's title as Markdown, and a plug-in's may hold any sign."""
    return re.sub(r"([\\`*_\[\]<>$~:])", r"\\\1", title)


async def short_run(request: Request) -> Response:
    from pages.parts.bridge.live import respond

    return await respond(request)


async def download(request: Request) -> Response:
    from pages.parts.bridge.live import hand_out

    return await hand_out(request)


async def hover(request: Request) -> Response:
    from pages.parts.bridge.hover import describe

    return await describe(request)


app = st.App(
    main,
    routes=assets.routes(short_run, download, hover),
    middleware=[Middleware(hosts.HostCheck)],
    lifespan=partial(startup.lifespan, _PRELOADED),
)
