"""From the notebook's parameters to a panel, budgets and strategies."""

import os
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from tidy_lab.checks import check_choice, check_positive, parse_value
from tidy_lab.panels.datasets import BUNDLED, load_dataset
from tidy_lab.panels.panel import Panel
from tidy_lab.panels.reading import list_columns, read_panel
from tidy_lab.panels.reading.options import Options
from tidy_lab.strategies import BUILT_IN

USUAL_COUNTS = (1, 2, 3, 5, 10)
USUAL_STRATEGIES = ("Adaptive", "DBS")
PRICE = re.compile(r"(?<![a-z])(price|cost)s?(?![a-z])", re.IGNORECASE)


def open_panel(
    reports: Any = None, truth: Any = None, sources: Any = None, dataset: str | None = None, **options: Any
) -> tuple[Panel, str]:
    """Read the files or, without any, a data set.

    Without a `query_cost`, the sources' one column of numbers that is named as a price or a cost serves as that.

    Parameters
    ----------
    reports, truth, sources : path or DataFrame, optional
        As for `read_panel`.
    dataset : str, optional
        The data set that stands in for files. The default is the bundled one.
    **options
        Those of `read_panel`. One that is None is left out.

    Returns
    -------
    panel : Panel
    origin : str
        The code that opens it again. A DataFrame stands in it as a variable named after its table.

    Examples
    --------
    >>> tl.workbench.open_panel()[1]
    "tl.load_dataset('pm10_germany')"
    """
    files = _given({"reports": reports, "truth": truth, "sources": sources})
    if not files:
        return load_dataset(dataset or BUNDLED), f"tl.load_dataset({dataset or BUNDLED!r})"
    if "reports" not in files:
        raise ValueError(f"Give the reports as well as the {' and the '.join(files)}.")
    if dataset not in (None, "", BUNDLED):
        raise ValueError(f"Give either files or dataset={dataset!r}, not both.")
    options = {name: _typed(value) for name, value in _given(options).items()}
    panel = read_panel(**files, **options)
    if "sources" in files and (price := _price_column(panel, list_columns(sources, "sources", **options))):
        options["columns"] = _with_price(options.get("columns", {}), price)
        panel = read_panel(**files, **options)
    arguments = [f"{kind}={_as_code(file) or kind}" for kind, file in files.items()]
    arguments += [f"{name}={value!r}" for name, value in options.items()]
    return panel, f"tl.read_panel({', '.join(arguments)})"


def checked_budgets(budgets: Any, panel: Panel) -> list[float]:
    """Ascending. By default, the price of 1, 2, 3, 5 and 10 typical sources, of the dearest, and of them all."""
    if not (listed := as_list(budgets)):
        typical = np.quantile(panel.costs, 0.5, method="lower")
        usual = [count * typical for count in USUAL_COUNTS]
        listed = np.minimum([*usual, max(*usual, panel.costs.max()), np.inf], panel.costs.sum()).tolist()
    for budget in listed:
        check_positive("budget", budget)
        if budget < panel.costs.min():
            raise ValueError(f"A budget of {budget:g} buys nothing: the cheapest source costs {panel.costs.min():g}.")
    return sorted({float(f"{budget:.12g}") for budget in listed})


def checked_strategies(strategies: Any) -> list[str]:
    names = list(USUAL_STRATEGIES) if strategies is None else as_list(strategies)
    for name in names:
        check_choice("A strategy", name, [*BUILT_IN, "all"])
    return list(BUILT_IN if "all" in names else dict.fromkeys(names))


def as_list(given: Any) -> list[Any]:
    """From one value, several, or a text such as "2, 5"."""
    if isinstance(given, str):
        given = parse_value(f"[{given.strip().strip('[]()')}]")
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) else [given]


def _price_column(panel: Panel, names: list[str]) -> str | None:
    """The reader takes a price for a feature, and the advice would then count sources, not money."""
    numeric = panel.sources.select_dtypes("number")
    prices = [name for name in names if PRICE.search(name) and name.lower() in numeric]
    return prices[0] if len(prices) == 1 and "query_cost" not in numeric else None


def _with_price(columns: dict[str, Any], price: str) -> dict[str, Any]:
    by_role = Options("sources", columns=columns).columns | {"query_cost": price}
    is_by_table = any(isinstance(entry, dict) for entry in columns.values())
    return columns | {"sources": by_role} if is_by_table else by_role


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value for name, value in values.items() if not (value is None or isinstance(value, str) and not value)
    }


def _typed(value: Any) -> Any:
    """papermill's `-p` passes a list or a dict as text."""
    return parse_value(value) if isinstance(value, str) and value.lstrip().startswith(("[", "{")) else value


def _as_code(file: Any) -> str | None:
    if isinstance(file, list | tuple):
        return repr([str(path) for path in file])
    return repr(str(file)) if isinstance(file, str | os.PathLike) else None
