"""Cells as numbers, with a decimal point or a decimal comma."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tidy_lab.framework.arrays import Bools, Floats
from tidy_lab.panels.reading.table import Table, is_numeric, is_text, label

_MISSING_WORDS = ["", "na", "n/a", "#n/a", "nan", "null", "none", "<na>"]
MISSING = sorted({case(word) for word in _MISSING_WORDS for case in (str.lower, str.upper, str.title)} | {"NaN"})
NUMBER_LIKE = r"[-+−]?[.,]?\d[\d.,' \xa0\u202f]*(?:[eE][-+]?\d+)?"

Refuse = Callable[[Bools, str], None]


def read_numbers(table: Table, places: Sequence[int], advice: str = "") -> Floats:
    """One row of finite numbers for each of the columns; NaN where a cell is empty or says so."""
    columns = [table.columns[place] for place in places]
    texts = {index: as_text(column) for index, column in enumerate(columns) if not is_numeric(column)}

    def refuse(wrong: Bools, cause: str) -> None:
        if wrong.any():
            by_column = wrong.reshape(len(texts), -1)
            first = by_column.any(axis=1).argmax()
            table.refuse(by_column[first], places[list(texts)[first]], cause)

    chunks = [chunk for text in texts.values() for chunk in getattr(text, "chunks", [text])]
    parsed = _parse(pa.chunked_array(chunks), table, refuse, advice) if texts else np.empty(0)
    numbers = parsed.reshape(len(texts), len(table.rows))
    if len(texts) < len(columns):
        from_text = iter(numbers)
        numbers = np.array([_to_floats(column) if is_numeric(column) else next(from_text) for column in columns])
    for infinite, place in zip(np.isinf(numbers), places):
        table.refuse(infinite, place, "is infinite. Correct it, or leave the cell empty.")
    return numbers


def read_measurements(table: Table, places: Sequence[int], advice: str = "") -> Floats:
    """Reports or truths: as `read_numbers`, and NaN for the user's codes for no reading."""
    numbers, codes = read_numbers(table, places, advice), table.options.missing
    return np.where(np.isin(numbers, codes), np.nan, numbers) if codes else numbers


def as_text(column: pa.Array) -> pa.Array:
    if is_text(column):
        return column if column.type == pa.string() else column.cast(pa.string())
    return pa.array([label(cell) for cell in column.to_pylist()], pa.string())


def _parse(cells: pa.Array, table: Table, refuse: Refuse, advice: str) -> Floats:
    if table.options.decimal != "," and not table.expects_decimal_comma:
        with suppress(pa.ArrowInvalid):
            # Arrow is slow to fail on many cells, so it tries a few first.
            cells[:1000].cast(pa.float64())
            return _to_floats(cells)
    cells = pc.utf8_trim_whitespace(cells)
    cells = pc.if_else(pc.is_in(cells, pa.array(MISSING, cells.type)), None, cells)
    mark = table.options.decimal or _decimal_mark(cells, table.expects_decimal_comma, refuse)
    other = "," if mark == "." else "."
    if not _contains(cells, other).any():
        with suppress(pa.ArrowInvalid):
            return _to_floats(cells if mark == "." else pc.replace_substring(cells, ",", "."))
    cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
    whole = rf"(\d+|[1-9]\d{{0,2}}([{other} ']\d{{3}})+)"
    number = rf"(?i)^[-+]?(({whole}([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?|inf|infinity|nan)$"
    wrong = ~_matches(cells, number) & np.asarray(cells.is_valid())
    refuse(wrong, f"is not a number{' with a decimal comma' * (mark == ',')}. Correct it, or leave it empty.{advice}")
    return _to_floats(pc.replace_substring(pc.replace_substring_regex(cells, f"[{other} ']", ""), ",", "."))


def _decimal_mark(cells: pa.Array, expects_comma: bool, refuse: Refuse) -> str:
    """The mark that the cells prove. Alone, 1,234 and 1.234 prove nothing, and must suit the rest of the file."""
    settle = "Say which is the decimal mark with decimal='.' or decimal=','."
    points, commas = _contains(cells, "."), _contains(cells, ",")
    if points.any() and commas.any():
        numeric = _matches(cells, r"^[^\pL]*\d[^\pL]*([eE][-+]?\d+)?$")
        points, commas = points & numeric, commas & numeric
    if (both := points & commas).any():
        text = cells[int(both.argmax())].as_py()
        return max(".,", key=text.rfind)
    if points.any() and commas.any():
        rare = min(points, commas, key=np.count_nonzero)
        refuse(rare, f"is among numbers written with both points and commas. Use one of them throughout. {settle}")
    mark, marked = (",", commas) if commas.any() else (".", points)
    if (mark == ",") != expects_comma and _matches(cells.filter(marked), r"^[-+−]?[1-9]\d{0,2}([.,]\d{3})+$").all():
        refuse(marked, f"could have a decimal mark or a thousands separator. {settle}")
    return mark


def _to_floats(cells: pa.Array) -> Floats:
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _contains(cells: pa.Array, text: str) -> Bools:
    return np.asarray(pc.match_substring(cells, text).fill_null(False))


def _matches(cells: pa.Array, pattern: str) -> Bools:
    return np.asarray(pc.match_substring_regex(cells, pattern).fill_null(False))
