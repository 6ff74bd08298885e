"""Turns what a caller passes to a monitor into plain values that a log can hold."""

import math
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

Round: TypeAlias = int | float | pd.Timestamp


def as_round(round: Any) -> Round:
    """A number, or a date as a Timestamp. Text must be an ISO date, since other spellings are ambiguous."""
    if isinstance(round, Real) and not isinstance(round, bool) and math.isfinite(round):
        return plain(round)
    if isinstance(round, date | np.datetime64) and not pd.isna(round):
        return pd.Timestamp(round)
    try:
        datetime.fromisoformat(round)
        return pd.Timestamp(round)
    except (TypeError, ValueError):
        raise ValueError(f"A round must be a number, a date, or text such as '2024-03-31', not {round!r}.") from None


def check_comparable(rounds: Sequence[Round]) -> None:
    for round in rounds[1:]:
        if _kind(round) != _kind(rounds[0]):
            raise ValueError(
                f"{round} is {_kind(round)}, but {rounds[0]} is {_kind(rounds[0])}. "
                "Keep to one kind of round, also in the column 'left'."
            )


def _kind(round: Round) -> str:
    if not isinstance(round, pd.Timestamp):
        return "a number"
    return "a date with a time zone" if round.tz else "a date without a time zone"


def as_number(value: Any, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real | Decimal) or not math.isfinite(value):
        raise ValueError(f"{what} must be a finite number, not {value!r}.")
    return float(value)


def plain(value: Any) -> Any:
    """None for anything missing, a Python number or truth value for NumPy's, and text for all else."""
    if is_missing(value):
        return None
    if isinstance(value, np.number | np.bool_):
        return value.item()
    return value if isinstance(value, int | float) else str(value)


def is_missing(value: Any) -> bool:
    return pd.isna(value) is True
