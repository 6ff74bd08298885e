"""What the user tells the reader: which column is which, and how to settle what a file leaves open."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from tidy_lab.checks import check_choice

ROLES = {
    "reports": ("round", "source", "value", "truth", "known_from", "query"),
    "truth": ("round", "truth", "known_from", "query"),
    "sources": ("source", "query_cost", "left"),
}
ROUND_WORDS = {"date", "time", "timestamp", "datetime", "date/time", "day", "hour", "week", "month", "year", "period"}


def fold(name: Any) -> str:
    """A name without its letter case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", str(name)).casefold())


_ALL_ROLES = list(dict.fromkeys(role for roles in ROLES.values() for role in roles))


@dataclass
class Options:
    """The keyword arguments of `read_panel`, checked."""

    columns: Mapping[Any, Any] | None = None
    ignore: Collection[str] = ()
    categories: Collection[str] = ()
    dayfirst: bool | None = None
    decimal: str | None = None
    encoding: str = "utf-8"
    sheet: str | Mapping[str, str] | None = None
    missing: Any = ()
    renames: list[tuple[str, Any]] = field(init=False)

    def __post_init__(self) -> None:
        check_choice("dayfirst", self.dayfirst, [None, True, False])
        check_choice("decimal", self.decimal, [None, ".", ","])
        for table in self.sheet if isinstance(self.sheet, Mapping) else ():
            check_choice("A key of sheet", table, ROLES)
        self.ignore, self.categories = (
            {fold(name) for name in ([names] if isinstance(names, str) else names)}
            for names in (self.ignore, self.categories)
        )
        self.missing = _codes(self.missing)
        self.renames = _renames({} if self.columns is None else self.columns)

    def names_for(self, role: str) -> list[str]:
        """The folded names that a column with this role may have, the user's own first."""
        return [*(fold(name) for given, name in self.renames if given == role), fold(role)]

    def known_names(self, kind: str) -> set[str]:
        """The folded names by which the header of this kind of table is recognised."""
        names = {name for role in ROLES[kind] for name in self.names_for(role)}
        return names | ROUND_WORDS if "round" in ROLES[kind] else names


def _codes(missing: Any) -> list[float]:
    codes = missing if isinstance(missing, Collection) and not isinstance(missing, str) else [missing]
    try:
        return [float(code) for code in codes]
    except (TypeError, ValueError):
        raise ValueError(f"missing must be a number or a list, such as [-999, 9999], not {missing!r}.") from None


def _renames(columns: Any) -> list[tuple[str, Any]]:
    """Pairs of a role and the user's name for it, from a mapping written in either direction."""
    example = "as in columns={'round': 'Day', 'source': 'Sensor', 'value': 'PM10'}"
    if not isinstance(columns, Mapping):
        raise ValueError(f"columns must be a dict, {example}, not {columns!r}.")
    pairs = [(key, value) for key, value in columns.items() if key != value]
    forward = [(key, value) for key, value in pairs if key in _ALL_ROLES]
    backward = [(value, key) for key, value in pairs if value in _ALL_ROLES]
    complete = [renames for renames in (forward, backward) if len(renames) == len(pairs)]
    if not complete:
        raise ValueError(
            f"In columns={dict(columns)!r}, either every key or every value must be one of "
            f"{', '.join(_ALL_ROLES)}, {example}."
        )
    if set(complete[0]) != set(complete[-1]):
        raise ValueError(
            f"columns={dict(columns)!r} can be read in both directions. Write your own names in capitals to show "
            "which they are; letter case does not matter for finding them."
        )
    return complete[0]
