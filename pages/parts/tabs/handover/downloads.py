"""Tables of labels to download. A file's name says which rows it holds."""

from functools import partial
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

FORMAT_NAMES = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet", "mat": "MATLAB"}


def file_stem(page: ResultPage[Any], rows: int | None = None) -> str:
    """Such as "iris-dp", or "iris-dp-50-of-150-rows" for a selection."""
    whole, rows = whole_of(page.dataset), rows or page.dataset.size
    stem = f"{PurePath(whole.name).stem}-{page.method.key}"
    return stem if rows == whole.size else f"{stem}-{rows}-of-{whole.size}-{page.item}s"


def added_columns(page: ResultPage[Any]) -> dict[str, NDArray[Any]]:
    return row_column(page.dataset) | result_columns(page.result, page.edits)


def refusal(dataset: Dataset, form: str) -> str:
    too_long = form == "xlsx" and dataset.table and dataset.table.n_rows >= SHEET_ROWS
    return "A sheet cannot hold this many rows." if too_long else ""


def csv_notes(dataset: Dataset) -> list[Control]:
    notes = work("Looking at the data", partial(export_notes, dataset, "csv"))
    return [controls.text(f"note-{i}", note, "faint") for i, note in enumerate(notes)]


def labels_button(
    page: ResultPage[Any], form: str = "csv", label: str = "Download labels"
) -> Control:
    def labels() -> bytes:
        return export(page.dataset, added_columns(page), form)

    name = f"{file_stem(page)}.{form}"
    return controls.download(label, labels, name, refusal(page.dataset, form))


def selection_button(page: ResultPage[Any], rows: Ints) -> Control:
    name = f"{file_stem(page, len(rows))}.csv"
    return controls.download(f"Download {page.item}s", partial(_selected, page, rows), name)


def _selected(page: ResultPage[Any], rows: Ints) -> bytes:
    dataset = page.dataset
    added = {name: cells[rows] for name, cells in result_columns(page.result, page.edits).items()}
    if dataset.bags is not None:
        names = rows if dataset.item_names is None else dataset.item_names[rows]
        return export_table({"bag": names, **added})
    selected = subset(dataset, rows)
    return export(selected, row_column(selected) | added, "csv")
