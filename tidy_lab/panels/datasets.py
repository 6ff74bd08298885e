"""The real panels."""

from tidy_lab.bundle import DATA
from tidy_lab.checks import check_choice
from tidy_lab.panels.panel import Panel
from tidy_lab.panels.reading import read_panel


def load_dataset(name: str) -> Panel:
    """One of the real panels, by name."""
    check_choice("name", name, ["pm10_germany"])
    return read_panel(*(DATA / name / f"{table}.csv" for table in ("reports", "truth", "sources")))
