"""DataFrames and Parquet files."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from tidy_lab.panels.reading.layout import check_size
from tidy_lab.panels.reading.options import Options
from tidy_lab.panels.reading.table import Table, label


def from_frame(frame: pd.DataFrame, name: str, kind: str, options: Options) -> Table:
    check_size(name, cells=frame.size)
    header = [cell[-1] if isinstance(cell, tuple) else cell for cell in frame.columns]
    columns = [column for _, column in frame.items()]
    index = frame.index
    if index.names != [None] or not index.equals(pd.RangeIndex(len(index))):
        levels = [level for level, name in enumerate(index.names) if name not in header]
        header = [index.names[level] for level in levels] + header
        columns = [index.get_level_values(level) for level in levels] + columns
    return Table(name, kind, header, [to_arrow(column, options) for column in columns], np.arange(len(frame)), options)


def to_arrow(cells: Any, options: Options) -> pa.Array:
    """Cells of one type keep it. Mixed ones become text, to be parsed as if they came from a CSV file."""
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.array.to_timestamp()
    if (
        cells.dtype != object
        and cells.dtype.kind != "c"
        and not isinstance(cells.dtype, pd.SparseDtype | pd.IntervalDtype)
    ):
        return pa.array(cells, from_pandas=True)
    cells = np.asarray(cells, dtype=object)
    if (held := pd.api.types.infer_dtype(cells)) == "string":
        return pa.array(cells, from_pandas=True)
    if held in ("floating", "mixed-integer-float"):
        return pa.array(np.where(pd.isna(cells), np.nan, cells).astype(float), from_pandas=True)
    texts = [
        label(cell).replace(".", options.decimal or ".") if isinstance(cell, float) else str(cell) for cell in cells
    ]
    return pa.array(texts, pa.string(), mask=pd.isna(cells))


def from_parquet(path: Path, kind: str, options: Options) -> Table:
    from pyarrow.parquet import read_metadata

    metadata = read_metadata(path)
    check_size(path, cells=metadata.num_rows * metadata.num_columns)
    return from_frame(pd.read_parquet(path), str(path), kind, options)
