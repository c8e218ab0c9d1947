"""Two scores lead, each with its meaning in words. The others are a click away."""

from collections.abc import Sequence

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from peakscope.evaluation.scores import CROSS_VALIDATED, Score

_IN_WORDS = {
    CROSS_VALIDATED: "of unseen bags get the right class",
    "Accuracy": "of hidden labels are found; 1 is all",
    "ARI": "match with the true labels; 1 is perfect",
    "Silhouette": "how well clusters stand apart; 1 is best",
    "Davies–Bouldin": "how much clusters overlap; 0 is best",
}


def score_controls(scores: Sequence[Score], with_rest: bool) -> list[Control]:
    """The first of `scores` is the headline. The next that reads no true labels joins it."""
    if not scores:
        return [controls.text("no-score", "–", "score", "Score")]
    first, *others = scores
    leading = [first, *[score for score in others if not score.reads_labels][:1]]
    items = [_leading(score) for score in leading]
    if with_rest and (rest := [score for score in others if score not in leading]):
        lines = [
            controls.text(score.name, _meaning(score), "faint", f"{_name(score)} {score.text}")
            for score in rest
        ]
        items.append(controls.group("more-scores", lines, "More scores"))
    return items


def _leading(score: Score) -> Control:
    value = controls.text(score.name, score.text, "score", _name(score), _meaning(score))
    words = controls.text(f"{score.name} in words", _IN_WORDS.get(score.name, ""), "faint")
    return controls.group(f"lead-{score.name}", [value, words])


def _name(score: Score) -> str:
    return f"{score.name} (sampled)" if "sampled" in score.note else score.name


def _meaning(score: Score) -> str:
    return f"{score.meaning} ({score.note})" if score.note else score.meaning
