"""Checks of parameters, with errors that name the parameter and what is allowed."""

import math
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any


def check_number(name: str, value: Any, low: float = 0, high: float = math.inf) -> None:
    if not (_is_number(value) and low <= value <= high):
        allowed = f"from {low:g} to {high:g}" if high < math.inf else f"of at least {low:g}"
        raise ValueError(f"{name} must be a number {allowed}, not {value!r}.")


def check_positive(name: str, value: Any) -> None:
    if not (_is_number(value) and value > 0):
        raise ValueError(f"{name} must be a number above 0, not {value!r}.")


def check_count(name: str, value: Any, low: int = 1) -> None:
    if not (isinstance(value, Integral) and _is_number(value) and int(value) >= low):
        raise ValueError(f"{name} must be a whole number of at least {low}, not {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_names(owner: str, given: Iterable[str], allowed: Collection[str], error: type[Exception] = TypeError) -> None:
    """Refuse a misspelt parameter, and suggest the nearest real one."""
    for name in given:
        if name not in allowed:
            hint = "".join(f" Did you mean {near!r}?" for near in get_close_matches(str(name), allowed, n=1))
            raise error(f"{owner} has no parameter {name!r}.{hint} Allowed: {', '.join(allowed) or 'none'}.")


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
