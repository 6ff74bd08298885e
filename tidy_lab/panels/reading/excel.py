"""Excel workbooks."""

import zipfile
from collections.abc import Mapping, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from tidy_lab.panels.reading.frames import to_arrow
from tidy_lab.panels.reading.layout import HEADER_ROWS, check_size, find_header
from tidy_lab.panels.reading.options import Options, fold
from tidy_lab.panels.reading.table import Table, label


def from_excel(path: Path, kind: str, options: Options) -> Table:
    from openpyxl import load_workbook

    with zipfile.ZipFile(path) as archive:
        check_size(path, size=sum(member.file_size for member in archive.infolist()))
    known = options.known_names(kind)
    with path.open("rb") as file:
        book = load_workbook(file, read_only=True)
        headers = {
            sheet.title: find_header(
                [list(map(label, row)) for row in islice(_whole(sheet).values, HEADER_ROWS)], known
            )
            for sheet in book.worksheets
        }
        title = _choose_sheet(path, {title: score for title, (score, _) in headers.items()}, kind, options)
        name, start = f"{path}, sheet {title!r}", headers[title][1]
        rows = list(book[title].values)
        if any(map(_has_formula, rows)):
            rows = _saved_results(name, rows, _whole(load_workbook(file, read_only=True, data_only=True)[title]))
    check_size(path, cells=len(rows) * max(map(len, rows), default=0))
    columns = list(zip_longest(*rows[start:]))
    cells = [to_arrow(np.array(column[1:], dtype=object), options) for column in columns]
    return Table(name, kind, [column[0] for column in columns], cells, np.arange(start + 2, len(rows) + 1), options)


def _whole(sheet: Any) -> Any:
    """Some programs state a wrong size for a sheet, which would cut the table short."""
    sheet.reset_dimensions()
    return sheet


def _choose_sheet(path: Path, scores: dict[str, tuple[int, int]], kind: str, options: Options) -> str:
    """The sheet that was asked for, or is named after the table, or alone has a header that fits."""
    wanted = options.sheet.get(kind) if isinstance(options.sheet, Mapping) else options.sheet
    named = [title for title in scores if fold(title) == fold(kind if wanted is None else wanted)]
    fitting = [title for title, (known, _) in scores.items() if known]
    filled = [title for title, (_, cells) in scores.items() if cells]
    candidates = named if wanted is not None else named or fitting or filled or list(scores)[:1]
    if len(candidates) != 1:
        raise ValueError(
            f"{path}: it is not clear which sheet holds the {kind}; there are {', '.join(map(repr, scores))}. "
            f"Choose one with sheet={{{kind!r}: 'its name'}}."
        )
    return candidates[0]


def _has_formula(cells: Sequence[Any]) -> bool:
    # openpyxl gives array formulas and data tables as objects with a range.
    return any(cell.startswith("=") if isinstance(cell, str) else hasattr(cell, "ref") for cell in cells)


def _saved_results(name: str, rows: list[Any], results: Any) -> list[Any]:
    """The rows with each formula's result. A workbook written by a script has none, and would read as empty."""
    saved = []
    for typed_row, row in zip(rows, results.rows):
        for typed, cell in zip(typed_row, row):
            if typed is not None and cell.value is None and cell.data_type == "n":
                raise ValueError(
                    f"{name}, row {cell.row}: the formula in {cell.coordinate} has no saved result. "
                    "Open the workbook in a spreadsheet program and save it."
                )
        saved.append([cell.value for cell in row])
    return saved
