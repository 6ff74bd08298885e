"""From the notebook's parameters to a panel, budgets and seeds."""

import ast
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from tidy_lab.checks import check_count, check_positive
from tidy_lab.panels.datasets import BUNDLED, load_dataset
from tidy_lab.panels.panel import Panel
from tidy_lab.panels.reading import read_panel

USUAL_COUNTS = (1, 2, 3, 5, 10)
_COLLECTIONS = ("columns", "ignore", "categories", "sheet", "missing")


def open_panel(
    reports: Any = None, truth: Any = None, sources: Any = None, dataset: str | None = None, **options: Any
) -> tuple[Panel, str]:
    """The files' panel or, without any, a data set; and the line of code that opens it again."""
    files = {"reports": reports, "truth": truth, "sources": sources}
    files = {kind: file for kind, file in files.items() if not _is_blank(file)}
    if not files:
        return load_dataset(dataset or BUNDLED), f"tl.load_dataset({dataset or BUNDLED!r})"
    if "reports" not in files:
        raise ValueError(f"Give the reports as well as the {' and the '.join(files)}.")
    if dataset not in (None, "", BUNDLED):
        raise ValueError(f"Give either files or dataset={dataset!r}, not both.")
    options = {name: _typed(name, value) if name in _COLLECTIONS else value for name, value in options.items()}
    options = {name: value for name, value in options.items() if not _is_blank(value)}
    return read_panel(**files, **options), reading_code(files, options)


def reading_code(files: Mapping[str, Any], options: Mapping[str, Any]) -> str:
    """A call of `read_panel`. A DataFrame stands in it as a variable named after its table."""
    paths = {kind: repr(str(file)) if isinstance(file, str | os.PathLike) else kind for kind, file in files.items()}
    arguments = paths | {name: repr(value) for name, value in options.items()}
    return f"tl.read_panel({', '.join(f'{name}={value}' for name, value in arguments.items())})"


def checked_budgets(budgets: Any, panel: Panel) -> list[float]:
    """Ascending. By default, the price of 1, 2, 3, 5 and 10 typical sources and of the dearest, short of them all."""
    if _is_blank(budgets):
        typical = np.quantile(panel.costs, 0.5, method="lower")
        usual = {float(f"{count * typical:.12g}") for count in USUAL_COUNTS}
        usual.add(max(*usual, float(panel.costs.max())))
        return sorted(budget for budget in usual if budget == min(usual) or budget < panel.costs.sum() * (1 - 1e-9))
    budgets = _numbers(budgets)
    for budget in budgets:
        check_positive("budget", budget)
        if budget < panel.costs.min():
            raise ValueError(f"A budget of {budget:g} buys nothing: the cheapest source costs {panel.costs.min():g}.")
    return sorted(set(map(float, budgets)))


def checked_seeds(seeds: Any) -> list[int]:
    """From a count or a list."""
    if isinstance(seeds, str) and seeds.strip().isdigit():
        seeds = int(seeds)
    if not isinstance(seeds, Iterable) or _is_blank(seeds):
        check_count("seeds", seeds)
        return list(range(seeds))
    seeds = _numbers(seeds)
    for seed in seeds:
        check_count("seed", seed, low=0)
    return list(dict.fromkeys(seeds))


def _numbers(given: Any) -> list[Any]:
    if isinstance(given, str):
        given = _typed("A list of numbers", f"[{given.strip().strip('[]()')}]")
    return list(given) if isinstance(given, Iterable) else [given]


def _typed(name: str, value: Any) -> Any:
    """papermill's `-p` passes a list or a dict as text."""
    if not (isinstance(value, str) and value.lstrip().startswith(("[", "{"))):
        return value
    try:
        return ast.literal_eval(value.strip())
    except (ValueError, SyntaxError):
        raise ValueError(f"{name} must be written as in Python, with text in quotes, not as {value!r}.") from None


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str | list | tuple | dict) and not value)
