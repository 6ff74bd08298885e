"""Excel workbooks."""

import zipfile
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from openpyxl import load_workbook

from tidy_lab.panels.reading.options import Options, fold
from tidy_lab.panels.reading.sheet import HEADER_ROWS, Sheet, as_typed, check_size, find_header, to_arrow


def from_excel(path: Path, options: Options) -> Sheet:
    with zipfile.ZipFile(path) as archive:
        check_size(path, size=sum(member.file_size for member in archive.infolist()))
    with path.open("rb") as file:
        sheets = _sheets(file, data_only=False)
        headers = {title: find_header(list(islice(sheets[title].values, HEADER_ROWS)), options) for title in sheets}
        title = _choose_sheet(path, {title: score for title, (score, _) in headers.items()}, options)
        name = f"{path}, sheet {title!r}"
        rows = list(sheets[title].values)
        # openpyxl gives array formulas and data tables as objects with a range.
        if any(cell.startswith("=") if isinstance(cell, str) else hasattr(cell, "ref") for row in rows for cell in row):
            rows = [_saved_results(name, *pair) for pair in zip(rows, _sheets(file, data_only=True)[title].rows)]
    check_size(path, cells=len(rows) * max(map(len, rows), default=0))
    start = headers[title][1]
    columns = list(zip_longest(*rows[start:]))
    cells = [to_arrow(np.array(column[1:], dtype=object), options) for column in columns]
    return Sheet(name, [as_typed(column[0]) for column in columns], cells, np.arange(start + 2, len(rows) + 1))


def _sheets(file: Any, data_only: bool) -> dict[str, Any]:
    sheets = load_workbook(file, read_only=True, data_only=data_only).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table short.
    return {sheet.title: sheet for sheet in sheets}


def _choose_sheet(path: Path, scores: dict[str, tuple[int, int]], options: Options) -> str:
    """The sheet that was asked for, or is named after the table, or alone has a header that fits."""
    named = [title for title in scores if fold(title) == fold(options.sheet or options.kind)]
    fitting = [title for title, (known, _) in scores.items() if known]
    filled = [title for title, (_, cells) in scores.items() if cells]
    candidates = named if options.sheet else named or fitting or filled or list(scores)[:1]
    if len(candidates) != 1:
        raise ValueError(
            f"{path}: it is not clear which sheet holds the {options.kind}; there are {', '.join(map(repr, scores))}. "
            f"Choose one with sheet={{{options.kind!r}: 'its name'}}."
        )
    return candidates[0]


def _saved_results(name: str, typed_row: Any, row: Any) -> Any:
    """A row with each formula's result. A workbook written by a script has none, and would read as empty."""
    for typed, cell in zip(typed_row, row):
        if typed is not None and cell.value is None and cell.data_type == "n":
            cause = f"the formula in {cell.coordinate} has no saved result"
            raise ValueError(f"{name}, row {cell.row}: {cause}. Open the workbook in a spreadsheet and save it.")
    return [cell.value for cell in row]
