"""Rows as they are listed anywhere: by picture, text or name. A click opens a row's card."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.shell.page.result import ResultPage
from peakscope.evaluation.explaining.images import guessed_shape, shapes_for
from peakscope.evaluation.explaining.items import item

Spec = dict[str, Any]

_NOT_IMAGES = "none"


def members(page: ResultPage[Any], rows: Iterable[int], coloured: bool = True) -> list[Spec]:
    """Call it inside `work`. `coloured` marks each with its cluster's colour."""
    labels, listed = page.edited.labels, []
    for row in rows:
        found = item(page.dataset, int(row), page.image_shape, most_values=0)
        colour = page.clusters.colour_of(int(labels[row])) if coloured else None
        listed.append({**vars(found), "colour": colour})
    return listed


def explaining(kind: str, page: ResultPage[Any], content: Spec | None) -> Control:
    """What the builder `kind` draws. Without `content`, its last drawing stays up, dimmed."""

    def act(gesture: Mapping[str, Any]) -> None:
        match gesture:
            case {"show": int(row)} if 0 <= row < page.dataset.size:
                page.picking.inspect(row)
            case {"pick": int(label), "adding": bool(adding)}:
                page.picking.pick_out(np.flatnonzero(page.edited.labels == label), adding)
            case {"rename": int(label), "name": str(name)} if 0 <= label < len(page.edited.names):
                page.rename(label, name)

    return Control({"type": "explaining", "name": kind, "content": content}, act)


def strip(page: ResultPage[Any], rows: Iterable[int], label: str = "") -> Control:
    """Call it inside `work`."""
    return explaining("strip", page, {"label": label, "items": members(page, rows)})


def shape_menu(page: ResultPage[Any]) -> list[Control]:
    """For rows that are, or may be, images. Call it inside `work`."""
    dataset, shape = page.dataset, page.image_shape
    guessed = guessed_shape(dataset)
    if not (shape or guessed or dataset.content == "pixels"):
        return []

    def choose(text: str) -> None:
        is_guess = text == (guessed.text if guessed else _NOT_IMAGES)
        page.change_display(image_shape=None if is_guess else text)

    options = {each.text: each.text for each in shapes_for(dataset)}
    if not options:
        return []
    options[_NOT_IMAGES] = "Not images"
    chosen = shape.text if shape else _NOT_IMAGES
    meaning = "How a row's values fill a picture: height × width."
    return [controls.select("image-shape", "Image", options, chosen, choose, meaning)]


def share_text(share: float) -> str:
    return "<1%" if share < 0.01 else f"{share:.0%}"
