"""Cells as features. A column of numbers with a slip in it must not pass for a category."""

import re
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa

from tidy_lab.panels.reading.numbers import MISSING, NUMBER_LIKE, read_numbers
from tidy_lab.panels.reading.table import Table, is_numeric

_NUMBER = re.compile(NUMBER_LIKE)
_DATE_OR_VERSION = re.compile(r"\d+\.\d\d?\.\d+|\d+(\.\d+){3}")
_WITH_UNIT = re.compile(rf"(?:[$€£] ?{NUMBER_LIKE}|{NUMBER_LIKE}(?:( [^\W\d]|[a-zµ°%€$£])\S{{0,4}}))")


def read_feature(table: Table, place: int) -> Any:
    """Numbers, truth values or a category, whichever the column holds."""
    column = table.columns[place]
    if table.folded[place] in table.options.categories or pa.types.is_dictionary(column.type):
        return table.labels(place)
    if not is_numeric(column):
        labels = table.labels(place)
        counts = dict(zip(labels.categories.tolist(), np.bincount(labels.codes + 1)[1:]))
        counts = {text: count for text, count in counts.items() if text not in MISSING}
        if counts and {text.lower() for text in counts} <= {"true", "false"}:
            return pd.Series([{"true": True, "false": False}.get(str(text).lower()) for text in labels])
        if len(labels.categories) and not _holds_numbers(counts):
            return read_category(table, place)
    advice = f" If the column is a category, pass categories=[{table.header[place]!r}] or give it that dtype."
    numbers = read_numbers(table, [place], advice)[0]
    is_whole = not pa.types.is_floating(column.type) and ((numbers % 1 == 0) & (abs(numbers) < 2**63)).all()
    return numbers.astype(np.int64) if is_whole else numbers


def read_category(table: Table, place: int) -> pd.Index:
    labels = table.labels(place)
    spellings: dict[str, str] = {}
    for text in labels.categories.tolist() if table.folded[place] not in table.options.categories else ():
        if (first := spellings.setdefault(normalize("NFKC", text).casefold().rstrip("."), text)) != text:
            cause = f"is almost {first!r}. Spell them alike, or keep both with categories=[{table.header[place]!r}]."
            table.refuse(labels == text, place, cause)
    return labels.categories.take(labels.codes, fill_value=np.nan)


def _holds_numbers(counts: dict[str, int]) -> bool:
    """Whether half of the cells or more are numbers, bare or all with the same unit. Postcodes are not."""
    are_codes = len(set(map(len, counts))) == 1 and any(re.fullmatch(r"0\d+", text) for text in counts)
    if are_codes or not counts:
        return False
    numbers = [text for text in counts if _NUMBER.fullmatch(text) and not _DATE_OR_VERSION.fullmatch(text)]
    with_unit = [text for text in counts if _WITH_UNIT.fullmatch(text)]
    if numbers or len({_NUMBER.sub("", text) for text in with_unit}) == 1:
        numbers += with_unit
    return 2 * sum(counts[text] for text in numbers) >= sum(counts.values())
