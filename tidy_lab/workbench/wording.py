"""Numbers and names as they stand in a sentence."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

MOST_NAMED = 40  # in an answer, where the names are the point


def number(value: float) -> str:
    """Three significant digits, without an exponent unless it is tiny."""
    if abs(value) < 1e-5:
        return f"{value:.3g}"
    return np.format_float_positional(value, precision=3, unique=False, fractional=False, trim="-")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Iterable[Any], most: int = 12) -> str:
    """As in "a, b and c", or "a, b and 40 more"."""
    names = list(map(str, names))
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def round_name(round: Any) -> str:
    return str(round).removesuffix(" 00:00:00") if isinstance(round, pd.Timestamp) else str(round)
