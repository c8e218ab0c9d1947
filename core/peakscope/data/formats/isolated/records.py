"""JSON: records in a list, in an object's one list, or one a line. This runs in the child."""

import json
from collections.abc import Iterator
from typing import Any

from peakscope.data.errors import DataError, listed
from peakscope.data.formats.text.decoding import decoded
from peakscope.data.formats.typed import cells_of, table_of_cells
from peakscope.data.limits import MAX_NESTING, check_table
from peakscope.data.table import Table


def json_variables(content: bytes) -> tuple[dict[str, Table], list[str]]:
    text, notes = decoded(content, None)[0], []
    try:
        records = _parsed(text)
    except (ValueError, RecursionError):
        records = None
    if isinstance(records, dict):
        inside = [key for key, value in records.items() if _are_records(value)]
        if len(inside) == 1:
            records, notes = records[inside[0]], [f"The data is {listed(inside)}."]
        elif not any(isinstance(value, list | dict) for value in records.values()):
            records = [records]
    if not _are_records(records):
        raise DataError(
            "This JSON is neither a list of records nor one record a line, or it is cut short. "
            "Save the table in one of those forms, or as CSV."
        )
    columns = list(_columns(records))
    cells = [cells_of(values) for _, values in columns]
    return {"data": table_of_cells([title for title, _ in columns], cells)}, notes


def _parsed(text: bytes) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        return [json.loads(line) for line in text.split(b"\n") if line.strip()]


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and set(map(type, value)) == {dict}


def _columns(records: list[Any], *path: str) -> Iterator[tuple[str, list[Any]]]:
    """A record inside a record gives a column for each of its own keys: "size.width"."""
    keys = dict.fromkeys(key for record in records for key in record)
    check_table(len(records), len(keys))
    for key in keys:
        values = [record.get(key) for record in records]
        is_nested = set(map(type, values)) <= {dict, type(None)} and any(values)
        if is_nested and len(path) < MAX_NESTING:
            yield from _columns([value or {} for value in values], *path, key)
        else:
            yield ".".join([*path, key]), values
