"""What all formats share: how large a table may be, and where its header is."""

from collections.abc import Sequence
from pathlib import Path

from tidy_lab.panels.reading.options import fold

MAX_BYTES = 4_000_000_000
MAX_CELLS = 300_000_000
HEADER_ROWS = 50


def check_size(name: str | Path, size: int = 0, cells: int = 0) -> None:
    if size > MAX_BYTES or cells > MAX_CELLS:
        raise ValueError(
            f"{name}: the table is over the limit of {MAX_BYTES / 1e9:g} GB or {MAX_CELLS:,} cells. "
            "Keep fewer rounds, sources or columns."
        )


def find_header(rows: Sequence[Sequence[str]], known: set[str]) -> tuple[tuple[int, int], int]:
    """The score and position of the first row that has the most known names and, of those, the most cells."""
    scores = [
        (len(known.intersection(map(fold, [*row[:20], *row[-20:]]))), 1 + sum(map(bool, row[1:])) if any(row) else 0)
        for row in rows
    ] or [(0, 0)]
    return max(scores), scores.index(max(scores))
