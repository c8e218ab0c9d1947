"""The plain pages under More: scikit-learn's methods and a plug-in's."""

import pytest

from peakscope.methods.registry import METHODS
from tests.browser.caller import Caller


@pytest.mark.parametrize("key", [key for key, listing in METHODS.items() if listing.more_title])
def test_each_has_a_page_with_a_curve(server, key):
    with Caller(server.url, f"{key}?sample=iris") as caller:
        assert not caller.problem
        assert caller.parts["answer"]["address"] == "sample=iris"
        assert caller.parts["curves"]["figures"]
        assert len(caller.labels) == 150
