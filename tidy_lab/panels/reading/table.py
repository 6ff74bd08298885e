"""A table as the user gave it: raw cells that remember their place, so that every error can point at one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from copy import copy
from difflib import get_close_matches
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tidy_lab.framework.arrays import Bools, Ints
from tidy_lab.panels.reading.options import ROLES, ROUND_WORDS, Options, fold


class Table:
    """Raw columns, in Arrow arrays. Those with a role go by its name; the `others` go by their place."""

    def __init__(
        self, name: str, kind: str, header: Sequence[Any], columns: Sequence[pa.Array], rows: Ints, options: Options
    ):
        self.name, self.rows, self.options, self.columns = name, rows, options, list(columns)
        self.header = [re.sub(r"^Unnamed: \d+$", "", label(cell)) for cell in header]
        self.folded = [fold(cell) for cell in self.header]
        self.settled = {} if options.dayfirst is None else {"dayfirst": options.dayfirst}
        self.expects_decimal_comma = False
        self.others = [place for place, name in enumerate(self.folded) if name not in options.ignore]
        self.places: dict[str, int] = {}
        self._assign_roles(ROLES[kind])
        self._drop_empty_rows(ROLES[kind][0])
        self._drop_unnamed_columns()

    def __contains__(self, role: str) -> bool:
        return role in self.places

    def require(self, role: str) -> int:
        """The place of a column that must be there."""
        if role not in self:
            found = ", ".join(map(repr, self.header[:12])) + (", ..." if len(self.header) > 12 else "")
            self.fail(
                f"there is no column {role!r} among {found}. Give a column or the index that name, or say which "
                f"column it is with columns={{{role!r}: 'its name'}}."
            )
        return self.places[role]

    def fail(self, cause: str, position: int | None = None, place: int | None = None) -> NoReturn:
        row = "" if position is None else f", row {self.rows[position]}"
        column = "" if place is None else f", column {self.header[place] or place + 1!r}"
        raise ValueError(f"{self.name}{row}{column}: {cause}")

    def refuse(self, wrong: Bools, place: int, cause: str) -> None:
        """Fail at the first wrong cell of a column, if there is one. The cause continues the cell's text."""
        if wrong.any():
            position = int(wrong.argmax())
            text = label(self.columns[place][position].as_py())
            self.fail(f"{repr(text[:60]) if text else 'the empty cell'} {cause}", position, place)

    def refuse_repeated_names(self, names: Sequence[str]) -> None:
        for name, count in Counter(names).items():
            if count > 1:
                self.fail(f"{count} columns are called {name!r}. Give each its own name.")

    def with_cells(self, place: int, cells: pa.Array, positions: Ints) -> "Table":
        """A stand-in with only some cells of one column, which still points at their rows."""
        part = copy(self)
        part.columns, part.rows = [cells] * (place + 1), self.rows[positions]
        return part

    def labels(self, place: int) -> pd.Categorical:
        """A column as text, as typed but for the spaces around it. An empty cell is missing."""
        codes, cells = distinct(self.columns[place])
        merged, names = pd.factorize(np.array([label(cell) or None for cell in cells.to_pylist()], dtype=object))
        return pd.Categorical.from_codes(
            np.append(merged, -1).astype(np.int32)[codes], pd.Index(names, dtype=str), validate=False
        )

    def ids(self, place: int, needed: Bools | bool = True) -> pd.Categorical:
        ids = self.labels(place)
        self.refuse(ids.isna() & needed, place, "must name the source of this row. Fill it in, or delete the row.")
        if broken := [name for name in ids.categories.tolist() if "\n" in name]:
            self.refuse(ids.isin(broken), place, "has a line break. Remove it, or look for a stray quotation mark.")
        return ids

    def _assign_roles(self, roles: Sequence[str]) -> None:
        for role in roles:
            for name in self.options.names_for(role):
                if role not in self:
                    self._claim(role, [place for place in self.others if self.folded[place] == name])
        if "round" in roles and "round" not in self:
            self._claim("round", [place for place in self.others if self.folded[place] in ROUND_WORDS])
        # pandas and R save their index as a first column with no name. Whole numbers there may only count rows.
        has_index = roles[0] not in self and self.header[:1] == [""] and 0 in self.others
        if has_index and not all(label(cell).isdigit() for cell in self.columns[0][:100].drop_null().to_pylist()):
            self._claim(roles[0], [0])
        for role in {"known_from", "query_cost"}.intersection(roles).difference(self.places):
            for near in get_close_matches(fold(role), [self.folded[place] for place in self.others], 1, 0.85):
                cause = f"this looks like a misspelling of {role!r}. Rename the column, or list it in ignore=[...]."
                self.fail(cause, place=self.folded.index(near))

    def _claim(self, role: str, places: list[int]) -> None:
        if len(places) > 1:
            self.fail(
                f"the columns {' and '.join(repr(self.header[place]) for place in places)} could each be {role!r}. "
                "Join them into one, remove the spare one, or list it in ignore=[...]."
            )
        if places:
            self.places[role] = places[0]
            self.others.remove(places[0])

    def _drop_empty_rows(self, key: str) -> None:
        if not len(self.rows):
            self.fail("the table is empty. It needs a header and at least one row below it.")
        place = self.require(key)
        if not (empty := is_blank(self.columns[place])).any():
            return
        positions, wrong = np.flatnonzero(empty), np.zeros(len(empty), dtype=bool)
        for other in [*self.places.values(), *self.others]:
            wrong[positions] |= ~is_blank(self.columns[other].take(positions))
        self.refuse(wrong, place, f"must name the {key} of this row. Fill it in, or delete the row.")
        if empty.all():
            self.fail("the table is empty. It needs at least one row below its header.")
        kept = pa.array(~empty)
        self.columns, self.rows = [column.filter(kept) for column in self.columns], self.rows[~empty]

    def _drop_unnamed_columns(self) -> None:
        for place in [place for place in self.others if not self.header[place]]:
            if place > 0:
                cause = "is in a column with no name. Name or delete the column, or look for a stray separator."
                self.refuse(~is_blank(self.columns[place]), place, cause)
            self.others.remove(place)


def label(cell: Any) -> str:
    """A cell as text. Spellings that look the same become the same, and 7.0 is the 7 that was typed."""
    if isinstance(cell, float):
        cell = None if np.isnan(cell) else int(cell) if cell.is_integer() else cell
    return "" if cell is None else unicodedata.normalize("NFC", str(cell)).replace("\xa0", " ").strip().strip("\0")


def is_text(column: pa.Array) -> bool:
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def is_numeric(column: pa.Array) -> bool:
    return pa.types.is_integer(column.type) or pa.types.is_floating(column.type) or pa.types.is_decimal(column.type)


def is_blank(column: pa.Array) -> Bools:
    if is_text(column):
        return np.asarray(pc.or_(pc.utf8_is_space(column), pc.equal(column, "")).fill_null(True))
    return np.asarray(column.is_null(nan_is_null=True))


def distinct(column: pa.Array) -> tuple[Ints, pa.Array]:
    """Each cell's code (-1 if empty) and the distinct cells, so that each is parsed only once."""
    encoded = column.dictionary_encode()
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.combine_chunks()
    return np.asarray(encoded.indices.cast(pa.int32()).fill_null(-1)), encoded.dictionary
