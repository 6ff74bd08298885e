"""How the tasks are cut. No strategy is scored here, and the halves are checked on invented panels."""

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.support import panel_of
from tidy_lab.experiments import real_tasks as module
from tidy_lab.experiments.real_tasks import (
    HALVES,
    real_tasks,
    truth_stations,
    windows,
    with_station_as_truth,
    with_truth_in_batches,
)


def stations():
    reports = {"a": [1, 2, 3], "b": [4, None, 6], "c": [7, 8, 9]}
    return panel_of(reports, [50, 60, 70], east_km=[4, 1, -4], north_km=[6, 2, 14], distance_km=[99, 99, 99])


def test_the_twenty_fullest_stations_are_taken_and_a_tie_goes_to_the_lower_id():
    reports = {f"s{number:02}": [1, 1, None] for number in range(22, 0, -1)}
    reports |= {"s00": [1, None, None], "s23": [1, 1, 1]}
    assert truth_stations(panel_of(reports)) == [f"s{number:02}" for number in [*range(1, 20), 23]]


def test_a_station_that_is_the_truth_cannot_be_asked():
    task = with_station_as_truth(stations(), "b")
    np.testing.assert_array_equal(task.truths, [4, np.nan, 6])
    assert task.reports.groupby("source")["value"].agg(list).to_dict() == {"a": [1, 2, 3], "c": [7, 8, 9]}
    assert task.known_from.tolist() == [1, 2, 3]


def test_distances_are_measured_to_the_new_truth_and_the_panel_is_left_alone():
    panel = stations()
    assert with_station_as_truth(panel, "b").sources.set_index("source")["distance_km"].to_dict() == {"a": 5, "c": 13}
    assert panel.sources["distance_km"].tolist() == [99, 99, 99]


@pytest.mark.parametrize(
    ("length", "expected"), [(2, [[1, 2], [3, 4]]), (5, [[1, 2, 3, 4, 5]]), (3, [[1, 2, 3]]), (6, [])]
)
def test_windows_do_not_overlap_and_a_remainder_is_dropped(length, expected):
    cut = list(windows(panel_of({"a": [1, 2, 3, 4, 5]}, [-1, -2, -3, -4, -5], height=[7]), length))
    assert [window.values.tolist() for window in cut] == expected
    assert [(-window.truths).tolist() for window in cut] == expected
    assert all(window.sources["height"].tolist() == [7] for window in cut)


@pytest.mark.parametrize(
    ("size", "known_from"), [(1, [20, 30, 40, 50, 51]), (2, [30, 30, 50, 50, 51]), (9, [51, 51, 51, 51, 51])]
)
def test_a_batch_is_known_from_the_round_after_it_and_the_last_one_never(size, known_from):
    rounds = [10, 20, 30, 40, 50]
    reports = pd.DataFrame({"round": rounds, "source": "a", "value": 0})
    panel = tl.Panel(reports, pd.DataFrame({"round": rounds, "truth": [1, 2, 3, 4, 5]}))
    task = with_truth_in_batches(panel, size)
    assert task.truth["known_from"].tolist() == known_from
    assert task.truths.tolist() == [1, 2, 3, 4, 5]


def test_a_round_without_a_truth_still_fills_its_batch():
    reports = pd.DataFrame({"round": [1, 2, 3, 4, 5], "source": "a", "value": 0})
    panel = tl.Panel(reports, pd.DataFrame({"round": [2, 3], "truth": [1, 1]}))
    assert with_truth_in_batches(panel, 2).truth["known_from"].tolist() == [3, 5]


@pytest.fixture
def invented_data(monkeypatch):
    """Every data set is four stations over 200 days, of which station n always reports n."""
    panel = panel_of({f"s{n}": [n] * 200 for n in range(4)}, [9] * 200, east_km=range(4), north_km=range(4))
    monkeypatch.setattr(module, "load_dataset", lambda name: panel)


@pytest.mark.parametrize(
    ("family", "expected"), [("pm10_stations", [[0, 2], [1, 3]]), ("pm10_windows", [[0, 0, 2, 2], [1, 1, 3, 3]])]
)
def test_stations_alternate_between_the_halves_and_take_their_windows_along(invented_data, family, expected):
    assert [[task.truths[0] for task in real_tasks(family, half)] for half in HALVES] == expected


def test_batch_sizes_alternate_between_the_halves(invented_data):
    sizes = [[task.known_from[0] for task in real_tasks("pm25_batches", half)] for half in HALVES]
    assert sizes == [[5, 20, 50], [10, 30, 100]]


def test_the_development_half_of_pm10_is_ten_stations_with_four_windows_each():
    assert [len(task.rounds) for task in real_tasks("pm10_stations", "development")] == [360] * 10
    assert [len(task.rounds) for task in real_tasks("pm10_windows", "development")] == [90] * 40


@pytest.mark.parametrize(
    ("family", "half", "fault"), [("pm1", "development", "family"), ("pm10_stations", "x", "half")]
)
def test_an_unknown_family_or_half_is_refused(family, half, fault):
    with pytest.raises(ValueError, match=fault):
        real_tasks(family, half)
