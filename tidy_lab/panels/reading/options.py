"""What the user tells the reader: which column is which, and how to settle what a file leaves open."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from pandas.api.types import is_list_like

from tidy_lab.checks import check_choice

ROLES = {
    "reports": ("round", "item", "source", "value", "truth", "known_from", "query"),
    "truth": ("round", "item", "truth", "known_from", "query"),
    "sources": ("source", "query_cost", "left"),
}
ALL_ROLES = list(dict.fromkeys(role for roles in ROLES.values() for role in roles))
ROUND_WORDS = {"date", "time", "timestamp", "datetime", "date/time", "period", "quarter"}
ROUND_WORDS |= {"year", "month", "week", "day", "hour"}
TRUTH_WORDS = {"truth", "reference", "ref", "groundtruth", "actual", "observed", "observation"}
DICT_EXAMPLES = {"columns": {"round": "Day", "source": "Sensor", "value": "PM10"}, "where": {"quantity": "dust"}}
STATED_ZONE = r"(?i)(?:gmt|(?<![a-z])utc|utc(?![a-z]))(?: ?([-+])(\d\d?):?(\d\d)?)?"  # But not "outcome".


class Options:
    """The keyword arguments of `read_panel`, checked, as they apply to one kind of table."""

    def __init__(self, kind: str, **given: Any):
        check_choice("kind", kind, ROLES)
        given = {name: _for_table(kind, name, value) for name, value in given.items()}
        for name, example in DICT_EXAMPLES.items():
            if not isinstance(given.get(name) or {}, Mapping):
                raise ValueError(f"{name} must be a dict, as in {name}={example}, not {given[name]!r}.")
        self.kind = kind
        self.columns = _columns_by_role(given.get("columns") or {})
        self.where = {name: listed(wanted) for name, wanted in (given.get("where") or {}).items()}
        self.use = listed(given.get("use"))
        self.ignore = set(map(fold, listed(given.get("ignore"))))
        self.categories = set(map(fold, listed(given.get("categories"))))
        self.missing = None if given.get("missing") is None else listed(given["missing"])
        self.every = given.get("every")
        self.timezone = given.get("timezone")
        self.sheet = given.get("sheet")
        self.encoding = given.get("encoding") or "utf-8"
        self.dayfirst = given.get("dayfirst")
        self.decimal = given.get("decimal")
        check_choice("dayfirst", self.dayfirst, [None, True, False])
        check_choice("decimal", self.decimal, [None, ".", ","])

    def header_words(self) -> set[str]:
        """The folded names by which the header is recognised."""
        own = [name for role in ROLES[self.kind] for name in self.columns.get(role, [])]
        return set(map(fold, [*own, *self.use, *ROLES[self.kind], *(ROUND_WORDS if self.kind != "sources" else ())]))


@lru_cache(maxsize=1 << 16)
def fold(name: Any) -> str:
    """A name without its letter case, spaces, hyphens, underscores and comment marks."""
    return re.sub(r"[\s_#-]", "", unicodedata.normalize("NFKC", str(name)).casefold())


@lru_cache(maxsize=1 << 16)
def bare(name: str) -> str:
    """A folded name without its unit or zone in brackets."""
    return fold(re.sub(r"[(\[].*", "", name))


def stated_zone(names: list[str]) -> str | None:
    """The offset in a header such as "Date Time, GMT-07:00" or "time_utc"."""
    found = re.search(STATED_ZONE, " ".join(names))
    return f"{found[1] or '+'}{found[2] or 0:0>2}:{found[3] or '00'}" if found else None


def listed(given: Any) -> list[Any]:
    return [] if given is None else list(given) if is_list_like(given) else [given]


def _for_table(kind: str, name: str, value: Any) -> Any:
    """An option may be a dict with an entry for each kind of table."""
    if not isinstance(value, Mapping):
        return value
    if name in DICT_EXAMPLES and not any(isinstance(entry, Mapping) for entry in value.values()):
        return value
    for key in value:
        check_choice(f"A key of {name}", key, ROLES)
    return value.get(kind)


def _columns_by_role(columns: Any) -> dict[str, list[Any]]:
    """The user's names for each role, from a mapping written in either direction."""
    pairs = [(key, name) for key, names in columns.items() for name in listed(names)]
    forward = all(key in ALL_ROLES for key, _ in pairs)
    backward = all(name in ALL_ROLES for _, name in pairs)
    if not forward and not backward:
        raise ValueError(f"In columns, every key must be one of {', '.join(ALL_ROLES)}, not {list(columns)}.")
    if forward and backward and set(pairs) != {pair[::-1] for pair in pairs}:
        raise ValueError(f"columns={columns!r} can be read in both directions. Write your own names in capitals.")
    pairs = pairs if forward else [pair[::-1] for pair in pairs]
    return {role: [name for key, name in pairs if key == role] for role, _ in pairs}
