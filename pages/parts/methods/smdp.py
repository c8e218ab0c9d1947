"""SMDP, from bags to cross-validation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pages.parts.figures.charts import matrix, series
from pages.parts.figures.colourings import by_class
from pages.parts.figures.figure import Axis, Colouring, Dots, Figure, Line, Markers, Rule, Segments
from pages.parts.figures.positions import instance_positions
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page_plan import Step
from peakscope.data.errors import counted
from peakscope.data.table import as_text
from peakscope.evaluation.drawing.palette import MUTED, colour_of
from peakscope.methods.smdp.explanation import explain_distance
from peakscope.methods.smdp.result import SMDPResult
from peakscope.runtime.arrays import Ints

Page = ResultPage[SMDPResult]

_FORMULAS = {
    "average": r"\frac{\sum_{a}\min_b d_{ab}+\sum_{b}\min_a d_{ab}}{|A|+|B|}",
    "maximum": r"\max\bigl(\max_a\min_b d_{ab},\ \max_b\min_a d_{ab}\bigr)",
    "minimum": r"\min_{a,b} d_{ab}",
    "virtual": r"\lVert\bar a-\bar b\rVert",
}
_NEAREST = 3
_MATRIX_SIDE = 150


def steps(page: Page) -> list[Step]:
    result, recipe = page.result, page.result.recipe
    first = int(result.centers[0]) if page.display.inspected is None else page.display.inspected
    pair = [first, *nearest_representatives(result, first)[:1]]
    explained = explain_distance(page.dataset, first, pair[-1], recipe.distance, recipe.scaling)
    return [
        Step(
            "Bags",
            r"B_i=\{x_{i1},\dots,x_{in_i}\}\ \mapsto\ y_i",
            "An example is a bag of instances with one label for all. Nobody says which instances "
            "earned it. Click a bag on the map to see its instances.",
            lambda: [instances(page, [first]), bag_map(page, marked=False)],
        ),
        Step(
            "Distance",
            f"d(A,B)={_FORMULAS[recipe.distance]}",
            explained.sentence,
            lambda: [instances(page, pair, explained.pairs), bag_map(page, marked=False)],
        ),
        Step(
            "Representatives",
            r"\text{the }\lfloor u\,n\rfloor\text{ bags with the largest }\rho_i\,\delta_i",
            f"Density peaks on the bag distances picks "
            f"{counted(len(result.centers), 'representative')}. It "
            "reads no labels, so unlabelled bags take part as well.",
            lambda: [bag_map(page), bag_graph(page)],
        ),
        Step(
            "Mapped vectors",
            r"B\ \mapsto\ \bigl(d(B,R_1),\dots,d(B,R_m)\bigr)",
            "Each bag becomes one row: its distances to the representatives. Bags of one class "
            "give similar rows, so an ordinary classifier can take over.",
            lambda: [_vectors(page)],
        ),
        Step(
            "Cross-validation",
            r"\text{accuracy}=\frac{\#\,\text{held-out bags classified right}}{\#\,\text{labelled "
            r"bags}}",
            "Each fold is held out in turn and classified from the others. The folds are dealt "
            "anew in each repeat, which gives the deviation.",
            lambda: _validation(page),
        ),
    ]


def bag_name(page: Page, bag: int) -> str:
    """By the file's own id, where it has one."""
    names = page.dataset.item_names
    return f"bag {bag if names is None else as_text(names[bag])}"


def nearest_representatives(result: SMDPResult, bag: int) -> list[int]:
    nearest = result.centers[np.argsort(result.vectors[bag], kind="stable")]
    return [int(other) for other in nearest[nearest != bag][:_NEAREST]]


def _representatives(page: Page, x: Any, y: Any) -> Markers:
    rows = page.result.centers[:3000]
    return Markers(
        x[rows], y[rows], symbol="outline", radius=5.5 if page.dataset.size < 1000 else 2.5
    )


def bag_map(page: Page, bag: int | None = None, marked: bool = True) -> Figure:
    at, count = page.positions, len(page.result.centers)
    layers: list[Markers | Segments] = [_representatives(page, at.x, at.y)] if marked else []
    if bag is not None:
        others = np.array(nearest_representatives(page.result, bag), int)
        layers.append(
            Segments(*at.ends(np.full(len(others), bag), others), width=2, opacity=0.9, on_top=True)
        )
    hint = f"by predicted class · outlined: {counted(count, 'representative')}" if marked else ""
    return page.scatter(*layers, title=counted(page.dataset.size, "bag"), hint=hint)


def bag_graph(page: Page) -> Figure:
    result = page.result
    return page.decision_graph(
        result.rho,
        result.delta,
        _representatives(page, result.rho, result.delta),
        hint="click a bag",
    )


def instances(page: Page, bags: Sequence[int], pairs: Ints | None = None, hint: str = "") -> Figure:
    """These bags' instances among all the others; `pairs` joins some of the first two bags'."""
    assert page.dataset.bags
    at = instance_positions(page.dataset)
    starts = np.cumsum([0, *map(len, page.dataset.bags)])
    members = [np.arange(starts[bag], starts[bag + 1]) for bag in bags]
    rows = np.concatenate(members[::-1])
    codes = np.repeat(np.arange(len(bags))[::-1], [len(each) for each in members[::-1]])
    colours = ["ink", *(colour_of(2 + i) for i in range(len(bags) - 1))]
    names = [bag_name(page, bag) for bag in bags]
    shown = Colouring(codes, colours, names, list(zip(names, colours, strict=True)))
    faint = Colouring(palette=(MUTED,), opacity=np.full(len(at.x), 0.22, np.float32))
    layers: list[Dots | Segments] = [
        Dots(at.x, at.y, faint),
        Dots(at.x[rows], at.y[rows], shown, least_radius=3),
    ]
    if pairs is not None:
        ends = at.ends(members[0][pairs[:, 0]], members[-1][pairs[:, 1]])
        if not len(pairs):  # Between the bags' means.
            x0, y0, x1, y1 = (
                side[each].mean(keepdims=True)
                for each in (members[0], members[-1])
                for side in (at.x, at.y)
            )
            ends = x0, y0, x1, y1
        layers.append(Segments(*ends, colour="accent", width=1.5, opacity=0.9))
    return at.figure(layers, key="instances", title=f"Instances of {names[0]}", hint=hint)


def _vectors(page: Page) -> Figure:
    result, classes = page.result, page.dataset.classes
    classes = result.labels if classes is None else classes
    rows, columns = (
        np.argsort(classes[each], kind="stable") for each in (slice(None), result.centers)
    )
    thinned = [order[:: 1 + len(order) // _MATRIX_SIDE] for order in (rows, columns)]
    title = "Bags (rows) against representatives (columns), both sorted by class"
    return matrix(
        "vectors",
        title,
        result.vectors[np.ix_(*thinned)],
        Axis(bare=True),
        Axis(bare=True),
        "distance",
    )


def _validation(page: Page) -> list[Figure]:
    fold, validation = page.result.fold, page.result.validation
    folds = by_class(fold, [f"fold {number + 1}" for number in range(fold.max() + 1)])
    figures = [page.scatter(colouring=folds, title="The folds of the first repeat")]
    if validation:
        line = Line(np.arange(1, len(validation.scores) + 1), validation.scores, style="markers")
        mean = Rule("y", validation.mean, f"{validation.mean:.1f} ± {validation.std:.1f}")
        figures.append(
            series(
                "repeats", "Accuracy by repeat", Axis("repeat", whole=True), Axis("%"), line, mean
            )
        )
    return figures
