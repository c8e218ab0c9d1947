"""Long passes over a file or a table go block by block, so that they can be cancelled."""

from collections.abc import Iterator

from peakscope.runtime.progress import report

READING, PREPARING, WRITING = "Reading the file", "Preparing the features", "Writing the table"
PIECE_BYTES = 2**22


def blocks(task: str, count: int, step: int) -> Iterator[slice]:
    """Slices that cover `count` rows. Work that fits in one is not reported."""
    for start in range(0, count, step):
        if start:
            report(task, start / count)
        yield slice(start, start + step)


def pieces(text: bytes) -> Iterator[bytes]:
    """`text` in parts that end where a line does."""
    start = 0
    while start < len(text):
        if start:
            report(READING, start / len(text))
        end = text.find(b"\n", start + PIECE_BYTES) + 1 or len(text)
        yield text[start:end]
        start = end
