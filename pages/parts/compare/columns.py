"""Columns of labels made elsewhere, which stand as results beside the methods'."""

from functools import partial

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.figures.colourings import LISTED_COLUMNS
from pages.parts.state.choices import OpenData
from pages.parts.state.opening import sources
from pages.parts.state.session import Session
from pages.parts.state.workspace import Workspace
from peakscope.data.blocks import READING
from peakscope.data.columns.types import holds_classes
from peakscope.data.dataset import Dataset
from peakscope.data.errors import listed
from peakscope.runtime.stages import stage

_FORMER_ROLES = {"feature": "one of the features", "label": "the true labels"}


def compared_columns(entry: OpenData) -> list[str]:
    """Those chosen, unless the Data page has given them another role since."""
    describing = {field.name for field in entry.dataset.fields if field.role == "describes"}
    return [name for name in entry.display.compared_columns if name in describing]


def column_controls(state: Session, entry: OpenData) -> list[Control]:
    """Call it inside `work`. Samples, made data and bags have no such columns."""
    if entry.source is None or entry.sample or entry.content or entry.within or entry.dataset.bags:
        return []
    chosen, workspace = compared_columns(entry), state.workspace
    free = [name for name in _label_like(entry.dataset) if name not in chosen]

    def add(name: str) -> None:
        if name:
            state.ask(READING, partial(_add, workspace, entry.key, name))

    def remove(name: str) -> None:
        def edit(now: OpenData) -> OpenData:
            kept = tuple(other for other in now.display.compared_columns if other != name)
            return now.with_display(compared_columns=kept)

        workspace.update_data(entry.key, edit)

    made = []
    if free:
        words = "Compare a column of labels that another program made, such as MATLAB or R."
        options = {"": "Column…"} | {name: name for name in free}
        made.append(controls.select("add-column", "Add a result", options, "", add))
        made.append(controls.text("why-columns", words, "faint"))
    for place, name in enumerate(chosen):
        title = controls.text(f"column-{place}", name, "beside")
        button = controls.button(f"remove-{name}", "Remove", partial(remove, name))
        made.append(controls.group(f"compared-{place}", [title, button]))
    return made


@stage
def _label_like(dataset: Dataset) -> list[str]:
    """Of a very wide table the last columns, since that is where results are added."""
    columns = [field.column for field in dataset.fields[-LISTED_COLUMNS:]]
    return [c.name for c in columns if (c.numbers is None or c.whole) and holds_classes(c)]


def _add(workspace: Workspace, key: str, name: str) -> None:
    """As a feature it would give the methods the answer, and as the truth it would win."""
    dataset = workspace.choices.data[key].dataset
    role = next(field.role for field in dataset.fields if field.name == name)
    if role != "describes":
        sources.reread(workspace, key, dataset.reading.with_role(name, "describes"))
    columns = (*compared_columns(workspace.choices.data[key]), name)
    workspace.change_display(key, compared_columns=tuple(dict.fromkeys(columns)))
    if former := _FORMER_ROLES.get(role):
        workspace.notice = f"{listed([name])} now stands as a result, and is no longer {former}."
