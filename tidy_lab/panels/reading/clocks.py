"""Time zones, slots and shifts, and the refusal of clocks that do not line up."""

import re
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from tidy_lab.panels.reading.options import Options, stated_zone
from tidy_lab.panels.reading.table import Table

MEAN_STEPS = ("1min", "5min", "10min", "15min", "30min", "1h", "1D")  # What instruments average over.
CALENDAR_STEPS = {"YS": (365, 366), "QS": (89, 92), "MS": (28, 31)}  # In days.
DAY = timedelta(days=1)
DECIMALS = 9  # In floats, 0.3 / 0.1 is just below 3.
LEAST_MET = 0.25
NEARLY_FULL = 2 / 3
NEARLY_ALONE = 1.2  # Reports in a round.
FINER = 1.5
MANY_ROUNDS = 100_000
SAMPLE = [0.45, 0.55]  # The part of many rounds in which clocks are compared.
LEAST_UNIX_TIME = 1e8


def is_dates(rounds: pd.Series) -> bool:
    return rounds.dtype.kind == "M"


def distinct(rounds: pd.Series) -> pd.Series:
    """As `drop_duplicates`, but quick where equal rounds stand together."""
    values = rounds.array
    return pd.Series(values[np.append(True, values[1:] != values[:-1])[: len(values)]]).drop_duplicates()


def wants_dates(options: Options) -> bool:
    return bool(options.timezone) or (options.every is not None and pd.isna(_number(options.every)))


def time_span(name: str, given: Any, rounds: pd.Series, signed: bool = False) -> Any:
    """The option `name` as something that can be added to the rounds."""
    span = _number(given)
    if is_dates(rounds):  # pandas would take a bare number for nanoseconds.
        given = f"1{given}" if str(given) in ("min", "h", "D") else given
        span = pd.to_timedelta(given if pd.isna(span) else None, errors="coerce")
    if pd.isna(span) or span == np.inf or not (signed or span > 0 * span):
        kind, form = ("dates", "time like '5 days' or '1h'") if is_dates(rounds) else ("numbers", "number")
        raise ValueError(
            f"The rounds are {kind}, so {name} must be a {'positive ' * (not signed)}{form}, not {given!r}."
        )
    return span


def in_zone(table: Table, times: pd.Series, names: list[str]) -> pd.Series:
    """Times in the user's zone. A source enters the repeated hour for the second time when its clock steps back."""
    zone = table.options.timezone
    if not zone or not is_dates(times):
        return times
    try:
        zone = pd.Timestamp(0, tz=str(zone)).tz
    except (KeyError, TypeError, ValueError):
        raise ValueError(f'timezone must be like "Europe/Berlin", "UTC" or "+01:00", not {zone!r}.') from None
    if times.dt.tz is None and (stated := stated_zone(names)):
        times = times.dt.tz_localize(stated)
    if times.dt.tz is not None:
        return times.dt.tz_convert(zone)
    twice = times[times.dt.tz_localize(zone, ambiguous="NaT", nonexistent="shift_forward").isna()].dropna()
    twice = twice[::-1] if times.iloc[0] > times.iloc[-1] else twice
    clocks = [table.labels(*table.roles[role]).codes[twice.index] for role in ("source", "item") if role in table]
    clocks.append(twice.dt.year.to_numpy())
    summer = np.ones(len(times), dtype=bool)
    summer[twice.index] = ~(twice.groupby(clocks).diff() <= timedelta(0)).groupby(clocks).cummax()
    local = times.dt.tz_localize(zone, ambiguous=summer, nonexistent="NaT")
    cause = f'is not a time in {zone}. For a clock without summer time, give its offset, as in timezone="+01:00".'
    table.refuse(local.isna() & times.notna(), names, cause)
    return local


def check_zones(truth: Table, reports: Table, rounds: pd.Series) -> None:
    zones = {stated_zone(table.require("round")) for table in (truth, reports)} - {None}
    if len(zones) > 1 and is_dates(rounds) and rounds.dt.tz is None:
        truth.fail('its header states another time zone than that of the reports. Pass timezone="UTC", or your own.')


def slot_starts(rounds: pd.Series, every: Any) -> pd.Index:
    """The starts of slots that cover the rounds. Days and months follow the rounds' own time zone."""
    if not is_dates(rounds):
        step = time_span("every", every, rounds)
        slots = rounds // step if rounds.dtype.kind == "i" else (rounds / step).round(DECIMALS) // 1
        return pd.Index((slots * step).round(DECIMALS)).unique().sort_values()
    if not re.fullmatch(r"\d*[MQY]S", str(every)):
        step = time_span("every", every, rounds)
        if step % DAY:  # Resampling would list every empty slot, back to a clock that was reset to 1970.
            midnight = rounds.min().normalize()
            return pd.Index(midnight + (rounds - midnight) // step * step).unique().sort_values().as_unit("us")
        every = f"{step.days}D"
    return pd.Series(0, [rounds.min(), rounds.max()]).resample(every).size().index.as_unit("us")


def check_clocks(table: Table, reports: pd.DataFrame, rounds: pd.Series) -> None:
    """Refuse sources whose own steps are longer than those between the rounds that they make together."""
    dated = is_dates(rounds)
    per_round = len(reports) / len(rounds)
    if "item" in reports:
        per_round = len(reports) / len(reports.drop_duplicates(["round", "item"]))
    if per_round > NEARLY_FULL * len(reports["source"].cat.categories):
        return
    if dated and _on_grid(rounds, "1D" if per_round < NEARLY_ALONE else "15min"):
        return  # Sources that seldom report are merely sparse.
    if dated or rounds.dtype.kind == "f" or rounds.max() > LEAST_UNIX_TIME:
        items = ["item"] if "item" in reports else []
        sample = reports[reports["round"].between(*rounds.quantile(SAMPLE))] if len(rounds) > MANY_ROUNDS else reports
        own = _short_step(sample, [*items, "source"])
        if pd.notna(own) and own >= FINER * _short_step(sample.drop_duplicates([*items, "round"]), items):
            example = '"1h"' if dated else f"{own:g}"
            table.fail(
                f"the sources' clocks do not line up: a round has {per_round:.1f} reports on average. "
                f"Average them in slots, as in every={example}."
            )


def check_steps(table: Table, truths: pd.Series, reports: pd.Series) -> None:
    """Refuse a mean over an hour, a day or a month beside single readings from within it."""
    for name, coarse, fine in [("truth has", truths, reports), ("reports have", reports, truths)]:
        if is_dates(coarse) and (step := _step_of_means(coarse, fine)):
            table.fail(
                f'the {name} the coarser step. Compare means with every="{step}". '
                "If all are readings of a moment, give the finer step as every instead."
            )


def check_days(table: Table, truths: pd.Series) -> None:
    """Refuse to put a local day's truth, stamped 22:00 in UTC, into the day before."""
    if _is_utc(truths) and not _on_grid(truths, "1D") and _step(truths) == DAY:
        table.fail('its days do not start at midnight in UTC. Say where they do, as in timezone="Europe/Berlin".')


def check_meeting(table: Table, truths: pd.Series, reports: pd.Series) -> None:
    met = truths.isin(reports).sum()
    possible = min(
        truths.between(reports.min(), reports.max()).sum(), reports.between(truths.min(), truths.max()).sum()
    )
    if not met or (is_dates(truths) and met < LEAST_MET * possible):
        slot = "1D" if is_dates(truths) and _step(truths) == DAY else "1h"
        table.fail(
            f"{f'only {met}' if met else 'none'} of its rounds ({truths.min()} to {truths.max()}) met a round of the "
            f'reports ({reports.min()} to {reports.max()}). Average both in slots, as in every="{slot}", or move the '
            'truth, as in truth_shift="-30min".'
        )


def _step_of_means(coarse: pd.Series, fine: pd.Series) -> str | None:
    step = _step(coarse)
    if not step >= FINER * _step(fine):
        return None
    if _on_grid(coarse, "1D"):
        for name, (low, high) in CALENDAR_STEPS.items():
            if low <= step.days <= high and (coarse.dt.is_month_start.all() or coarse.dt.is_month_end.all()):
                return name
        return None if _on_grid(fine, "1D") else "1D"
    steps = MEAN_STEPS if _is_utc(coarse) else MEAN_STEPS[:-1]  # A day of another zone starts at any hour.
    return next((name for name in steps if step == pd.Timedelta(name)), None)


def _step(times: pd.Series) -> Any:
    return times.sort_values().diff().median()


def _is_utc(times: pd.Series) -> bool:
    return is_dates(times) and str(times.dt.tz) == "UTC"


def _on_grid(times: pd.Series, step: str) -> bool:
    wall = times.dt.tz_localize(None)
    return bool((wall == wall.dt.floor(step)).all())


def _short_step(table: pd.DataFrame, by: list[str]) -> Any:
    ordered = table.sort_values("round")
    return (ordered.groupby(by, observed=True) if by else ordered)["round"].diff().quantile(0.25)


def _number(given: Any) -> Any:
    return pd.to_numeric(str(given), errors="coerce")
