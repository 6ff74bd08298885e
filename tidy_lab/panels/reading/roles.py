"""Which column is the round, the source, the value and so on."""

from difflib import get_close_matches

from tidy_lab.panels.reading.options import ROLES, ROUND_WORDS, TRUTH_WORDS, bare
from tidy_lab.panels.reading.table import REPEATED, Table

KEYS = ("round", "item", "source")  # These may be made of several columns.
PARTS_OF_A_DATE = {"year", "quarter", "month", "week"}
MISSPELT = 0.85


def assign_roles(table: Table) -> None:
    """By the user's names first, then by the roles' own, then by the usual words for them."""
    own_names = table.options.columns
    roles = ROLES[table.options.kind]
    for role in sorted(roles, key=lambda role: role not in own_names):
        own = table.named(own_names.get(role, []), table.others)
        usual = table.named([role], table.others)
        is_own = bool(own) and (len(own) >= len(own_names[role]) or not usual)
        claim(table, role, own if is_own else usual, joined=is_own)
    if "round" in roles:
        _claim_by_words(table)
    # pandas and R save their index as a first column with no name. Whole numbers there may only count rows.
    if "1" in table.unnamed and roles[0] not in table and not table.labels("1").categories.str.isdigit().all():
        claim(table, roles[0], ["1"])
    for role in {"known_from", "query_cost"}.intersection(roles).difference(table.roles):
        for near in get_close_matches(role, [name.lower() for name in table.others], 1, MISSPELT):
            table.fail(f"{near!r} looks like a misspelling of {role!r}. Rename it, or list it in ignore=[...].")


def claim(table: Table, role: str, names: list[str], joined: bool = False) -> None:
    if role in table or not names:
        return
    if len(names) > 1 and not (joined and role in KEYS and REPEATED not in "".join(names)):
        together = f", or join them with columns={{'round': {names}}}" if role == "round" else ""
        table.fail(
            f"the columns {' and '.join(map(repr, names))} could each be {role!r}. "
            f"List the spare one in ignore=[...]{together}."
        )
    table.roles[role] = names
    table.others = [name for name in table.others if name not in names]


def _claim_by_words(table: Table) -> None:
    sources = set(table.named(table.options.use, table.others))
    words = {name: bare(name) for name in table.others if name not in sources}
    has_date = bool({"date", "datetime", "timestamp"}.intersection(words.values()))
    round_words = ROUND_WORDS - PARTS_OF_A_DATE if has_date else ROUND_WORDS
    times = [name for name, word in words.items() if word in round_words]
    claim(table, "round", times, joined=sorted(map(bare, times)) == ["date", "time"])
    if table.options.kind == "truth":
        claim(table, "truth", table.named([*table.options.columns.get("value", []), "value"], table.others)[:1])
    truths = [name for name, word in words.items() if word in TRUTH_WORDS]
    # In a long table, a column called reference may hold citations.
    claim(table, "truth", [name for name in truths if "value" not in table or table.has_numbers(name)])
