"""A table as the user gave it: raw cells that remember their place, so that every error can point at one."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tidy_lab.panels.reading.options import ROLES, Options, fold, stated_zone
from tidy_lab.panels.reading.sheet import Sheet, as_typed

MOST_UNIT_ROWS = 3
MOST_SHOWN = 20  # Names in a message.
LIKE_DATA = r"(?i)[-+−.,]?\d[-+\d.,:/ e]*$|.*\d{4}|.*\d:\d|.*[- ]\d\d$|(yes|no|true|false)$"  # And like no unit.
FILE = "file's name"
REPEATED = " (again)"


class Table:
    """Raw columns by name. `roles` has the names of those with a role, and `others` of the rest."""

    def __init__(self, sheet: Sheet, options: Options):
        self.options = options
        self.files = [sheet.name]
        self.rows = sheet.rows
        self.file_of = np.zeros(len(self.rows), dtype=np.int32)
        self.expects_decimal_comma = sheet.expects_decimal_comma
        self.units: dict[str, str] = {}
        self.roles: dict[str, list[str]] = {}
        self.cells: dict[str, pa.Array] = {}
        if not len(self.rows):
            self.fail("the table is empty. It needs a header and at least one row below it.")
        self.unnamed = self._name_columns(sheet)
        self.header = list(self.cells)
        self.others = [name for name in self.cells if fold(name) not in options.ignore and name not in self.unnamed]

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def require(self, role: str) -> list[str]:
        if role not in self:
            found = ", ".join(map(repr, self.header[:MOST_SHOWN]))
            self.fail(f"there is no column {role!r} among {found}. Name it with columns={{{role!r}: 'its name'}}.")
        return self.roles[role]

    def fail(self, cause: str, position: int | None = None, name: str | None = None) -> NoReturn:
        file = self.files[0 if position is None else self.file_of[position]]
        row = "" if position is None else f", row {self.rows[position]}"
        column = "" if name is None else f", column {name!r}"
        raise ValueError(f"{file}{row}{column}: {cause}")

    def refuse(self, wrong: Any, names: str | Sequence[str], cause: str) -> None:
        """Fail at the first wrong row, if there is one. The cause continues the text of its cells."""
        if wrong.any():
            position = int(wrong.argmax())
            names = [names] if isinstance(names, str) else names
            text = _clean(" ".join(as_typed(self.cells[name][position].as_py()) for name in names))
            self.fail(f"{repr(text[:60]) if text else 'the empty cell'} {cause}", position, names[0])

    def labels(self, *names: str) -> pd.Categorical:
        """Columns as text, as typed but for the spaces around it, joined by slashes. An empty cell is missing."""
        if len(names) > 1:
            first, *rest = (pd.Series(self.labels(name)).astype("string") for name in names)
            return pd.Categorical(first.str.cat(rest, sep="/").astype(object))
        codes, texts = distinct_texts(self.cells[names[0]])
        merged, found = pd.factorize(np.array([_clean(text) or None for text in texts.to_pylist()], dtype=object))
        return pd.Categorical.from_codes(merged.astype(np.int32)[codes], pd.Index(found, dtype=str), validate=False)

    def ids(self, role: str, needed: Any = True) -> pd.Categorical:
        ids = self.labels(*self.require(role))
        self.refuse(ids.isna() & needed, self.roles[role], f"must name the {role} of this row. Fill it in.")
        if broken := [name for name in ids.categories.tolist() if "\n" in name]:
            self.refuse(ids.isin(broken), self.roles[role], "has a line break. Look for a stray quotation mark.")
        return ids

    def has_numbers(self, name: str) -> bool:
        return bool(pd.to_numeric(self.labels(name).categories.str.replace(",", "."), errors="coerce").notna().any())

    def named(self, wanted: Collection[Any], among: Collection[str]) -> list[str]:
        """The columns that have the wanted names, in the wanted order."""
        spellings: dict[str, list[str]] = {}
        for name in among if wanted else ():
            spellings.setdefault(fold(name.replace(REPEATED, "")), []).append(name)
        return [name for word in dict.fromkeys(map(fold, wanted)) for name in spellings.get(word, [])]

    def extend(self, tables: Sequence["Table"]) -> None:
        """Add the rows of further files, whose columns may be others or in another order."""
        parts = []
        for table in [self, *tables]:
            renamed: dict[str, str] = {}
            for role in self.roles.keys() | table.roles.keys():
                if role in ("round", "item", "source", "value") or (role in self and role in table):
                    ours = self.require(role)
                    theirs = table.require(role)
                    if len(ours) != len(theirs) or stated_zone(ours) != stated_zone(theirs):
                        table.fail(f"its {role} is in {theirs}, but in {ours} in {self.files[0]}. Save both alike.")
                    renamed |= dict(zip(theirs, ours))
            self.roles = table.roles | self.roles
            self.header = list(dict.fromkeys(self.header + table.header))
            self.others = list(dict.fromkeys(self.others + table.others))
            self.expects_decimal_comma |= table.expects_decimal_comma
            parts.append(pa.table({renamed.get(name, name): as_text(cells) for name, cells in table.cells.items()}))
        whole = pa.concat_tables(parts, promote_options="default")
        self.cells = dict(zip(whole.column_names, whole.columns))
        self.file_of = np.arange(len(parts), dtype=np.int32).repeat(list(map(len, parts)))
        self.files += [table.files[0] for table in tables]
        self.rows = np.concatenate([table.rows for table in [self, *tables]])

    def keep_where(self) -> None:
        for column, wanted in self.options.where.items():
            for name in self.named([column], self.cells):
                labels = self.labels(name)
                found = labels.categories
                as_words = found.str.casefold().isin([as_typed(value).casefold() for value in wanted])
                kept = labels.isin(found[as_words | pd.to_numeric(found, errors="coerce").isin(wanted)])
                if not kept.any():
                    self.fail(f"where={{{column!r}: {wanted}}} keeps no row of {found[:MOST_SHOWN].tolist()}.")
                self._keep(kept)
                self.others = [other for other in self.others if other != name or len(wanted) > 1]

    def _name_columns(self, sheet: Sheet) -> list[str]:
        """Columns without a name go by their number; those are returned."""
        unnamed = []
        for number, (cell, column) in enumerate(zip(sheet.header, sheet.columns), start=1):
            given = re.sub(r"^Unnamed: \d+$", "", _clean(cell))
            name = given or str(number)
            while name in self.cells or (not given and name in sheet.header):
                name += REPEATED
            self.cells[name] = column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])
            if not given:
                unnamed.append(name)
        return unnamed

    def keep_rows_of_data(self) -> None:
        """Drop empty rows, and rows of units below the header."""
        key = ROLES[self.options.kind][0]
        names = self.require(key)
        for _ in range(MOST_UNIT_ROWS if key == "round" else 0):
            first = (as_typed(cells[0].as_py()).strip() for cells in self.cells.values())
            if len(self.rows) == 1 or any(re.match(LIKE_DATA, text) for text in first):
                break
            self.units = self.units or {name: unit for name in self.others if (unit := self.cells[name][0].as_py())}
            self._keep(np.arange(len(self.rows)) > 0)
        if (empty := _is_blank(self.cells[names[0]])).any():
            filled = np.zeros_like(empty)
            for name in [*self.others, *(name for names in self.roles.values() for name in names)]:
                filled[empty] |= ~_is_blank(self.cells[name].filter(empty))
            self.refuse(filled, names[0], f"must name the {key} of this row. Fill it in, or delete the row.")
            if empty.all():
                self.fail("the table is empty. It needs at least one row below its header.")
            self._keep(~empty)
        for name in set(self.unnamed) - {"1"}:
            self.refuse(self.labels(name).notna(), name, "is in a column with no name. Look for a stray separator.")

    def _keep(self, kept: Any) -> None:
        mask = pa.array(kept)
        self.cells = {name: cells.filter(mask) for name, cells in self.cells.items()}
        self.file_of = self.file_of[kept]
        self.rows = self.rows[kept]


def as_text(cells: pa.Array) -> pa.Array:
    return cells if cells.type == pa.string() else cells.cast(pa.string())


def distinct_texts(cells: pa.Array) -> tuple[Any, pa.Array]:
    """Each cell's code and the distinct cells, so that each is parsed only once."""
    cells = cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells
    encoded = cells.dictionary_encode(null_encoding="encode").combine_chunks()
    return np.asarray(encoded.indices), pc.utf8_trim_whitespace(as_text(encoded.dictionary).fill_null(""))


def _is_blank(cells: pa.Array) -> Any:
    if cells.type in (pa.string(), pa.large_string()):
        return np.asarray(pc.or_(pc.utf8_is_space(cells), pc.equal(cells, "")).fill_null(True))
    return np.asarray(cells.is_null(nan_is_null=True))


def _clean(text: str) -> str:
    """Spellings that look the same become the same."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip().strip("\0")
