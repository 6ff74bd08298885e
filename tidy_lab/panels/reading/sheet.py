"""What all formats give: a header and columns of raw cells."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from tidy_lab.framework.arrays import Ints
from tidy_lab.panels.reading.options import Options, bare, fold

MAX_BYTES = 4_000_000_000
MAX_CELLS = 300_000_000
HEADER_ROWS = 200
HEADER_CELLS = 50  # Known names are sought only at the ends of a wide row.


class Sheet(NamedTuple):
    """`rows` has the number that a spreadsheet shows beside each row."""

    name: str
    header: list[str]
    columns: list[pa.Array]
    rows: Ints
    expects_decimal_comma: bool = False


def check_size(name: str | Path, size: int = 0, cells: int = 0) -> None:
    if size > MAX_BYTES or cells > MAX_CELLS:
        raise ValueError(f"{name}: this is over the limit of {MAX_BYTES / 1e9:g} GB or {MAX_CELLS:,} cells. Split it.")


def find_header(rows: Sequence[Sequence[Any]], options: Options) -> tuple[tuple[int, int], int]:
    """The score and position of the first row that has the most known names and, of those, the most cells."""
    known = options.header_words()
    scores = []
    for row in rows or [[]]:
        ends = {*map(str, row[:HEADER_CELLS]), *map(str, row[-HEADER_CELLS:])}
        names = {bare(cell) if bare(cell) in known else fold(cell) for cell in ends if cell.upper() != cell.lower()}
        scores.append((len(names & known), any(row) + sum(map(bool, row[1:]))))
    return max(scores), scores.index(max(scores))


def from_frame(frame: pd.DataFrame, name: str, options: Options) -> Sheet:
    check_size(name, cells=frame.size)
    header = [cell[-1] if isinstance(cell, tuple) else cell for cell in frame.columns]
    named = list(zip(header, (column for _, column in frame.items())))
    if frame.index.names != [None] or not frame.index.equals(pd.RangeIndex(len(frame))):
        levels = map(frame.index.get_level_values, range(frame.index.nlevels))
        named = [(level.name, level) for level in levels if level.name not in header] + named
    columns = [to_arrow(column, options) for _, column in named]
    return Sheet(name, [as_typed(cell) for cell, _ in named], columns, np.arange(len(frame)))


def to_arrow(cells: Any, options: Options) -> pa.Array:
    """Cells of one type keep it. Mixed ones become text, to be parsed as if they came from a CSV file."""
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.array.to_timestamp()
    if cells.dtype != object and cells.dtype.kind != "c" and not isinstance(cells.dtype, pd.SparseDtype):
        return pa.array(cells, from_pandas=True)
    cells = np.asarray(cells, dtype=object)
    if pd.api.types.infer_dtype(cells) in ("string", "floating", "mixed-integer-float"):
        return pa.array(cells, from_pandas=True)
    return pa.array([as_typed(cell, options.decimal or ".") for cell in cells], pa.string(), mask=pd.isna(cells))


def as_typed(cell: Any, decimal: str = ".") -> str:
    """A cell as text, where 7.0 is the 7 that was typed."""
    if isinstance(cell, float):
        return "" if np.isnan(cell) else str(cell).removesuffix(".0").replace(".", decimal)
    return "" if cell is None else str(cell)
