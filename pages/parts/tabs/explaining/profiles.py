"""A card for each cluster: its name, what sets it apart, and some of its members."""

from collections.abc import Set
from typing import Any

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.shell.page.result import ResultPage
from pages.parts.tabs.explaining.members import Spec, members, share_text
from peakscope.evaluation.explaining.profiles import Explanation, Profile

_TYPICAL_WITHOUT_IMAGES = 3


def profile_cards(page: ResultPage[Any], explanation: Explanation, picked: Set[int]) -> Spec:
    cards = [
        {**_heading(page, profile, profile.label in picked), "body": _body(page, profile, place)}
        for place, profile in enumerate(explanation.profiles)
    ]
    return {"clusters": cards}


def _heading(page: ResultPage[Any], profile: Profile, picked: bool) -> Spec:
    label = profile.label
    nameable = label >= 0 and not page.result.class_names
    return {
        "label": label,
        "colour": page.clusters.colour_of(label),
        "size": f"{profile.size:,}",
        "share": share_text(profile.share),
        "picked": picked,
        "nameable": nameable,
        "name": page.edited.names[label] if nameable else "",
        "unnamed": f"Cluster {label}" if nameable else page.clusters.name_of(label),
        "suggestion": profile.name if nameable else "",
    }


def _body(page: ResultPage[Any], profile: Profile, place: int) -> Spec:
    typical, borderline = profile.typical, profile.borderline
    if not profile.mean_image:
        typical, borderline = typical[:_TYPICAL_WITHOUT_IMAGES], ()
    return {
        "mean_image": profile.mean_image,
        "words": profile.words,
        "traits": [
            (each.title, bool(each.effect[place] > 0), each.value(place), each.value(-1))
            for each in profile.strongest
        ],
        "rule": profile.rule and {"text": profile.rule.text, "fit": profile.rule.fit},
        "typical": members(page, typical, coloured=False),
        "borderline": members(page, borderline, coloured=False),
    }


def naming_button(page: ResultPage[Any], explanation: Explanation | None) -> list[Control]:
    if page.result.class_names:
        return []
    profiles = explanation.profiles if explanation else ()
    suggested = {p.label: p.name for p in profiles if p.name and not page.edited.names[p.label]}

    def take_all() -> None:
        # A name may have been typed since this button was drawn.
        page.edit(lambda edits, labels: edits.named_where_unnamed(labels, suggested))

    meaning = "For the clusters that have no name yet."
    label = "Take all suggested names"
    return [controls.button("take-names", label, take_all, disabled=not suggested, help=meaning)]
