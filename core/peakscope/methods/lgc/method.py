"""LGC's parameters and result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peakscope.data.dataset import Dataset
from peakscope.methods.contract import Method
from peakscope.methods.graph_settings import (
    GRAPH_PARAMETERS,
    GRAPH_SWEEP_LIMITS,
    GraphResult,
    graph_for,
    joining_controls,
)
from peakscope.methods.lgc.given import Given, given_for
from peakscope.methods.lgc.script import fit_call
from peakscope.methods.lgc.stages import (
    Spread,
    after_steps,
    in_groups,
    limits,
    most_useful_row,
    usual_alpha,
)
from peakscope.methods.parameters import LabelledRows, Number, Settings
from peakscope.runtime.arrays import Floats, Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class LGCResult(GraphResult):
    """`labels` index `class_names`, −1 for unreached. Score the rows outside `given.rows`."""

    given: Given
    alpha: float
    spread: Spread

    @property
    def distributions(self) -> Floats:
        """(n, classes); each row sums to 1, or to 0 if it is unreached."""
        return self.spread.distributions

    @property
    def confidence(self) -> Floats:
        """The share of each row's own class."""
        return self.spread.confidence

    def columns(self) -> dict[str, NDArray[Any]]:
        given = np.zeros(len(self.labels), bool)
        given[self.given.rows] = True
        return {"confidence": self.confidence, "given": given, "unsure": self.spread.unsure}

    def shown_rows(self) -> Ints:
        return self.given.rows

    def after_steps(self, steps: int) -> Spread:
        """The iteration's state after `steps` steps; 0 gives the labels as they were given."""
        return after_steps(self.graph, self.given, self.alpha, steps)

    def most_useful_row(self) -> int | None:
        """The row to label next, or None if all are labelled."""
        return most_useful_row(self.graph, self.given, self.spread)


def _compute(dataset: Dataset, settings: Settings) -> LGCResult:
    return next(_compute_many(dataset, [settings]))


def _compute_many(dataset: Dataset, sweep: Sequence[Settings]) -> Iterator[LGCResult]:
    """Settings in a row that differ only in α are solved together."""
    for _, group in groupby(sweep, lambda settings: {**settings, "alpha": None}):
        run = list(group)
        given, built = given_for(dataset, run[0]), graph_for(dataset, run[0])
        alphas = [settings["alpha"] or usual_alpha(built.graph, given) for settings in run]
        spreads = limits(built.graph, given, alphas)
        for settings, alpha, spread in zip(run, alphas, spreads, strict=True):
            yield _result(settings, built, given, alpha, spread)


def _result(
    settings: Settings, built: GraphResult, given: Given, alpha: float, spread: Spread
) -> LGCResult:
    chosen, notes = dict(built.chosen), built.notes
    if settings["alpha"] is None:
        chosen["alpha"] = alpha
    if settings["labels_per_class"] is None and given.per_class:
        chosen["labels_per_class"] = given.per_class
    if unreached := np.count_nonzero(spread.labels < 0):
        notes += (
            f"{unreached:,} of {len(spread.labels):,} rows are unreached: no path in the graph "
            f"leads to them from a label. Label one, or raise {joining_controls(settings)}.",
        )
    if cut_off := np.count_nonzero(spread.cut_off & built.graph.by_row(in_groups(built.graph))):
        notes += (
            f"{cut_off:,} of {len(spread.labels):,} rows are unsure: they lie apart from every "
            "labelled row, so their class is a guess. Label one of them.",
        )
    return LGCResult(
        labels=spread.labels,
        chosen=chosen,
        notes=notes,
        class_names=given.class_names,
        graph=built.graph,
        given=given,
        alpha=alpha,
        spread=spread,
    )


METHOD = Method(
    key="lgc",
    title="LGC",
    full_name="Learning with local and global consistency",
    summary="A few given labels spread along the similarity graph, and each row takes the class "
    "of which it receives most.",
    use_when="Use it when you know the class of a few rows and want the rest.",
    kinds=("points", "distances"),
    parameters=(
        Number(
            name="alpha",
            label="Spread α",
            effect="How much a row listens to its neighbours rather than to its own label. Near "
            "1, labels travel along whole clusters; lower, each row follows the nearest label. "
            "Left unset, it is 0.99, or higher where labels lie far apart.",
            span=lambda *_: (0.01, 0.999),
            high=1,
            low_open=True,
            high_open=True,
            scale="near_one",
        ),
        *GRAPH_PARAMETERS,
        Number(
            name="labels_per_class",
            label="Labels per class",
            effect="How many rows of each class show their label; the rest are hidden. Left "
            "unset, partly labelled data shows all that it has.",
            applies=lambda settings: not settings.get("given"),
            span=lambda dataset, _: (1, max(3, min(50, dataset.size // 4))),
            low=1,
            whole=True,
        ),
        Number(
            name="seed",
            label="Seed",
            effect="Draws other rows to show their labels.",
            default=0,
            applies=lambda settings: not settings.get("given"),
            span=lambda *_: (0, 99),
            whole=True,
        ),
        LabelledRows(
            name="given",
            label="Labels by hand",
            effect="Rows given a class by hand. They replace the labels drawn from the data.",
        ),
    ),
    compute=_compute,
    compute_many=_compute_many,
    relies_on="graph",
    estimator="LGC",
    fit_call=fit_call,
    needs_labels=True,
    colour_by=("confidence",),
    sweep_limits=GRAPH_SWEEP_LIMITS,
)
