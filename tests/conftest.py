import os
from pathlib import Path

import pytest

PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def public_data():
    """The folder of public test data. It is not part of the project; see docs/architecture.md."""
    if not PUBLIC_DATA.is_dir():
        stop = pytest.fail if os.environ.get("PEAKSCOPE_REQUIRE_PUBLIC_DATA") else pytest.skip
        stop("this test reads the public data in ../shared/data, which is absent")
    return PUBLIC_DATA


@pytest.fixture(scope="session")
def server():
    """The app, for all the tests of pages that need no server of their own."""
    from tests.browser.server import serving_for_tests

    with serving_for_tests() as running:
        yield running
        assert "Traceback" not in running.output, running.output


def pytest_make_parametrize_id(val, argname):
    """Packed files hold the time, and every test process must give a test the same name."""
    return argname if isinstance(val, bytes) else None
