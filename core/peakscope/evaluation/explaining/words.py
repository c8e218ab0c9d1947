"""The words that set a cluster of texts apart."""

from collections.abc import Sequence

import numpy as np

from peakscope.runtime.arrays import Ints

_SHOWN_WORDS = 8
_READ_CHARACTERS = 400
# Chinese is written without spaces, and most of its words have two characters.
_WORD = r"[\u4e00-\u9fff]{2}|[^\W\d_\u4e00-\u9fff]{2,}"
# scikit-learn's list lacks these, most of which are what an apostrophe leaves.
_ALSO_COMMON = "did didn does doesn don isn aren wasn weren hasn haven couldn wouldn ll ve im just"
_ENDINGS = ("ing", "ies", "ied", "ed", "es", "al", "s", "y")


def telling_words(
    texts: Sequence[str], labels: Ints, clusters: Sequence[int]
) -> list[tuple[str, ...]]:
    """For each cluster, the words that are both common in it and rare in the other texts."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

    common = [*ENGLISH_STOP_WORDS, *_ALSO_COMMON.split()]
    counter = CountVectorizer(binary=True, stop_words=common, token_pattern=_WORD)
    try:
        holds = counter.fit_transform(text[:_READ_CHARACTERS] for text in texts)
    except ValueError:  # No text has a word.
        return [()] * len(clusters)
    vocabulary, everywhere = counter.get_feature_names_out(), holds.sum(axis=0).A1
    found = []
    for cluster in clusters:
        inside = labels == cluster
        counts = holds[inside].sum(axis=0).A1
        share = counts / max(inside.sum(), 1)
        elsewhere = (everywhere - counts + 1) / (len(labels) - inside.sum() + 1)
        merit = share * np.log(np.maximum(share / elsewhere, 1))
        best = np.argsort(-merit, kind="stable")[: 2 * _SHOWN_WORDS]
        found.append(_one_of_each(vocabulary[best[merit[best] > 0]].tolist())[:_SHOWN_WORDS])
    return found


def _one_of_each(words: list[str]) -> tuple[str, ...]:
    """Without "cards" after "card"."""
    by_stem: dict[str, str] = {}
    for word in words:
        by_stem.setdefault(_stem(word), word)
    return tuple(by_stem.values())


def _stem(word: str) -> str:
    """Crude, since it only has to tell a dozen words apart."""
    ending = next((ending for ending in _ENDINGS if word.endswith(ending)), "")
    stem = word.removesuffix(ending).rstrip("e")
    return stem[:-1] if stem[-2:-1] == stem[-1:] else stem  # "transferr", "cancell"
