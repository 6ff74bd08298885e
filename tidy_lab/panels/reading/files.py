"""From a DataFrame, a file, a folder, a pattern or a list of files to one table."""

import os
import re
import zipfile
from collections.abc import Sequence
from glob import glob
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from tidy_lab.panels.reading.delimited import from_text
from tidy_lab.panels.reading.options import Options, listed
from tidy_lab.panels.reading.roles import assign_roles, claim
from tidy_lab.panels.reading.sheet import Sheet, check_size, from_frame
from tidy_lab.panels.reading.table import FILE, Table

Input: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | pd.DataFrame

EXCEL = (".xlsx", ".xlsm")
PARQUET = (".parquet", ".pq")
IN_FOLDERS = (".csv", ".tsv", ".txt", ".dat", *EXCEL, *PARQUET)
UNREADABLE = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".zip", ".gz")
DATE_IN_NAME = r"[-_ ]?(?<!\d)(19|20)\d\d(-[01]\d(-[0-3]\d)?|[01]\d[0-3]\d)(?!\d)[-_ ]?"


def open_table(given: Input, options: Options, others: Sequence[Any] = ()) -> Table:
    """The `others` are the other tables, whose files may lie in the same folder."""
    if isinstance(given, pd.DataFrame) or _is_file(given):
        return _table_of([open_sheet(given, options)], options)
    taken = {Path(other).expanduser().resolve() for other in others if _is_file(other)}
    paths = find_files(given, options.kind)
    paths = [path for path in paths if path.resolve() not in taken] or paths
    table = _table_of([open_sheet(path, options) for path in paths], options)
    if options.kind == "reports" and "source" not in table:
        _take_files_as_sources(table, paths)
    return table


def find_files(given: Any, kind: str) -> list[Path]:
    paths = []
    for entry in listed(given) or [given]:
        if not isinstance(entry, str | os.PathLike):
            raise ValueError(f"{kind} must be the path of a file or a pandas DataFrame, not {type(entry).__name__}.")
        path = Path(entry).expanduser()
        if path.is_dir():
            inside = [file for file in path.rglob("*") if file.suffix.lower() in IN_FOLDERS]
            found = [file for file in inside if not any(part[0] in ".~" for part in file.relative_to(path).parts)]
        else:
            found = [path] if path.exists() else list(map(Path, glob(str(path), recursive=True)))  # noqa: PTH207
        if not found:
            raise ValueError(f"{path}: there is no such file, or no table in it. Check the path given for the {kind}.")
        paths += sorted(found)
    check_size(paths[0].parent, size=sum(path.stat().st_size for path in paths))
    return paths


def open_sheet(given: Any, options: Options) -> Sheet:
    """A DataFrame, or the first file of those given."""
    if isinstance(given, pd.DataFrame):
        return from_frame(given, f"The {options.kind} DataFrame", options)
    path = find_files(given, options.kind)[0]
    suffix = path.suffix.lower()
    if suffix in UNREADABLE:
        raise ValueError(f"{path}: {suffix} files cannot be read. Save the table as .csv, .xlsx or .parquet.")
    try:
        if suffix in EXCEL:
            from tidy_lab.panels.reading.excel import from_excel

            return from_excel(path, options)
        if suffix in PARQUET:
            metadata = pyarrow.parquet.read_metadata(path)
            check_size(path, cells=metadata.num_rows * metadata.num_columns)
            return from_frame(pd.read_parquet(path), str(path), options)
        return from_text(path, options)
    except (OSError, KeyError, SyntaxError, zipfile.BadZipFile, pa.ArrowException) as error:
        raise ValueError(f"{path}: this cannot be read as a {suffix} file ({error}). Save it again.") from error


def _table_of(sheets: list[Sheet], options: Options) -> Table:
    tables = [Table(sheet, options) for sheet in sheets]
    for table in tables:
        assign_roles(table)
        table.keep_rows_of_data()
    whole, *rest = tables
    if rest:
        whole.extend(rest)
    whole.keep_where()
    return whole


def _take_files_as_sources(table: Table, paths: list[Path]) -> None:
    """Unless the files are wide, with a source in each of several columns."""
    candidates = table.named(table.options.use, table.others) or table.others
    if len(candidates) == 1:
        claim(table, "value", candidates)
    if "value" in table:
        ids = [re.sub(DATE_IN_NAME, "", path.stem) for path in paths]
        if len(set(ids)) == 1 and len({path.parent for path in paths}) > 1:
            ids = [path.parent.name for path in paths]
        ids = [name or path.stem for name, path in zip(ids, paths)]
        table.cells[FILE] = pa.chunked_array([ids]).take(table.file_of(np.arange(len(table.rows))))
        table.roles["source"] = [FILE]


def _is_file(given: Any) -> bool:
    return isinstance(given, str | os.PathLike) and Path(given).expanduser().is_file()
