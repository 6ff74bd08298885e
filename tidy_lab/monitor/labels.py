"""Turns what a caller passes to a monitor into plain values that a log can hold."""

import math
from collections.abc import Sequence
from datetime import date, datetime
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

Label = Any  # a round in the log: a number, or ISO text, in UTC if it has a time zone. Labels sort as rounds do.
Entry = dict[str, Any]  # a row of the log: its `call`, and that call's arguments and outcome


class Question(NamedTuple):
    round: Label
    item: str | None

    @classmethod
    def of(cls, round: Any, item: Any) -> "Question":
        return cls(label_of(round), None if item is None else str(item))

    def entry(self, call: str, **details: Any) -> Entry:
        return {"call": call, "round": self.round, "item": self.item} | details

    def __str__(self) -> str:
        return f"{round_of(self.round)}" + ("" if self.item is None else f" (item {self.item!r})")


def label_of(round: Any) -> Label:
    """Text must be an ISO date, since other spellings are ambiguous."""
    is_number = isinstance(round, Real) and not isinstance(round, bool)
    if is_number and math.isfinite(round):
        return int(round) if round % 1 == 0 else float(round)
    if is_missing(round) or not isinstance(round, date | np.datetime64):
        try:
            datetime.fromisoformat(round)
        except (TypeError, ValueError):
            raise ValueError(
                f"A round must be a number, a date, or text such as '2024-03-31', not {round!r}."
            ) from None
    time = pd.Timestamp(round)
    return (time.tz_convert("UTC") if time.tz else time).isoformat()


def zone_of(round: Any) -> str | None:
    """The name of a round's time zone or, where that has none, its offset."""
    if isinstance(round, Real) or not (time := pd.Timestamp(round)).tz:
        return None
    return getattr(time.tz, "key", None) or getattr(time.tz, "zone", None) or time.isoformat()[-len("+00:00") :]


def round_of(label: Label, zone: str | None = None) -> Any:
    if not isinstance(label, str):
        return label
    return pd.Timestamp(label).tz_convert(zone) if zone else pd.Timestamp(label)


def check_comparable(labels: Sequence[Label]) -> None:
    for label in labels[1:]:
        if _kind(label) != _kind(labels[0]):
            raise ValueError(
                f"{round_of(label)} is {_kind(label)}, but {round_of(labels[0])} is {_kind(labels[0])}. "
                "Keep to one kind of round, also in the column 'left'."
            )


def _kind(label: Label) -> str:
    if not isinstance(label, str):
        return "a number"
    return "a date with a time zone" if label.endswith("+00:00") else "a date without a time zone"


def plain(value: Any) -> Any:
    """None for anything missing, a Python number or truth value for NumPy's, and text for all else."""
    if is_missing(value):
        return None
    if isinstance(value, np.number | np.bool_):
        return value.item()
    return value if isinstance(value, int | float) else str(value)


def is_missing(value: Any) -> bool:
    return pd.isna(value) is True
