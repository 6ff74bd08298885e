"""A section of text, tables and figures, shown alike in the notebook, the widget and the report.

All text reaches HTML through this module, which escapes it and keeps MathJax away from it.
"""

from base64 import b64encode
from dataclasses import dataclass
from html import escape
from io import BytesIO
from typing import Any, NamedTuple, TypeAlias

import pandas as pd
from IPython.display import display
from matplotlib.axes import Axes

from tidy_lab.workbench.wording import number

MOST_ROWS, ROWS_IN_VIEW = 100, 12
_SHARES = {"missing", "answered", "explained", "shared_error"}


class Answer(NamedTuple):
    question: str
    answer: str


class Code(NamedTuple):
    lines: str


class Picture(NamedTuple):
    png: str  # in base 64
    description: str

    @classmethod
    def of(cls, ax: Axes, description: str) -> "Picture":
        file = BytesIO()
        ax.figure.figure.savefig(file, format="png", dpi=96)
        return cls(b64encode(file.getvalue()).decode(), description)


Part: TypeAlias = str | Answer | Code | Picture | pd.DataFrame


@dataclass
class Section:
    title: str
    parts: list[Part]

    def to_html(self) -> str:
        return "\n".join([f"<h2>{escape(self.title)}</h2>", *map(to_html, self.parts)])

    def _ipython_display_(self) -> None:
        for part in self.parts:
            if isinstance(part, Picture):
                display({"image/png": part.png, "text/plain": part.description}, raw=True)
            else:
                display({"text/html": to_html(part), "text/plain": _to_text(part)}, raw=True)


def to_html(part: Part) -> str:
    match part:
        case Answer(question, answer):
            inner = f"<p><strong>{escape(question)}</strong> {escape(answer)}</p>"
        case Code(lines):
            inner = f'<pre style="white-space: pre-wrap; line-height: 1.4">{escape(lines)}</pre>'
        case Picture(png, description):
            inner = f'<img style="max-width: 100%" alt="{escape(description)}" src="data:image/png;base64,{png}">'
        case pd.DataFrame():
            table = _formatted(part.head(MOST_ROWS)).to_html(index=False, border=0)
            inner = f'<div style="max-height: 26em; overflow: auto">{" ".join(table.split())}</div>'
            if len(part) > MOST_ROWS:
                inner += f"<p>The first {MOST_ROWS} of {len(part):,} rows. The exported CSV file holds them all.</p>"
            elif len(part) > ROWS_IN_VIEW:
                inner += f"<p><small>{len(part)} rows: scroll the table for more.</small></p>"
        case _:
            inner = f"<p>{escape(part)}</p>"
    return f'<div class="tex2jax_ignore mathjax_ignore">{inner}</div>'


def _to_text(part: Part) -> str:
    if isinstance(part, pd.DataFrame):
        return f"<A table of {len(part):,} rows>"
    return part if isinstance(part, str) else " ".join(part)


def _formatted(table: pd.DataFrame) -> pd.DataFrame:
    def cell(value: Any, column: str) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, float) and pd.notna(value):
            return f"{value:.0%}" if column in _SHARES else f"{value:g}" if column == "budget" else number(value)
        return "" if pd.isna(value) else str(value)

    return pd.DataFrame({name.replace("_", " "): [cell(v, name) for v in table[name].tolist()] for name in table})
