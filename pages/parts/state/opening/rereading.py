"""What becomes of the user's choices when their data is read or made anew."""

from dataclasses import replace

from pages.parts.state.choices import OpenData
from peakscope.data.dataset import Dataset
from peakscope.evaluation.edits import Edits
from peakscope.methods.parameters import LabelledRows, Rows
from peakscope.methods.registry import method_named


def carried_over(
    before: OpenData, after: OpenData, appended: bool = False
) -> tuple[OpenData, str | None]:
    """`after` with the choices made on `before`, and a notice if some no longer mean anything.

    `appended` says that the earlier rows are still there, and first.
    """
    old, new = before.dataset, after.dataset
    entry = replace(after, methods=before.methods, display=before.display, tabs=before.tabs)
    entry = entry.with_display(columns=_same_columns(before.display.columns, old, new))
    for key in entry.methods:
        entry = entry.with_method(key, scene=None)  # Its labels were those of the earlier reading.
    if (old.size, old.resolved.variable) == (new.size, new.resolved.variable):
        return entry, None

    kept = entry if appended else entry.with_display(selected=None, inspected=None)
    for key, choices in entry.methods.items():
        kept = kept.with_method(key, pin=None)
        if not appended:
            parameter = method_named(key).parameter
            settings = {
                name: value
                for name, value in choices.settings.items()
                if not isinstance(parameter(name), Rows | LabelledRows)
            }
            kept = kept.with_method(key, settings=settings, picked_under=None, edits=Edits())
    if kept == entry:
        return kept, None
    lost = "the pinned result is" if appended else "all that was picked or edited by hand is"
    return kept, f"The rows have changed, so {lost} set aside. Undo brings it back."


def _same_columns(columns: tuple[int, int], old: Dataset, new: Dataset) -> tuple[int, int]:
    """The places of the two features on show, if they are still features."""
    names = [name for column in columns for name in old.feature_names[column : column + 1]]
    places = [new.feature_names.index(name) for name in names if name in new.feature_names]
    return (places[0], places[1]) if len(places) == len(columns) else (0, 1)
