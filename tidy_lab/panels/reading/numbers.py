"""Cells as numbers, with a decimal point or a decimal comma."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tidy_lab.framework.arrays import Bools, Floats
from tidy_lab.panels.reading.table import Table, as_text

MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "nat"]
NUMBER_LIKE = "[-+−]?[.,]?\\d[\\d.,' \xa0\u202f]*(?:[eE][-+]?\\d+)?"
YES = ["yes", "true", "y"]
NO = ["no", "false", "n"]
TRIAL_CELLS = 20  # Arrow is slow to fail on many cells, so a few are tried first.

Refuse = Callable[[Any, str], None]


def read_numbers(table: Table, names: Sequence[str], advice: str = "", measured: bool = False) -> Floats:
    """A row of finite numbers or NaN for each column. What is `measured` may be yes, no or listed in `missing`."""
    texts = [name for name in names if not is_numeric(table.cells[name])]
    codes = (table.options.missing or []) if measured else []

    def refuse(wrong: Bools, cause: str) -> None:
        for name, rows in zip(texts, wrong.reshape(len(texts), -1)) if wrong.any() else ():
            table.refuse(rows, name, cause)

    cells = pa.chunked_array([chunk for name in texts for chunk in as_text(table.cells[name]).chunks], pa.string())
    answers = np.zeros(len(cells), dtype=bool)
    plain = table.options.decimal != "," and not table.expects_decimal_comma
    floats = try_cast(_without(cells, ["", "NA", "NAN"]), pa.float64()) if plain else None
    if floats is None:
        cells = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
        cells = _without(cells, MISSING + [code.strip().lower() for code in codes if isinstance(code, str)])
        if measured and (answers := np.asarray(pc.is_in(cells, pa.array(YES + NO)))).any():
            cells = pc.if_else(answers, pc.if_else(pc.is_in(cells, pa.array(YES)), "1", "0"), cells)
        floats = _parse(cells, table, refuse, advice)
    numbers = np.asarray(floats).reshape(len(texts), len(table.rows))
    if len(texts) < len(names):
        parsed = dict(zip(texts, numbers))
        numbers = np.array([parsed[name] if name in parsed else _floats(table.cells[name]) for name in names])
    if codes:
        numbers = np.where(np.isin(numbers, pd.to_numeric(codes, errors="coerce")), np.nan, numbers)
    if answers.any() and ((numbers < 0) | (numbers > 1)).any():
        refuse(answers, f"is not a number, and the other cells are not all from 0 to 1.{advice}")
    for infinite, name in zip(np.isinf(numbers), names):
        table.refuse(infinite, name, 'is infinite. Correct it, or pass missing=["inf", "-inf"].')
    return numbers


def is_numeric(cells: pa.Array) -> bool:
    return pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type)


def try_cast(cells: pa.Array, to: pa.DataType) -> pa.Array | None:
    try:
        cells[:TRIAL_CELLS].cast(to)
        return cells.cast(to)
    except pa.ArrowInvalid:
        return None


def matches(cells: pa.Array, pattern: str) -> Bools:
    return np.asarray(pc.match_substring_regex(cells, pattern).fill_null(False))


def _parse(cells: pa.Array, table: Table, refuse: Refuse, advice: str) -> pa.Array:
    points, commas = (np.asarray(pc.match_substring(cells, mark).fill_null(False)) for mark in ".,")
    mark = table.options.decimal or _decimal_mark(cells, points, commas, table.expects_decimal_comma, refuse)
    other, has_other = (",", commas) if mark == "." else (".", points)
    if not has_other.any() and (floats := try_cast(pc.replace_substring(cells, ",", "."), pa.float64())):
        return floats
    cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
    whole = rf"(\d+|[1-9]\d{{0,2}}([{other} ']\d{{3}})+)"
    number = rf"^[-+]?(({whole}([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?|inf|infinity|nan)$"
    wrong = ~matches(cells, number) & np.asarray(cells.is_valid())
    refuse(wrong, f"is not a number{' with a decimal comma' * (mark == ',')}. Correct it, or leave it empty.{advice}")
    return pc.replace_substring(pc.replace_substring_regex(cells, f"[{other} ']", ""), ",", ".").cast(pa.float64())


def _decimal_mark(cells: pa.Array, points: Bools, commas: Bools, expects_comma: bool, refuse: Refuse) -> str:
    """The mark that the cells prove. Alone, 1,234 and 1.234 prove nothing, and must suit the rest of the file."""
    settle = "Say which is the decimal mark with decimal='.' or decimal=','."
    if points.any() and commas.any():
        numeric = matches(cells, f"^{NUMBER_LIKE}$")
        points, commas = points & numeric, commas & numeric
    if (both := points & commas).any():
        return max(".,", key=cells[int(both.argmax())].as_py().rfind)
    if points.any() and commas.any():
        refuse(min(points, commas, key=np.count_nonzero), f"is among numbers with both points and commas. {settle}")
    mark, marked = (",", commas) if commas.any() else (".", points)
    if (mark == ",") != expects_comma and matches(cells.filter(marked), r"^[-+−]?[1-9]\d{0,2}([.,]\d{3})+$").all():
        refuse(marked, f"could have a decimal mark or a thousands separator. {settle}")
    return mark


def _without(cells: pa.Array, words: list[str]) -> pa.Array:
    listed = pc.is_in(cells, pa.array(words))
    return pc.if_else(listed, None, cells) if pc.any(listed).as_py() else cells


def _floats(cells: pa.Array) -> Floats:
    return np.asarray(cells.cast(pa.float64(), safe=False))
