"""Rows as runs ("3-9,12"), so that a lasso, or an edit made with one, fits in an address."""

import json
from collections.abc import Sequence

from peakscope.evaluation.edits import Edits, Merge

# Writing more would slow every run of the page, and they seldom fit.
MOST_WRITTEN_ROWS = 20_000


def runs_of(rows: Sequence[int]) -> str:
    members = set(rows)
    firsts = [row for row in rows if row - 1 not in members]
    lasts = [row for row in rows if row + 1 not in members]
    return ",".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True))


def rows_in(runs: str, size: int) -> list[int]:
    """In rising order."""
    ends = [[int(end) for end in run.split("-")] for run in runs.split(",")]
    lengths = [run[-1] - run[0] + 1 for run in ends]
    if max(map(max, ends)) >= size or min(lengths) < 1 or sum(lengths) > size:
        raise ValueError("It names rows that the data does not have.")
    return sorted({row for run in ends for row in range(run[0], run[-1] + 1)})


def written_edits(edits: Edits) -> str:
    """Empty if they move too many rows."""
    if sum(len(s.rows) for s in edits.steps if not isinstance(s, Merge)) > MOST_WRITTEN_ROWS:
        return ""
    steps = [
        ["merge", *map(runs_of, step.clusters)]
        if isinstance(step, Merge)
        else ["move", runs_of(step.rows), runs_of(step.into)]
        for step in edits.steps
    ]
    names = [[each.name, runs_of(each.cluster)] for each in edits.names]
    return json.dumps([steps, names], ensure_ascii=False, separators=(",", ":"))


def read_edits(text: str, size: int) -> Edits:
    """Raises ValueError or TypeError if the text is damaged."""

    def rows(runs: object) -> list[int]:
        return rows_in(str(runs), size) if runs else []

    def step(word: str, *runs: object) -> dict[str, object]:
        if word == "merge":
            return {"clusters": list(map(rows, runs))}
        return dict(zip(("rows", "into"), map(rows, runs), strict=True))

    steps, names = json.loads(text)
    return Edits.from_fields(
        {
            "steps": [step(*each) for each in steps],
            "names": [{"name": name, "cluster": rows(runs)} for name, runs in names],
        }
    )
