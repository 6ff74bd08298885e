"""What would read without trouble and still be wrong: other quantities, hidden items, codes and mistyped ids."""

import re
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from tidy_lab.framework.arrays import Floats
from tidy_lab.panels.reading.options import ROUND_WORDS, bare, fold
from tidy_lab.panels.reading.table import FILE, Table

ITEM_NAME = (
    "(item|location|place|city|town|county|state|province|region|country|area|zone|geo|fips|horizon|lead(time)?|target"
    "|variable|quantity|param(eter)?|pollutant|species|metric|measure(ment)?|indicator|question|task|units?|quantile"
    "|outputtype|valuetype|channel|field)(name|code|id|type|value|ofmeasure)?"
)
UNIT = (
    r"%\w*|[cfk°]|deg|[hk]?pa|m?bar|psi|(mm|in)hg|pp[mbt]v?|[um]gm-?3|m?v|ma|k?wh?|hz|[mck]?m|ft|in|kg|dbm?|lu?x|ntu"
    r"|mph|knots|counts|\w{0,2}/\w{1,3}"
)
QUANTITY = re.compile(
    "(?:(?P<temperature>(air)?temp(erature)?)|(?P<humidity>rh|hum(idity)?)|(?P<pressure>pressure|baro)"
    r"|(?P<wind>wind(speed|dir))|(?P<supply>batt?(ery|v)?|volt(age)?|rssi|uptime)|(?P<flag>flags?|status|qc))\d*"
    "|(?P<dew>dewpoint)|(?P<pm1>pm1)|(?P<pm25>pm25)|(?P<pm10>pm10)|(?P<co2>co2)|(?P<no2>no2)|(?P<so2>so2)|(?P<o3>o3)"
)
FORMULA_STEMS = ("pm", "co", "no", "so", "o")  # In pm1, pm2, pm3 the numbers only count sensors.
SOURCE_NAME = "(sensor|device|node|station|site|serial|forecaster|worker)(id|no|number|index|name)?|id"
BOOKKEEPING = "round|truth|record|index|(row|entry)(id|no)|lat(itude)?|lon(gitude)?|wind"
CODE = r"-?9{2,}(\.9+)?|-9|-1|-\d+00|-?[67]999|-?8{3,}|-12[78]|255|-?3276\.?[78]|-?327\.6[78]|655\.?3\.?5|4294967295"
COUNTER_ROWS = 10
COUNTER_SAMPLE = 100
COUNTER_SHARE = 0.9  # A logger's counter starts again now and then.
FAR_SPREADS = 3
FAR_SPACINGS = 10
FAR_SHARE = 1 / 3  # Of the value's own size, since the tail of skewed data is always thin.
LEAST_DISTINCT = 5


def check_hidden_items(table: Table, names: list[str]) -> None:
    """Refuse to ignore a column such as `location`, unless the item settles it."""
    items = table.labels(*table.roles["item"]).codes if "item" in table else np.zeros(len(table.rows), dtype=np.int8)
    may_mix_sources = "source" not in table and (table.options.kind == "reports" or table.options.every is not None)
    telling = f"{ITEM_NAME}|{SOURCE_NAME}" if may_mix_sources else ITEM_NAME
    for name in [name for name in names if re.fullmatch(telling, bare(name))]:
        if pd.Series(table.labels(name)).groupby(items).nunique().max() > 1:
            ignored = [*table.named(table.options.ignore, table.header), name]
            table.fail(
                f"its rows seem to be about different things. {remedies(table, name)} "
                f"If all rows measure the same thing, pass ignore={ignored}."
            )


def remedies(table: Table, name: str) -> str:
    """What to do with a column that tells rows apart."""
    where = table.options.where | {name: table.labels(name).categories[0]}
    as_item = {"item": [*table.roles.get("item", []), name]}
    as_source = {"source": [own for own in [*table.roles.get("source", []), name] if own != FILE]}
    advice = f"They differ in {name!r}. Keep one kind with where={where}, or ask about each with columns={as_item}."
    return (
        f"{advice} If it tells sources apart, pass columns={as_source}." if table.options.kind == "reports" else advice
    )


def check_source_columns(table: Table, names: list[str], values: Floats) -> None:
    """Refuse the columns of a wide table unless they can all be sources of one quantity."""
    choose = "List the columns that are sources in use=[...]."
    words = {name: re.split(r"[\W_]+", re.sub(r"(?i)pm ?2[._]5", "pm25", name).lower()) for name in names}
    below = {name: _unit(f"({unit})") or unit for name, unit in table.units.items()}
    units = {below.get(name) or _unit(name): name for name in names}
    quantities = {name: _quantity(words[name]) for name in names}
    for stem in [stem for stem in FORMULA_STEMS if {f"{stem}1", f"{stem}2"} <= set(map(fold, names))]:
        quantities |= {name: None for name in names if re.fullmatch(rf"{stem}\d+", fold(name))}
    for kinds in (units, {kind: name for name, kind in quantities.items()}):
        found = [f"{name!r} ({kind})" for kind, name in kinds.items() if kind]
        if len(found) > 1:
            table.fail(f"the columns {' and '.join(found)} are not sources of one quantity. {choose}")
    few_say = 2 * sum(map(bool, quantities.values())) <= len(names)
    for name, column in zip(names, values):
        if len(names) > 1 and re.fullmatch(SOURCE_NAME, bare(name)) and not np.nansum(column % 1):
            table.fail(f"if these are ids, pass columns={{'source': {name!r}, 'value': ...}}. {choose}", name=name)
        if bare(name) in ROUND_WORDS or re.fullmatch(BOOKKEEPING, bare(name)) or (few_say and quantities[name]):
            table.fail(f"this does not look like a source. {choose}", name=name)
    references = [name for name in names if {"ref", "reference", "truth"}.intersection(words[name])]
    if references and "truth" not in table and len(references) < len(names):
        table.fail(f"if this is the truth, pass columns={{'truth': {references[0]!r}}}. {choose}", name=references[0])
    if values.shape[1] >= COUNTER_ROWS:
        steps = np.diff(values[:, :COUNTER_SAMPLE])
        shares = np.maximum((steps == 1).mean(axis=1), (steps == -1).mean(axis=1))
        for column in np.flatnonzero((shares >= COUNTER_SHARE) & (values[:, 0] % 1 == 0)):
            table.fail(f"this counts the rows, and is no source. {choose}", name=names[column])


def check_codes(table: Table, values: pd.Series, rounds: pd.Series) -> None:
    """Refuse a repeated value with no other near it, such as -200 or 65535. Zero is always real."""
    distinct, counts = np.unique(values, return_counts=True)
    if table.options.missing == [] or len(distinct) < 3:
        return
    spacings = np.diff(distinct)
    gaps = np.minimum(np.append(np.inf, spacings), np.append(spacings, np.inf))
    spacing = np.quantile(spacings, 0.5, method="lower")
    spread = np.quantile(distinct, 0.9, method="lower") - np.quantile(distinct, 0.1, method="higher")
    alone = (counts > 1) & (distinct != 0) & (gaps > FAR_SHARE * abs(distinct)) & (gaps > FAR_SPACINGS * spacing)
    for value, count, gap in zip(distinct[alone], counts[alone], gaps[alone]):
        rows = (values == value).to_numpy()
        far = len(distinct) >= LEAST_DISTINCT and gap > FAR_SPREADS * spread and rounds[rows].nunique() > 1
        if far or re.fullmatch(CODE, f"{value:.12g}"):
            codes = ", ".join([*map(repr, table.options.missing or []), str(value).removesuffix(".0")])
            table.fail(
                f"{value:.12g} comes {count} times, far from all other values. If it stands for no reading, pass "
                f"missing=[{codes}]; if all values are real, missing=[].",
                values.index[rows][0],
            )


def check_spellings(table: Table, reports: pd.DataFrame, role: str) -> None:
    """Refuse ids that differ only in letter case or width, unless they report in the same round."""
    ids = pd.Series(reports[role].cat.categories)
    spelt = ids.map(spelling)
    for _, twins in ids[spelt.duplicated(keep=False)].groupby(spelt):
        theirs = reports[reports[role].isin(twins)]
        if theirs[role].nunique() > 1 and theirs.groupby("round")[role].nunique().max() == 1:
            table.fail(f"the {role}s {twins.tolist()} never share a round, and look like one. Spell them alike.")


def spelling(text: Any) -> str:
    return normalize("NFKC", text).casefold().rstrip(".")


def _unit(name: str) -> str | None:
    """The unit at the end of a header, in brackets or after an underscore."""
    text = re.sub(r"\^|deg ?(?=[cf]\b)|[°º] ?(?=[cf]\b)", "", spelling(name).replace("μ", "u"))
    found = re.search(rf"[(\[]({UNIT})[)\]]$|[_ ](?=\S\S\S|%)({UNIT})$", text)
    return fold(found[0]).strip("()[]") if found else None


def _quantity(words: list[str]) -> str | None:
    return next((found.lastgroup for word in words if (found := QUANTITY.fullmatch(word))), None)
