"""A study as one page, and its tables as CSV files. The wording is in templates/."""

import re
from base64 import b64encode
from datetime import date
from functools import cache, cached_property
from itertools import count
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from IPython.display import display

from tidy_lab.checks import check_choice
from tidy_lab.strategies import built_in
from tidy_lab.text import write_csv
from tidy_lab.workbench import plots
from tidy_lab.workbench.figures import key_figures
from tidy_lab.workbench.inventory import counted, round_name, what_was_read
from tidy_lab.workbench.study import Study

SECTIONS = ("decision", "sources", "evidence", "groups", "overview", "code")
SOURCES_IN_A_PICTURE = 24
MOST_DRAWN = 96
MOST_NAMED = 5
PICTURE = re.compile(r'<img alt="([^"]*)" src="data:image/png;base64,([^"]*)">')


class Report:
    """The decision and its grounds, for a notebook or as files.

    Parameters
    ----------
    study : Study

    Examples
    --------
    >>> report = tl.workbench.Report(tl.workbench.Study(tl.Panel(tl.weather_station().reports)))
    >>> [path.name for path in report.export("results")[:3]]
    ['report.html', 'overview.csv', 'sources.csv']
    """

    def __init__(self, study: Study):
        self.study = study
        self._section = cache(self._render)

    def show(self, section: str) -> None:
        """Display one section in a notebook.

        Parameters
        ----------
        section : {"decision", "sources", "evidence", "groups", "overview", "code"}
        """
        check_choice("section", section, SECTIONS)
        # Pictures are outputs of their own, since some viewers drop those that stand inside HTML.
        pieces = PICTURE.split(self._section(section))
        for place in range(0, len(pieces), 3):
            if pieces[place].strip():
                display({"text/html": render("frame", body=pieces[place]), "text/plain": f"<{section}>"}, raw=True)
            if picture := pieces[place + 1 : place + 3]:
                display({"text/plain": picture[0], "image/png": picture[1]}, raw=True)

    def to_html(self) -> str:
        """The whole report as a fragment that needs no other file, and whose style touches nothing around it."""
        sections = {name: self._section(name) for name in SECTIONS}
        return render("frame", body=render("report", sections=sections, study=self.study, today=date.today()))

    def export(self, folder: str | Path) -> list[Path]:
        """Write report.html and the tables, and return their paths. Where a name is taken, all get a number.

        Parameters
        ----------
        folder : path
        """
        page = render("page", body=self.to_html())
        tables = self.study.tables()
        folder = Path(str(folder)).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            suffix = f"-{number}" if number > 1 else ""
            report = folder / f"report{suffix}.html"
            paths = [folder / f"{name}{suffix}.csv" for name in tables]
            if not any(path.exists() for path in paths) and _claim(report):
                break
        report.write_text(page, encoding="utf-8")
        for path, table in zip(paths, tables.values()):
            write_csv(table, path)
        return [report, *paths]

    def _render(self, section: str) -> str:
        return render(section, **self._values)

    @cached_property
    def _values(self) -> dict[str, Any]:
        study = self.study
        faulty = study.sources["source"].isin(study.faults["source"])
        drawn = study.sources.assign(faulty=faulty).sort_values(["keep", "faulty"], ascending=False, kind="stable")
        drawn = list(drawn.index[:MOST_DRAWN])
        pages = [drawn[start : start + SOURCES_IN_A_PICTURE] for start in range(0, len(drawn), SOURCES_IN_A_PICTURE)]
        figures = key_figures(study, study.advice) if study.advice else {}
        return {"study": study, "panel": study.panel, "advice": study.advice, "pages": pages} | figures


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(values)


def number(value: float, digits: int = 3) -> str:
    """So many significant digits, without an exponent unless it is tiny."""
    if abs(value) < 1e-5:
        return f"{value + 0:.{digits}g}"
    return np.format_float_positional(value, precision=digits, unique=False, fractional=False, trim="-")


def _cell(value: Any, style: str | int = 3) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return number(value, style) if isinstance(style, int) else format(value, style)
    return round_name(value)


def _listed(names: Any) -> str:
    """As in "a, b and c", or "a, b and 40 more"."""
    names = list(map(str, names))
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _claim(path: Path) -> bool:
    """Create the file unless it exists, in one step, so that runs side by side cannot take the same name."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
)
_TEMPLATES.filters |= {"number": number, "cell": _cell, "listed": _listed, "counted": counted, "code": repr}
_TEMPLATES.filters |= {"share": "{:.0%}".format, "base64": lambda content: b64encode(content).decode()}
_TEMPLATES.globals |= {"plots": plots, "built_in": built_in, "what_was_read": what_was_read, "MOST_NAMED": MOST_NAMED}
