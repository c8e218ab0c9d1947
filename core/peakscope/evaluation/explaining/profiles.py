"""What each cluster, or a selection, is like."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.evaluation.explaining.contrasts import LEAST_EFFECT, Contrast, contrasts_of
from peakscope.evaluation.explaining.images import ImageShape, image_address
from peakscope.evaluation.explaining.rules import ClusterRule, rules_for
from peakscope.evaluation.explaining.variables import (
    Categorical,
    item_points,
    texts_of,
    variables_of,
)
from peakscope.evaluation.explaining.words import telling_words
from peakscope.evaluation.selection import file_row
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import remembering, stage

MOST_CLUSTERS = 100
_MEASURED_CELLS = 2_000_000
_FEWEST_MEASURED = 200  # Rows of a cluster, however many columns there are.
_READ_TEXTS, _COMPARED_MEMBERS = 10_000, 400
_SHOWN_MEMBERS, _SHOWN_TRAITS = 6, 4
_NAMING_WORDS, _NAMING_TRAITS = 3, 2
_MOST_LEVELS_AT_A_GLANCE = 20


@dataclass(frozen=True, eq=False)
class Profile:
    """One cluster; `label` is −1 for the items in none.

    Attributes
    ----------
    name : a suggestion, or "" if nothing sets the cluster apart.
    traits : a sentence for each of the columns that set it apart most.
    strongest : the contrasts behind those sentences.
    words : for texts, those that set it apart.
    typical, borderline : the members nearest its mean, and those most nearly in another cluster.
    mean_image : for images, a `data:` address.
    """

    label: int
    size: int
    share: float
    name: str
    traits: tuple[str, ...]
    strongest: tuple[Contrast, ...]
    rule: ClusterRule | None
    words: tuple[str, ...]
    typical: tuple[int, ...]
    borderline: tuple[int, ...]
    mean_image: str | None


@dataclass(frozen=True, eq=False)
class Explanation:
    """The largest clusters in order of their labels. Place i of a contrast is `profiles[i]`.

    `note` says if clusters were left out, or medians and shares come from a sample.
    """

    profiles: tuple[Profile, ...]
    contrasts: tuple[Contrast, ...]
    note: str

    def at_a_glance(self, most: int) -> list[Contrast]:
        """The contrasts worth a picture: one for every column before a second for any.

        Columns that were not clustered on come first where they tell clusters apart, since they
        are the news: churn by segment.
        """
        seen: Counter[str] = Counter()
        ranks = {}
        for place, contrast in enumerate(self.contrasts):
            variable = contrast.variable
            if (
                isinstance(variable, Categorical)
                and len(variable.levels) > _MOST_LEVELS_AT_A_GLANCE
            ):
                continue
            tells = np.abs(contrast.effect).max() >= LEAST_EFFECT
            if seen[variable.name] and not tells:
                continue
            is_news = tells and not variable.is_feature
            ranks[contrast] = (seen[variable.name], not is_news, place)
            seen[variable.name] += 1
        kept = sorted(ranks, key=ranks.__getitem__)[:most]
        columns = list(dict.fromkeys(contrast.variable for contrast in kept))
        return sorted(kept, key=lambda contrast: columns.index(contrast.variable))


def explain(dataset: Dataset, labels: Ints, shape: ImageShape | None = None) -> Explanation:
    """With a `shape`, the features are taken as pixels."""
    with remembering():
        return _explained(dataset, labels, shape)


@stage
def explain_selection(dataset: Dataset, rows: Ints, shape: ImageShape | None = None) -> Profile:
    labels = np.ones(dataset.size, np.int64)
    labels[rows] = 0
    return explain(dataset, labels, shape).profiles[0]


@stage
def _explained(dataset: Dataset, labels: Ints, shape: ImageShape | None) -> Explanation:
    sizes = np.bincount(labels + 1)
    largest = np.argsort(-sizes, kind="stable")[: min(MOST_CLUSTERS, np.count_nonzero(sizes))]
    clusters = sorted((largest - 1).tolist(), key=lambda label: (label < 0, label))
    members: list[Ints] = [np.flatnonzero(labels == cluster) for cluster in clusters]
    shares = np.array([len(rows) / len(labels) for rows in members])

    variables = [v for v in variables_of(dataset) if not (shape and v.is_feature)]
    measured = max(_MEASURED_CELLS // max(len(variables), 1), _FEWEST_MEASURED)
    groups = [
        _some(rows, max(int(measured * share), _FEWEST_MEASURED))
        for rows, share in zip(members, shares, strict=True)
    ]
    contrasts = contrasts_of(variables, sampled_rows(len(labels), measured), groups, shares)
    features = list(dict.fromkeys(c.variable for c in contrasts if c.variable.is_feature))
    rules = rules_for(features, labels, clusters)
    read = sampled_rows(len(labels), _READ_TEXTS)
    texts = texts_of(dataset, read)
    words: list[tuple[str, ...]] = [()] * len(clusters)
    if texts:
        words = telling_words(texts, labels[read], clusters)
    means, typical, borderline = _members(dataset, members)

    traits = [_traits(contrasts, place) for place in range(len(clusters))]
    names = _names(traits, words, bool(features))

    profiles = []
    for place, cluster in enumerate(clusters):
        image = image_address(dataset, shape, means[place]) if shape else None
        name, shown = names[place], _shown(traits[place])
        if not name and shape:
            name = f"Like row {file_row(dataset, typical[place][0])}"
        profiles.append(
            Profile(
                label=cluster,
                size=len(members[place]),
                share=float(shares[place]),
                name=name[:1].upper() + name[1:] if cluster >= 0 else "",
                traits=tuple(trait.sentence(place) for trait in shown),
                strongest=tuple(shown),
                rule=rules[place],
                words=words[place],
                typical=typical[place],
                borderline=borderline[place],
                mean_image=image,
            )
        )
    notes = []
    if (count := np.count_nonzero(sizes)) > len(clusters):
        notes.append(f"These are the {len(clusters)} largest of {count:,} clusters.")
    if contrasts and measured < len(labels):
        notes.append(f"Medians and shares are from a sample of {measured:,} rows.")
    return Explanation(tuple(profiles), tuple(contrasts), " ".join(notes))


def _some(rows: Ints, at_most: int) -> Ints:
    return rows.take(sampled_rows(len(rows), at_most))


def _traits(contrasts: list[Contrast], place: int) -> list[Contrast]:
    """The strongest first; what a category is before what it is not.

    There is one for each column, unless there is only one column.
    """

    def strength(contrast: Contrast) -> float:
        effect = float(contrast.effect[place])
        return abs(effect) if contrast.level is None or effect > 0 else -effect / 2

    if len({contrast.variable for contrast in contrasts}) == 1 and contrasts[0].level is not None:
        held = [each for each in contrasts if each.effect[place] >= LEAST_EFFECT]
        return sorted(held, key=strength, reverse=True)
    by_column: dict[str, Contrast] = {}
    for contrast in sorted(contrasts, key=strength, reverse=True):
        if abs(contrast.effect[place]) >= LEAST_EFFECT:
            by_column.setdefault(contrast.variable.name, contrast)
    return list(by_column.values())


def _shown(traits: list[Contrast]) -> list[Contrast]:
    """The strongest, always with one of a column that was not clustered on: that is the news."""
    news = next((trait for trait in traits if not trait.variable.is_feature), None)
    if news is None or news in traits[:_SHOWN_TRAITS]:
        return traits[:_SHOWN_TRAITS]
    return [*traits[: _SHOWN_TRAITS - 1], news]


def _names(
    traits: list[list[Contrast]], words: Sequence[tuple[str, ...]], by_features: bool
) -> list[str]:
    """Clusters that would share a name each get one more word or trait, or else a number."""

    def name(place: int, more: int) -> str:
        return _name(traits[place], place, words[place], by_features, more)

    short = [name(place, 0) for place in range(len(traits))]
    uses = Counter(frozenset(each.split(", ")) for each in short)
    names, seen = [], Counter[str]()
    for place, each in enumerate(short):
        longer = each if uses[frozenset(each.split(", "))] == 1 else name(place, 1)
        seen[longer] += 1
        names.append(f"{longer} ({seen[longer]})" if longer and seen[longer] > 1 else longer)
    return names


def _name(
    traits: list[Contrast], place: int, words: tuple[str, ...], by_features: bool, more: int
) -> str:
    """From what the rows were clustered on, where that has names."""
    if words and not by_features:
        return ", ".join(words[: _NAMING_WORDS + more])
    if by_features:
        naming = [trait for trait in traits if trait.variable.is_feature][: _NAMING_TRAITS + more]
        return ", ".join(trait.phrase(place) for trait in naming)
    held = [each for each in traits if each.level is not None and each.effect[place] > 0]
    if most := [trait for trait in held if trait.typical[place] > 0.5]:
        return f"mostly {most[0].phrase(place)}"
    mixed = [trait.phrase(place) for trait in held if trait.variable is held[0].variable]
    if len(mixed) < 2:
        return ""
    *others, last = mixed[: _NAMING_TRAITS + more]
    return f"mix of {', '.join(others)} and {last}"


def _members(
    dataset: Dataset, members: list[Ints]
) -> tuple[Floats, list[tuple[int, ...]], list[tuple[int, ...]]]:
    """Each cluster's mean, and its typical and borderline members, from some of its rows."""
    from scipy.spatial.distance import cdist

    groups = [_some(rows, _COMPARED_MEMBERS) for rows in members]
    if dataset.kind == "distances":
        means = np.empty((len(groups), 0))
        gaps = [
            np.column_stack([dataset.X[np.ix_(rows, other)].mean(axis=1) for other in groups])
            for rows in groups
        ]
    else:
        points = item_points(dataset)
        means = np.array([points[rows].mean(axis=0) for rows in groups])
        gaps = [cdist(points[rows], means) for rows in groups]
    typical, borderline = [], []
    for place, (rows, gap) in enumerate(zip(groups, gaps, strict=True)):
        own, other = gap[:, place], np.delete(gap, place, axis=1).min(axis=1, initial=np.inf)
        typical.append(tuple(rows[np.argsort(own, kind="stable")[:_SHOWN_MEMBERS]].tolist()))
        margins = other - own if len(groups) > 1 else -own
        nearly = rows[np.argsort(margins, kind="stable")].tolist()
        borderline.append(tuple(row for row in nearly if row not in typical[-1])[:_SHOWN_MEMBERS])
    return means, typical, borderline
