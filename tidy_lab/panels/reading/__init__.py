"""Panels from the user's own tables."""

from pathlib import Path

import pandas as pd

from tidy_lab.panels.panel import Panel

Source = str | Path | pd.DataFrame


def read_panel(reports: Source, truth: Source | None = None, sources: Source | None = None) -> Panel:
    """Read clean long tables."""
    return Panel(
        _read(reports), None if truth is None else _read(truth), None if sources is None else read_sources(sources)
    )


def read_sources(sources: Source) -> pd.DataFrame:
    """Read a clean sources table."""
    return _read(sources).astype({"source": str})


def _read(table: Source) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    return pd.read_csv(table, dtype={"source": str}, keep_default_na=False, na_values=[""])
