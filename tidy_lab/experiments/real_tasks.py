"""Further tasks cut from the real panels, to guard against tuning to those panels.

Tasks alternate between two halves, in an order fixed by names and numbers alone. `Adaptive` was designed on the
development half, and met the held-out half only once its design was frozen.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from tidy_lab.checks import check_choice
from tidy_lab.panels.datasets import load_dataset
from tidy_lab.panels.panel import Panel

HALVES = ("development", "held out")
N_STATIONS = 20
WINDOW_DAYS = 90
BATCH_SIZES = [5, 10, 20, 30, 50, 100]


def real_tasks(family: str, half: str) -> list[Panel]:
    """One half of one of the `FAMILIES` of tasks. A station's windows fall in the same half as the station."""
    check_choice("family", family, FAMILIES)
    check_choice("half", half, HALVES)
    return list(FAMILIES[family](slice(HALVES.index(half), None, 2)))


def truth_stations(panel: Panel) -> list[str]:
    """The stations that take a turn as the truth: those with most reports (then by id), in the order of their ids."""
    counts = panel.reports.groupby("source").size().sort_values(ascending=False, kind="stable")
    return sorted(counts.index[:N_STATIONS])


def with_station_as_truth(panel: Panel, station: str) -> Panel:
    """The task of estimating one station from the others. `distance_km` is measured anew, to that station."""
    reports, sources = panel.reports, panel.sources.set_index("source")
    own = reports["source"] == station
    offsets = sources[["east_km", "north_km"]] - sources.loc[station, ["east_km", "north_km"]].astype(float)
    sources["distance_km"] = np.hypot(offsets["east_km"], offsets["north_km"])
    truth = reports.loc[own, ["round", "value"]].rename(columns={"value": "truth"})
    return Panel(reports[~own], truth, sources.drop(station).reset_index())


def windows(panel: Panel, length: int) -> Iterator[Panel]:
    """The panel cut into stretches of so many rounds. A shorter remainder is dropped."""
    reports, truth = panel.reports, panel.truth
    for start in range(0, len(panel.rounds) - length + 1, length):
        rounds = panel.rounds[start : start + length]
        yield Panel(reports[reports["round"].isin(rounds)], truth[truth["round"].isin(rounds)], panel.sources)


def with_truth_in_batches(panel: Panel, size: int) -> Panel:
    """The panel with the truths of each `size` rounds revealed together, after the last of them."""
    truth = panel.truth
    following = (panel.rounds.get_indexer(truth["round"]) // size + 1) * size
    known_from = pd.Series(panel.rounds).reindex(following, fill_value=panel.rounds[-1] + 1)
    return Panel(panel.reports, truth.assign(known_from=known_from.to_numpy()), panel.sources)


def _stations(half: slice) -> Iterator[Panel]:
    panel = load_dataset("pm10_germany")
    return (with_station_as_truth(panel, station) for station in truth_stations(panel)[half])


def _station_windows(half: slice) -> Iterator[Panel]:
    for panel in _stations(half):
        yield from windows(panel, WINDOW_DAYS)


def _batches(half: slice) -> Iterator[Panel]:
    panel = load_dataset("pm25_chamber")
    return (with_truth_in_batches(panel, size) for size in BATCH_SIZES[half])


FAMILIES: dict[str, Callable[[slice], Iterator[Panel]]] = {
    "pm10_stations": _stations,
    "pm10_windows": _station_windows,
    "pm25_batches": _batches,
}
