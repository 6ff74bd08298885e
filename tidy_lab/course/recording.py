"""How a notebook hands its tables to the batch that runs it."""

import os
import re
from pathlib import Path

import pandas as pd

from tidy_lab.text import write_csv

FOLDER_VARIABLE = "TIDY_LAB_TABLES"


def record(name: str, table: pd.DataFrame) -> None:
    """Save the table as NAME.csv when ``tidy-lab run`` executes the notebook; otherwise do nothing.

    Parameters
    ----------
    name : str
        Letters and digits, with _ or - between them.
    table : pandas.DataFrame
        A named index becomes a column, and several levels of column names are joined with underscores.

    Examples
    --------
    >>> tl.course.record("errors", pd.DataFrame({"strategy": ["DBS"], "mae": [0.2]}))
    """
    if not re.fullmatch(r"[^\W_][\w-]*", name):
        raise ValueError(f"A table's name is letters and digits, with _ or - between them, not {name!r}.")
    folder = os.environ.get(FOLDER_VARIABLE)
    table = pd.DataFrame(table)
    if folder and not table.columns.empty:
        only_row_numbers = table.index.names == [None] and pd.api.types.is_integer_dtype(table.index)
        table = table.reset_index(drop=only_row_numbers or set(table.index.names) <= set(table.columns))
        if table.columns.nlevels > 1:
            table.columns = ["_".join(map(str, levels)).rstrip("_") for levels in table.columns]
        write_csv(table, Path(folder) / f"{name}.csv")
