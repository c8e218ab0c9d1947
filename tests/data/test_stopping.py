"""A large sheet is written where it can be killed."""

import io
import threading

import pandas as pd
import pytest

from peakscope.data.errors import DataError
from peakscope.data.export import export_table
from peakscope.data.writing import sheet
from peakscope.runtime import killable


def test_a_child_process_gives_the_same_sheet_and_the_same_refusal(monkeypatch):
    monkeypatch.setattr(sheet, "_MOST_CELLS_IN_PLACE", 1)
    monkeypatch.setattr(killable, "_enabled", threading.Event())
    monkeypatch.setattr(killable, "_idle", [])
    killable.use_child_processes()
    columns = {"x": [0.1, 2.5], "name": ["a", "=b"]}
    saved = pd.read_excel(io.BytesIO(export_table(columns, "xlsx")), engine="calamine")
    assert saved.to_dict("list") == columns
    assert len(killable._idle) == 1
    with pytest.raises(DataError, match="too much text"):
        export_table({"name": ["a", "b" * 40_000]}, "xlsx")
