"""What the three tables of a panel must hold."""

import numpy as np
import pandas as pd


def check_tables(reports: pd.DataFrame, truth: pd.DataFrame | None, sources: pd.DataFrame | None) -> None:
    keys = ["round", "item"] if "item" in getattr(reports, "columns", ()) else ["round"]
    _check_table("reports", reports, [*keys, "source"], "value")
    if reports.empty:
        raise ValueError("There are no reports. A panel needs at least one.")
    if (unusable := ~np.isfinite(_numbers("reports", reports["value"]))).any():
        row = reports[unusable].iloc[0]
        raise ValueError(
            f"The report of source {str(row['source'])!r} in {describe_question(row)} is {row['value']}, not a finite "
            'number. Leave out the rows of silent sources, as with reports.dropna(subset="value").'
        )
    if truth is not None and len(truth):
        _check_table("truth", truth, keys, "truth")
        if "item" in truth and "item" not in keys:
            raise ValueError("The truth has a column 'item', but the reports have none. Give it in both.")
        if (infinite := np.isinf(_numbers("truth", truth["truth"]))).any():
            question = describe_question(truth[infinite].iloc[0])
            raise ValueError(f"The truth of {question} is infinite. Leave it empty if it is unknown.")
    if sources is not None:
        _check_table("sources", sources, ["source"])
        _check_sources(sources)


def describe_question(row: pd.Series) -> str:
    return f"round {row['round']}" + (f" for item {str(row['item'])!r}" if "item" in row else "")


def _check_table(name: str, table: pd.DataFrame, keys: list[str], *others: str) -> None:
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"{name} must be a DataFrame, not a {type(table).__name__}. tl.read_panel reads files.")
    for column in [*keys, *others]:
        if column not in table:
            raise ValueError(
                f"The table {name} has no column {column!r}, only {list(table.columns)}. "
                "Rename a column, or use tl.read_panel, which takes other layouts."
            )
    for key in keys:
        if table[key].hasnans:
            raise ValueError(f"Row {table[key].isna().idxmax()} of the table {name} has no {key}. Fill it in.")


def _check_sources(sources: pd.DataFrame) -> None:
    if (repeated := sources["source"].duplicated()).any():
        raise ValueError(f"The table sources lists {str(sources['source'][repeated].iloc[0])!r} twice. List it once.")
    if "query_cost" in sources and (free := _numbers("sources", sources["query_cost"]) <= 0).any():
        raise ValueError(f"The query_cost of source {str(sources['source'][free].iloc[0])!r} must be above 0.")


def _numbers(name: str, column: pd.Series) -> np.ndarray:
    try:
        return column.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"The column {column.name!r} of the table {name} must hold numbers: {error}.") from None
