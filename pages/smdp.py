"""SMDP: a map of the bags, their decision graph, and cross-validated accuracy."""

from pages.parts.figures.figure import Figure
from pages.parts.methods.new_bags import classify_new_bags
from pages.parts.methods.smdp import (
    bag_graph,
    bag_map,
    bag_name,
    instances,
    nearest_representatives,
    steps,
)
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.tabs.method_page import method_page
from peakscope.data.errors import counted
from peakscope.methods.smdp.result import SMDPResult

Page = ResultPage[SMDPResult]


def pictures(page: Page) -> list[Figure]:
    bag = page.display.inspected
    if bag is None:
        return [bag_map(page), bag_graph(page)]
    others = nearest_representatives(page.result, bag)
    return [
        bag_map(page, bag),
        instances(page, [bag, *others], hint="and its nearest representatives'"),
    ]


def bag_details(page: Page, bag: int) -> dict[str, str]:
    dataset, result = page.dataset, page.result
    assert dataset.bags

    def class_of(bag: int) -> str:
        code = -1 if dataset.classes is None else dataset.classes[bag]
        return "unlabelled" if code < 0 else f"class {dataset.class_names[code]}"

    nearest = [
        f"{bag_name(page, other)} ({class_of(other)}, at {result.distances[bag, other]:.4g})"
        for other in nearest_representatives(result, bag)
    ]
    return {
        "Holds": f"{counted(len(dataset.bags[bag]), 'instance')}, and is {class_of(bag)}",
        "Nearest representatives": ", ".join(nearest),
    }


def protocol(page: Page) -> list[str]:
    validation, search = page.result.validation, page.result.tuning
    scored = [f"LaTeX: {validation.latex}", validation.protocol] if validation else []
    return scored + ([search.summary] if search else [])


method_page(
    PagePlan(
        method="smdp",
        main=("r", "u", "k", "C", "distance", "kernel", "classifier", "folds", "repeats"),
        pictures=pictures,
        curves=("u", "r", "k", "C"),
        heat_maps=(("r", "u"), ("u", "k")),
        steps=steps,
        details=bag_details,
        remarks=protocol,
        views={"classify": ("New bags", classify_new_bags)},
    )
)
