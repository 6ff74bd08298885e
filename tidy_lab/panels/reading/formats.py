"""From a path or a DataFrame to a table of raw cells."""

import os
import zipfile
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from tidy_lab.panels.reading.delimited import from_text
from tidy_lab.panels.reading.excel import from_excel
from tidy_lab.panels.reading.frames import from_frame, from_parquet
from tidy_lab.panels.reading.layout import check_size
from tidy_lab.panels.reading.options import Options
from tidy_lab.panels.reading.table import Table

Input: TypeAlias = str | os.PathLike[str] | pd.DataFrame


def open_table(given: Input, kind: str, options: Options) -> Table:
    """The reports, truth or sources table, whichever way it was given."""
    if isinstance(given, pd.DataFrame):
        return from_frame(given, f"The {kind} DataFrame", kind, options)
    if not isinstance(given, str | os.PathLike):
        raise ValueError(f"{kind} must be the path of a file or a pandas DataFrame, not a {type(given).__name__}.")
    path = Path(given).expanduser()
    suffix = path.suffix.lower()
    if not path.is_file():
        raise ValueError(f"{path}: there is no such file. Check the path given for the {kind}.")
    if suffix in (".xls", ".xlsb", ".ods", ".numbers", ".json", ".zip", ".gz"):
        raise ValueError(f"{path}: {suffix} files cannot be read. Save the table as .csv, .xlsx or .parquet.")
    check_size(path, size=path.stat().st_size)
    readers = {".xlsx": from_excel, ".xlsm": from_excel, ".parquet": from_parquet, ".pq": from_parquet}
    try:
        return readers.get(suffix, from_text)(path, kind, options)
    except (OSError, KeyError, SyntaxError, zipfile.BadZipFile, pa.ArrowException) as error:
        raise ValueError(f"{path}: this cannot be read as a {suffix} file ({error}). Save it again.") from error
