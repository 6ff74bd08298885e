"""Checks of what a caller passes to a monitor, made before anything changes."""

import math
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import pandas as pd

from tidy_lab.framework.sampling import BUDGET_SLACK
from tidy_lab.monitor.labels import Question, is_missing, round_of
from tidy_lab.monitor.state import State


def check_kind(question: Question, state: State) -> None:
    state.roster.check_rounds(state.round, question.round)
    if state.round is not None and state.has_items != (question.item is not None):
        remedy = "has items, so pass item=..." if state.has_items else "has no items, so leave out `item`."
        raise ValueError(f"This monitor {remedy}")


def check_order(question: Question, state: State) -> None:
    if state.round is not None and question.round < state.round:
        raise ValueError(
            f"Round {question} comes before round {round_of(state.round, state.zone)}, which was asked. "
            "Ask rounds in order; if that one was a mistake, take it back with cancel."
        )


def check_affordable(budget: float, state: State) -> None:
    cheapest = min((state.roster.rows[name].get("query_cost") or 1 for name in state.roster.staying), default=0)
    if cheapest > budget * BUDGET_SLACK:
        raise ValueError(f"A budget of {budget:g} buys nothing: the cheapest source costs {cheapest:g}.")


def checked_reports(question: Question, reports: Any, asked: list[str], state: State) -> dict[str, float | None]:
    """A value for each source that was asked: None if it was silent."""
    if not isinstance(reports, Mapping | pd.Series):
        raise TypeError(f"reports must be a dict of source and value, not a {type(reports).__name__}.")
    values: dict[str, float | None] = dict.fromkeys(asked)
    unheard = set(asked)
    where = f"in round {question}"
    for source, value in reports.items():
        if (name := str(source)) not in unheard:
            fault = (
                "has two values" if name in asked else "was not asked" if name in state.roster.rows else "is unknown"
            )
            raise ValueError(f"Source {source!r} {fault} {where}. Asked were: {asked}.")
        unheard.remove(name)
        if not is_missing(value):
            values[name] = as_number(value, f"The report of source {source!r} {where}")
    return values


def as_number(value: Any, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real | Decimal) or not math.isfinite(value):
        raise ValueError(f"{what} must be a finite number, not {value!r}.")
    return float(value)
