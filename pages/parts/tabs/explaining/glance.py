"""All clusters in one picture: a column for each, a row for each thing that tells them apart."""

from collections.abc import Set
from typing import Any

import numpy as np

from pages.parts.shell.page.result import ResultPage
from pages.parts.tabs.explaining.members import Spec, share_text
from peakscope.evaluation.explaining.contrasts import Contrast
from peakscope.evaluation.explaining.profiles import Explanation

_MOST_ROWS = 14


def glance(page: ResultPage[Any], explanation: Explanation, picked: Set[int]) -> Spec:
    contrasts, dataset = explanation.at_a_glance(_MOST_ROWS), page.dataset
    if all(contrast.variable.name == dataset.resolved.label for contrast in contrasts):
        contrasts = []  # The confusion matrix says it already.
    columns = [
        {
            "label": profile.label,
            "title": page.clusters.name_of(profile.label),
            "colour": page.clusters.colour_of(profile.label),
            "share": share_text(profile.share),
            "picked": profile.label in picked,
        }
        for profile in explanation.profiles
    ]
    rows = [
        {"title": each.title, "describes": not each.variable.is_feature, "cells": _cells(each)}
        for each in contrasts
    ]
    return {"columns": columns, "rows": rows}


def _cells(contrast: Contrast) -> list[Spec]:
    """One for each cluster, then everyone's. Places along the row's own scale run from 0 to 1."""
    middle = contrast.typical
    if contrast.quartiles is None:
        places = np.column_stack([np.zeros(len(middle)), middle, middle])
    else:
        low, high = contrast.quartiles.T
        least, span = np.nanmin(low), np.nanmax(high) - np.nanmin(low)
        places = (np.column_stack([low, middle, high]) - least) / (span or 1)
    cells = []
    for place, effect in enumerate([*contrast.effect.tolist(), 0]):
        cell: Spec = {"text": contrast.value(place), "effect": round(effect, 2), "places": None}
        if np.isfinite(places[place]).all():
            cell |= {"places": places[place].round(3).tolist(), "spread": contrast.spread(place)}
        cells.append(cell)
    return cells
