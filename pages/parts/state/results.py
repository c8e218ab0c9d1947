"""The one way from the record to a result. These compute: on a page, call them inside `work`."""

from typing import Any

from pages.parts.state.choices import OpenData
from peakscope.evaluation.edits import Edited, Edits, apply_edits
from peakscope.methods.contract import Method, Result, ResultType
from peakscope.runtime.arrays import Ints
from peakscope.runtime.stages import remembering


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


def edits_in_force(entry: OpenData, method: Method[Any], result: Result) -> Edits:
    """Classes have their names and members from the data, so only clusters are edited."""
    return Edits() if result.class_names else entry.choices_for(method.key).edits


def on_screen(entry: OpenData, method: Method[Any]) -> tuple[Result, Edited]:
    """The method's result, and the clusters that its page shows, with the edits in them."""
    with remembering():
        result = settings_and_result(entry, method)[1]
        return result, apply_edits(result.labels, edits_in_force(entry, method, result))


def labels_on_screen(entry: OpenData, method: Method[Any]) -> Ints:
    return on_screen(entry, method)[1].labels
