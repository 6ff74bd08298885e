"""Parameters as users type or pass them, with errors that name the parameter and what is allowed."""

import ast
import math
import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

_WORDS = {"true": True, "false": False, "none": None, "inf": math.inf, "-inf": -math.inf, "nan": math.nan}


def check_number(name: str, value: Any, low: float = 0, high: float = math.inf) -> None:
    if not (_is_number(value) and low <= value <= high):
        allowed = f"from {low:g} to {high:g}" if high < math.inf else f"of at least {low:g}"
        raise ValueError(f"{name} must be a number {allowed}, not {value!r}.")


def check_positive(name: str, value: Any) -> None:
    if not (_is_number(value) and value > 0):
        raise ValueError(f"{name} must be a number above 0, not {value!r}.")


def check_budget(budget: Any) -> None:
    if not (isinstance(budget, Real) and budget == math.inf):
        check_positive("budget", budget)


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


def as_seeds(seeds: Any) -> list[int]:
    """The seeds that are listed, or for a count n the seeds 0 to n - 1."""
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        check_count("seeds", seeds)
        return list(range(int(seeds)))
    listed = list(seeds)
    if not listed:
        raise ValueError("seeds needs at least one value.")
    for seed in listed:
        check_count("seed", seed, low=0)
    return [int(seed) for seed in listed]


def parse_value(text: str, default: Any = None, name: str = "This") -> Any:
    """A value as a person types it. The parameter's default tells whether `007` is a text and `5` a list of one."""
    bare = text.strip()
    value = literal(bare, otherwise=_WORDS.get(bare.lower(), text))
    if isinstance(default, str) and not isinstance(value, list | dict) and bare != "None":
        return text
    ends = bare[:1] + bare[-1:]
    if ends == "[]" or (ends == "()" and isinstance(value, tuple)):
        return [parse_value(item) for item in split_values(bare[1:-1])]
    if isinstance(value, tuple) and isinstance(default, int | float):
        raise ValueError(f"{name} is a number, not {text!r}. Write a decimal with a point, or a list in [brackets].")
    if isinstance(value, tuple) or (isinstance(default, list | tuple) and value is not None):
        example = next(iter(default or []), None)
        return [parse_value(item, example, name) for item in split_values(bare)]
    return value if isinstance(value, bool | int | float | str | dict | None) else text


def split_values(text: str) -> list[str]:
    """Split at the commas that are outside brackets and quotes."""
    values = [""]
    depth = 0
    for token in re.findall(r"""(?<!\w)'[^']*'|"[^"]*"|.""", text, re.DOTALL):
        depth += (token in ("[", "(", "{")) - (token in ("]", ")", "}"))
        if token == "," and depth == 0:
            values.append("")
        else:
            values[-1] += token
    return [value.strip() for value in values if value.strip()]


def literal(code: Any, otherwise: Any) -> Any:
    """The value of a Python literal, given as text or as a syntax tree."""
    try:
        return ast.literal_eval(code)
    except (ValueError, SyntaxError, TypeError):
        return otherwise


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
