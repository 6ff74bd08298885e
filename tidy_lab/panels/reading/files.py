"""From a DataFrame, a file, a folder, a pattern or a list of files to one table."""

import os
import re
import zipfile
from collections.abc import Sequence
from glob import glob
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from tidy_lab.panels.reading.delimited import from_text
from tidy_lab.panels.reading.options import TRUTH_WORDS, Options, fold, listed
from tidy_lab.panels.reading.roles import assign_roles, claim
from tidy_lab.panels.reading.sheet import Sheet, check_size, from_frame
from tidy_lab.panels.reading.table import FILE, Table

Input: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | pd.DataFrame

EXCEL = (".xlsx", ".xlsm")
PARQUET = (".parquet", ".pq")
IN_FOLDERS = (".csv", ".tsv", ".txt", ".dat", *EXCEL, *PARQUET)
UNREADABLE = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".zip", ".gz")
YEAR = r"(19[7-9]|20[0-4])\d"
DATE = rf"{YEAR}([-_.][01]\d([-_.][0-3]\d)?|[01]\d[0-3]\d)|[0-3]\d[-_.][0-3]\d[-_.]{YEAR}"
DATE_IN_NAME = rf"[-_ ]?(?<!\d)({DATE})([T_ ]\d\d[-_.]\d\d[-_.]\d\dZ?)?(?!\d)[-_ ]?"
YEAR_IN_NAME = rf"[-_ ]{YEAR}$|^{YEAR}[-_ ]"


def open_table(given: Input, options: Options, others: Sequence[Any] = ()) -> Table:
    """The `others` are the other tables, whose files may lie in the same folder."""
    if isinstance(given, pd.DataFrame) or _is_file(given):
        return _table_of([open_sheet(given, options)], options)
    other_files = [other for other in others if other is not None and not isinstance(other, pd.DataFrame)]
    taken = {path.resolve() for other in other_files for path in find_files(other, "truth or sources")}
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
        ids = _source_ids(paths)
        for path in [path for path, name in zip(paths, ids) if fold(name) in TRUTH_WORDS]:
            raise ValueError(f"{path}: this would be a source. Pass it as truth=..., or rename it if it is one.")
        table.cells[FILE] = pa.chunked_array([ids]).take(table.file_of)
        table.roles["source"] = [FILE]


def _source_ids(paths: list[Path]) -> list[str]:
    """Each file's name without its date, or its folder's if that leaves nothing to tell the files apart."""
    names = [re.sub(DATE_IN_NAME, "", path.stem) for path in paths]
    if all(re.search(YEAR_IN_NAME, name) for name in names):
        yearless = [re.sub(YEAR_IN_NAME, "", name) for name in names]
        names = yearless if len(set(yearless)) > 1 else names  # unit_2001 and unit_2002 are two sources.
    if len(set(names)) == 1 and (not names[0] or len({path.parent for path in paths}) > 1):
        return [path.absolute().parent.name for path in paths]
    return [name or path.stem for name, path in zip(names, paths)]


def _is_file(given: Any) -> bool:
    return isinstance(given, str | os.PathLike) and Path(given).expanduser().is_file()
