"""The page of a method that has none of its own, made from its parameters alone."""

from itertools import combinations
from typing import Any

from pages.parts.shell.page_plan import PagePlan
from pages.parts.tabs.method_page import method_page
from peakscope.methods.contract import Method
from peakscope.methods.parameters import Number
from peakscope.methods.registry import method_named
from peakscope.methods.spaces import SPACE

# By scikit-learn's convention these say how hard a method tries, not what it looks for.
_EFFORT = ("random_state", "seed", "n_init", "max_iter")
_MOST_CURVES, _MOST_IN_HEAT_MAPS = 3, 3


def plain_plan(method: Method[Any]) -> PagePlan[Any]:
    own = [parameter for parameter in method.parameters if parameter != SPACE]
    main = [parameter.name for parameter in own if parameter.name not in _EFFORT]
    numbers = [parameter.name for parameter in own if isinstance(parameter, Number)]
    curves = [name for name in main if name in numbers]
    mapped = curves if len(curves) > 1 else [*curves, *(n for n in numbers if n not in curves)][:2]
    return PagePlan(
        method=method.key,
        main=main,
        pictures=lambda page: [page.scatter()],
        curves=curves[:_MOST_CURVES],
        heat_maps=list(combinations(mapped[:_MOST_IN_HEAT_MAPS], 2)),
    )


def plain_page(key: str) -> None:
    method_page(plain_plan(method_named(key)))
