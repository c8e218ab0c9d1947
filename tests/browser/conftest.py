import pytest
from playwright.sync_api import sync_playwright

from tests.browser import chromium
from tests.browser.server import serving
from tests.browser.visitor import Visitor


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


@pytest.fixture(scope="session")
def server():
    with serving() as running:
        yield running
        assert "Traceback" not in running.output, running.output


@pytest.fixture
def visit(browser, server):
    """Opens an address as a new user. Nobody may ever be sent beyond the server."""
    visitors = []

    def open_as_new_user(address="", url=server.url, **window):
        visitors.append(Visitor(browser, url, **window))
        return visitors[-1].open(address)

    yield open_as_new_user
    for visitor in visitors:
        visitor.context.close()
        own = (visitor.url, "blob:", "data:")
        assert [url for url in visitor.requests if not url.startswith(own)] == []
