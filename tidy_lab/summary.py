"""How an object shows itself in a notebook."""

from html import escape
from typing import Any

_LEFT = 'style="text-align: left"'


def summary_html(title: str, facts: dict[str, Any]) -> str:
    """A small table of facts, in which all text stays text."""
    rows = "".join(
        f"<tr><th {_LEFT}>{escape(name)}</th><td {_LEFT}>{escape(str(facts[name]))}</td></tr>" for name in facts
    )
    return f'<table class="tex2jax_ignore mathjax_ignore"><tr><th colspan=2 {_LEFT}>{escape(title)}</th></tr>{rows}</table>'
