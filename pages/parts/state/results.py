"""The one way from the record to a result. These compute: on a page, call them inside `work`."""

from dataclasses import replace
from typing import Any

from pages.parts.state.choices import OpenData
from peakscope.data.dataset import Dataset
from peakscope.evaluation.edits import Edited, Edits, apply_edits
from peakscope.methods.contract import Method, Result, ResultType
from peakscope.methods.parameters import Choice, Rows, Settings
from peakscope.runtime.stages import remembering, stage


def settings_and_result(
    entry: OpenData, method: Method[ResultType]
) -> tuple[dict[str, Any], ResultType]:
    """All the settings in force, with picked rows followed, and the method's own result."""
    choices = entry.choices_for(method.key)
    settings = choices.complete(method)
    if choices.picked_under:
        settings |= method.follow_picks(entry.dataset, choices.picked_under, settings)
    result = method.run(entry.dataset, **settings)
    if choices.scene and settings == method.check(choices.scene.resolved_settings):
        result = choices.scene.as_saved(result)
    return settings, result


def for_sweeps(entry: OpenData, method: Method[Any]) -> tuple[Method[Any], Settings]:
    """The method and settings for a curve or a heat map, whose picks follow as a slider's would."""
    choices = entry.choices_for(method.key)
    settings = choices.complete(method)
    if not _picks(method, settings):
        return method, settings
    menus = tuple((p.name, settings[p.name]) for p in method.parameters if isinstance(p, Choice))
    picked_under = tuple((choices.picked_under or settings).items())
    return _following_picks(method, entry.dataset, picked_under, menus), settings


@stage
def _following_picks(
    method: Method[Any],
    dataset: Dataset,
    picked_under: tuple[tuple[str, Any], ...],
    menus: tuple[tuple[str, Any], ...],
) -> Method[Any]:
    """`compute` is told neither the space nor its metric, so `menus` has them."""

    def compute(in_space: Dataset, own: Settings) -> Any:
        if _picks(method, own):
            own = {
                **own,
                **method.follow_picks(dataset, dict(picked_under), {**own, **dict(menus)}),
            }
        return method.compute(in_space, own)

    return replace(method, compute=compute, compute_many=None)


def picks_note(entry: OpenData, method: Method[Any], *swept: str) -> str:
    """Says so if a sweep over these parameters takes the place of what was picked by hand."""
    settings = entry.choices_for(method.key).settings
    kept = method.with_values(settings, dict.fromkeys(swept))
    lost = [rows.label.lower() for rows in _picks(method, settings) if rows.name not in kept]
    return f"Without the {lost[0]} that you picked." if lost else ""


def _picks(method: Method[Any], settings: Settings) -> list[Rows]:
    return [p for p in method.parameters if isinstance(p, Rows) and settings.get(p.name)]


def edits_in_force(entry: OpenData, method: Method[Any], result: Result) -> Edits:
    """Classes have their names and members from the data, so only clusters are edited."""
    return Edits() if result.class_names else entry.choices_for(method.key).edits


def on_screen(entry: OpenData, method: Method[Any]) -> tuple[Result, Edited]:
    """The method's result, and the clusters that its page shows, with the edits in them."""
    with remembering():
        result = settings_and_result(entry, method)[1]
        return result, apply_edits(result.labels, edits_in_force(entry, method, result))
