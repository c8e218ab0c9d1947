"""How large a file may be. Each limit is checked before the work that it bounds."""

from peakscope.data.errors import DataError

MAX_BYTES = 2**30
MAX_UNPACKED_BYTES = 2**31
MAX_CELLS = 200_000_000
MAX_COLUMNS = 200_000
MAX_NESTING = 16
MAX_READER_BYTES = 2 * MAX_UNPACKED_BYTES
MAX_READER_SECONDS = 120


def check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise DataError(
            f"The file is larger than the limit of {MAX_BYTES / 2**30:g} GB. Use a part of it."
        )


def check_unpacked(count: int) -> None:
    if count > MAX_UNPACKED_BYTES:
        raise DataError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES / 2**30:g} GB. "
            "Use a part of it."
        )


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise DataError(
            f"{rows:,} × {columns:,} cells are more than the limit of {MAX_CELLS:,}. "
            "Use fewer rows or columns."
        )


def check_table(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(f"{columns:,} columns are more than the limit of {MAX_COLUMNS:,}.")
    check_cells(rows, columns)


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise DataError(
            f"Structs or cells are nested deeper than the limit of {MAX_NESTING}. "
            "Save the data as a variable of its own."
        )
