"""How an object shows itself in a notebook."""

from html import escape
from typing import Any

_TABLE = '<table><tr><th colspan="2" style="text-align: left">{}</th></tr>{}</table>'
_ROW = '<tr><th style="text-align: left">{}</th><td style="text-align: left">{}</td></tr>'


def summary_html(title: str, facts: dict[str, Any]) -> str:
    """A small table of facts, in which all text stays text."""
    rows = [_ROW.format(_text(name), _text(fact)) for name, fact in facts.items()]
    return _TABLE.format(_text(title), "".join(rows))


def _text(value: Any) -> str:
    """Jupyter reads what stands between two dollar signs as mathematics, unless each has a tag of its own."""
    return escape(str(value)).replace("$", "<span>$</span>")
