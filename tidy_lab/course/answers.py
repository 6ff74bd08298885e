"""When an answer counts as the expected one, and how its form is put into words."""

from collections.abc import Mapping, Set
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd


def plain(value: Any) -> Any:
    """The value with a float for any kind of number, and a list for any kind of sequence."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Real | Decimal):
        return float(value)
    if isinstance(value, tuple | range | pd.Series | pd.Index):
        return list(value)
    return value


def agree(given: Any, expected: Any, tolerance: float) -> bool:
    """Equal, up to the tolerance for numbers, letter case for texts, and the type of container."""
    if isinstance(expected, Mapping):
        same_keys = isinstance(given, Mapping | pd.Series) and set(given.keys()) == set(expected)
        return same_keys and all(agree(given[key], value, tolerance) for key, value in expected.items())
    given, expected = plain(given), plain(expected)
    match given, expected:
        case float(), float():
            return bool(np.isclose(given, expected, rtol=0, atol=tolerance, equal_nan=True))
        case str(), str():
            return given.strip().casefold() == expected.casefold()
        case list(), list() if len(given) == len(expected):
            return all(agree(item, member, tolerance) for item, member in zip(given, expected))
        case list() | Set(), Set() if len(given) == len(expected):
            return all(any(agree(item, member, tolerance) for item in given) for member in expected)
        case Exception(), Exception():
            return type(given) is type(expected)
    return type(given) is type(expected) and bool(given == expected)


def form(value: Any, like: Any = None) -> str:
    """What kind of thing the value is, as in "a list of 3 numbers". A list may stand for a set or dict `like` it."""
    if isinstance(value, Mapping) or (isinstance(value, pd.Series) and isinstance(like, Mapping)):
        return "a dict"
    value = plain(value)
    if isinstance(value, Set) or (isinstance(value, list) and isinstance(like, Set)):
        return f"a set of {_noun(*value or like or [])}s"
    if isinstance(value, list):
        return f"a list of {len(value)} {_noun(*value)}{'' if len(value) == 1 else 's'}"
    return f"a single {_noun(value)}"


def _noun(*values: Any) -> str:
    kinds = {type(plain(value)) for value in values}
    if len(kinds) != 1:
        return "value"
    kind = kinds.pop()
    return {float: "number", str: "text", type(None): "None"}.get(kind, kind.__name__)
