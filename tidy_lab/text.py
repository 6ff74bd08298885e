"""Keeps users' text as text in plots and spreadsheets. For pages, use `html.escape`."""

from pathlib import Path
from typing import Any

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def plot_text(text: Any) -> str:
    """A label that matplotlib draws as typed, not as mathematics."""
    return str(text).replace("$", r"\$")


def write_csv(table: pd.DataFrame, path: str | Path) -> None:
    """Write a table in which no text runs as a spreadsheet formula: such a cell gets a leading apostrophe.

    The file starts with a byte-order mark, without which Excel would garble its accents.
    """
    safe = table.copy()
    for name in safe.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]):
        safe[name] = safe[name].astype(object).map(_cell_text)
    safe.rename(columns=_cell_text).to_csv(path, index=False, encoding="utf-8-sig")


def _cell_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
