"""Tables of labels to download. A file's name says which rows it holds."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from numpy.typing import NDArray

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.shell.page.result import ResultPage
from pages.parts.state.work import work
from peakscope.data.dataset import Dataset
from peakscope.data.export import SHEET_ROWS, export, export_notes, export_table
from peakscope.evaluation.outcome import result_columns
from peakscope.evaluation.selection import row_column, subset, whole_of
from peakscope.runtime.arrays import Ints

Columns = dict[str, NDArray[Any]]

_FORMAT_NAMES = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet", "mat": "MATLAB"}


def file_stem(page: ResultPage[Any], rows: int | None = None) -> str:
    """Such as "iris-dp", or "iris-dp-50-of-150-rows" for a selection."""
    whole, rows = whole_of(page.dataset), rows or page.dataset.size
    stem = f"{PurePath(whole.name).stem}-{page.method.key}"
    return stem if rows == whole.size else f"{stem}-{rows}-of-{whole.size}-{page.item}s"


def added_columns(page: ResultPage[Any]) -> Columns:
    return row_column(page.dataset) | result_columns(page.result, page.edits)


def format_buttons(dataset: Dataset, added: Callable[[], Columns], stem: str) -> list[Control]:
    """A download in each format, and what to know before choosing one."""

    def button(form: str) -> Control:
        too_long = form == "xlsx" and dataset.table and dataset.table.n_rows >= SHEET_ROWS
        return controls.download(
            f"Download {_FORMAT_NAMES[form]}",
            lambda: export(dataset, added(), form),
            f"{stem}.{form}",
            "A sheet cannot hold this many rows." if too_long else "",
        )

    notes = work("Looking at the data", lambda: export_notes(dataset, "csv", added()))
    lines = [controls.text(f"note-{i}", note, "faint") for i, note in enumerate(notes)]
    return [*map(button, _FORMAT_NAMES), *lines]


def _csv_button(label: str, stem: str, table: Callable[[], tuple[Dataset, Columns]]) -> Control:
    """It has no room for notes, so they come with the file."""

    def notes() -> list[str]:
        dataset, added = table()
        return export_notes(dataset, "csv", added)

    return controls.download(label, lambda: export(*table(), "csv"), f"{stem}.csv", notes=notes)


def labels_button(page: ResultPage[Any]) -> Control:
    stem = file_stem(page)
    return _csv_button("Download labels", stem, lambda: (page.dataset, added_columns(page)))


def selection_button(page: ResultPage[Any], rows: Ints) -> Control:
    dataset, label, stem = page.dataset, f"Download {page.item}s", file_stem(page, len(rows))

    def added() -> Columns:
        columns = result_columns(page.result, page.edits)
        return {name: cells[rows] for name, cells in columns.items()}

    def selected() -> tuple[Dataset, Columns]:
        part = subset(dataset, rows)
        return part, row_column(part) | added()

    def bags() -> bytes:
        names = rows if dataset.item_names is None else dataset.item_names[rows]
        return export_table({"bag": names, **added()})

    if dataset.bags is None:
        return _csv_button(label, stem, selected)
    return controls.download(label, bags, f"{stem}.csv")
