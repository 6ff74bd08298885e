"""What the benchmark notebook needs around a league: the entrant, the real panels, and results fit for a paper."""

import pkgutil
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from tidy_lab.experiments.league import row_labels
from tidy_lab.panels.datasets import NAMES, load_dataset
from tidy_lab.panels.panel import Panel
from tidy_lab.panels.reading import read_panel
from tidy_lab.strategies.protocol import Strategy

NO_OPTIONS = (
    "The benchmark reads a folder without options. Give them to tl.read_panel, and save that panel's tables there, "
    'as in panel.reports.to_csv("reports.csv", index=False).'
)
LATEX_ESCAPES = str.maketrans(
    {symbol: f"\\{symbol}" for symbol in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " "}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)


def load_strategy(given: str | type | Strategy) -> Strategy:
    """A strategy, from however the user named it.

    Parameters
    ----------
    given : str, class or Strategy
        Text is "module:name", where the name is that of a class or an instance. A class gets its default parameters.

    Examples
    --------
    >>> tl.experiments.load_strategy("tidy_lab:OBS")
    OBS()
    """
    try:
        found = pkgutil.resolve_name(given) if isinstance(given, str) else given
    except (ImportError, AttributeError, ValueError) as error:
        remedy = "Write my_module:MyStrategy, for a file my_module.py in the current folder."
        raise ValueError(f"The strategy {given!r} could not be loaded: {error}. {remedy}") from None
    strategy = found() if isinstance(found, type) and issubclass(found, Strategy) else found
    if not isinstance(strategy, Strategy):
        raise TypeError(f"{given!r} is not a strategy. Name a subclass of tl.Strategy, as in my_module:MyStrategy.")
    return strategy


def panels_at_hand(names: str | Iterable[str] = "all", n_jobs: int = 1) -> tuple[dict[str, Panel], dict[str, str]]:
    """Load real panels, and pass over those that cannot be downloaded.

    Parameters
    ----------
    names : str or list of str
        Each is a name of `load_dataset`, or "all" for all of those, or a folder with reports.csv, truth.csv and
        perhaps sources.csv.
    n_jobs : int
        The number of workers; -1 is one per core.

    Returns
    -------
    panels, missing : dict
        The panels by name, and the reason for each that is missing.

    Examples
    --------
    >>> tl.experiments.panels_at_hand("pm10_germany")
    ({'pm10_germany': Panel(...)}, {})
    """
    names = [names] if isinstance(names, str) else names
    wanted = [each for name in names for each in (NAMES if name == "all" else [name])]
    short = [Path(name).name for name in wanted]
    labels = short if len(set(short)) == len(set(wanted)) else wanted
    loaded = dict(zip(labels, Parallel(n_jobs)(delayed(_load)(name) for name in wanted)))
    missing = {name: reason for name, reason in loaded.items() if isinstance(reason, str)}
    return {name: panel for name, panel in loaded.items() if name not in missing}, missing


def matching_budgets(table: pd.DataFrame, targets: pd.Series) -> pd.DataFrame:
    """For each strategy and world, the smallest budget tried whose score is no worse than a target; NaN if none is.

    Parameters
    ----------
    table : DataFrame
        From `league`, with several budgets.
    targets : Series
        The score to match, by world.

    Examples
    --------
    >>> worlds = {"station": tl.weather_station()}
    >>> table = tl.league(worlds, [tl.RBS(fusion="median")], budgets=[1, 20], seeds=1)
    >>> tl.experiments.matching_budgets(table, table["RBS"].xs(20, level="budget"))
         station
    RBS     20.0
    """
    matches = table.le(targets.reindex(table.index, level="world"), axis="index")
    budgets = matches.mul(table.index.get_level_values("budget"), axis="index").where(matches)
    return budgets.groupby("world", sort=False).min().astype(float).rename_axis(None).T


def latex_table(table: pd.DataFrame, caption: str = "", footer: pd.DataFrame | None = None) -> str:
    r"""A table for LaTeX, with each row's lowest score in bold. It needs the packages booktabs and graphicx.

    Parameters
    ----------
    table : DataFrame
        From `league`. Names are escaped, and the budget is shown only if the rows differ in it.
    caption : str
        Plain text.
    footer : DataFrame, optional
        Further rows, such as the mean ranks, under a rule.

    Examples
    --------
    >>> print(tl.experiments.latex_table(pd.DataFrame({"A": [0.5], "B": [2]}, ["no_truth"])))
    \begin{table}...
    no\_truth & \textbf{0.500} & 2.00 \\
    ...
    """
    header = [rf"\rotatebox{{90}}{{{str(name).translate(LATEX_ESCAPES)}}}" for name in table.columns]
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{caption.translate(LATEX_ESCAPES)}}}\smallskip"]
    lines += [r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"]
    lines += [rf"\begin{{tabular}}{{l{'r' * len(header)}}}", r"\toprule", " & ".join(["", *header]) + r" \\"]
    for part in [table] if footer is None else [table, footer[table.columns]]:
        lines.append(r"\midrule")
        for label, (_, scores) in zip(row_labels(part.index), part.iterrows()):
            cells = [_latex_cell(score, lowest=scores.min()) for score in scores]
            lines.append(" & ".join([label.translate(LATEX_ESCAPES), *cells]) + r" \\")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}", r"\end{table}", ""])


def _latex_cell(score: float, lowest: float) -> str:
    if pd.isna(score):
        return "--"
    text = _three_digits(score)
    return rf"\textbf{{{text}}}" if text == _three_digits(lowest) else text


def _three_digits(score: float) -> str:
    return f"{score:#.3g}".rstrip(".")


def _load(name: str) -> Panel | str:
    if name in NAMES:
        try:
            return load_dataset(name)
        except (OSError, ValueError) as error:  # no network, or a proxy's page in place of the file
            return str(error)
    if not Path(name).is_dir():
        raise ValueError(f"{name!r} is neither a data set ({', '.join(NAMES)}) nor a folder.")
    sources = Path(name, "sources.csv")
    try:
        return read_panel(Path(name, "reports.csv"), Path(name, "truth.csv"), sources if sources.exists() else None)
    except ValueError as error:
        raise ValueError(f"{error} {NO_OPTIONS}") from None
