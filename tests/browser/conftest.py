import pytest
from playwright.sync_api import sync_playwright

from tests.browser import chromium
from tests.browser.visitor import Visitor


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    """One profile for all tests: with its scripts cached, a page opens in a third of the time.

    Each tab is still a new user, since the app keeps nothing outside a tab's own storage.
    """
    with sync_playwright() as playwright:
        profile = chromium.launch_with_profile(playwright, tmp_path_factory.mktemp("profile"))
        profile.add_init_script("try { localStorage.clear(); } catch {}")  # Streamlit's sidebar.
        yield profile
        profile.close()


@pytest.fixture
def visit(browser, server):
    """Opens an address as a new user. Nobody may ever be sent beyond the server."""
    visitors = []

    def open_as_new_user(address="", url=server.url, script="", **window):
        visitors.append(Visitor(browser, url, **window))
        if script:
            visitors[-1].page.add_init_script(script)
        return visitors[-1].open(address)

    yield open_as_new_user
    for visitor in visitors:
        visitor.page.close()
    for visitor in visitors:
        own = (visitor.url, "blob:", "data:")
        assert [url for url in visitor.requests if not url.startswith(own)] == []
