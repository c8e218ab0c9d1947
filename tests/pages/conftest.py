from tests.browser.conftest import server

__all__ = ["server"]
