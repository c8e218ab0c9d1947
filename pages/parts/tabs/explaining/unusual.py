"""The rows that lie farthest from all others, and what makes each so."""

from typing import Any

from pages.parts.bridge import controls
from pages.parts.shell.page.result import ResultPage
from pages.parts.state.session import this_run
from pages.parts.state.work import work
from pages.parts.tabs.explaining.members import Spec, explaining, members
from peakscope.evaluation.explaining.unusual import NEIGHBOURS, can_rank, unusual_rows

_MEANING = f"By their distance to the {NEIGHBOURS} nearest rows, as a multiple of a typical row's."
_LONGEST_BAR = 0.6  # Of its cell, which also holds the number.


def show_unusual(page: ResultPage[Any]) -> None:
    if not can_rank(page.dataset):
        return
    content = None if this_run().hurried else work("Finding unusual rows", lambda: _ranked(page))
    words = "No row stands out." if content and not content["rows"] else _MEANING
    heading = [
        controls.text("title", "The most unusual rows", "lead"),
        controls.text("meaning", words, "faint"),
    ]
    controls.panel(
        "unusual", [controls.group("section", heading), explaining("unusual", page, content)]
    )


def _ranked(page: ResultPage[Any]) -> Spec:
    ranked, rows = unusual_rows(page.dataset), []
    for each in ranked:
        # Where no column accounts for it, the nearest rows show how little is like it.
        reasons = () if page.image_shape else each.reasons
        nearest = each.nearest if page.image_shape else () if reasons else each.nearest[:1]
        rows.append(
            {
                "item": members(page, [each.row])[0],
                "group": page.clusters.name_of(int(page.edited.labels[each.row])),
                "ratio": f"{each.ratio:,.1f}×",
                "length": _LONGEST_BAR * each.ratio / ranked[0].ratio,
                "reasons": " · ".join(reasons),
                "nearest": members(page, nearest),
            }
        )
    return {"rows": rows}
