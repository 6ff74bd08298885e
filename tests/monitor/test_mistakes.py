"""Taking things back: each monitor that made a mistake is set beside one that never did."""

import math

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.monitor.driving import every_saved_strategy, readings, six_sources, tick, ticks


class OwnClass(tl.Bandit):
    pass


@every_saved_strategy
def test_corrected_and_withdrawn_truths_leave_no_trace(make):
    careful, careless = (six_sources(make(), budget=math.inf) for _ in range(2))
    for round in range(45):
        tick(careful, round, reveal=round != 41)
        tick(careless, round, reveal=round not in (22, 41))
        if round in (22, 41):
            careless.reveal(round, 500.0)
    given = careless.rounds["estimate"]
    careless.reveal(22, readings(22)[0])
    careless.reveal(41, None)
    pd.testing.assert_series_equal(careless.rounds["estimate"], given)
    pd.testing.assert_series_equal(careless.rounds["truth"], careful.rounds["truth"])
    for monitor in (careful, careless):
        monitor.reveal(41, readings(41)[0])
    np.testing.assert_array_equal(ticks(careless, range(45, 50)), ticks(careful, range(45, 50)))


def test_withdrawing_a_truth_that_was_never_given_does_nothing():
    monitor = six_sources(tl.OBS())
    tick(monitor, 1, reveal=False)
    monitor.reveal(1, None)
    assert monitor.rounds["truth"].isna().all()


@pytest.mark.parametrize("make", [tl.Adaptive, tl.DBS, OwnClass])
def test_a_cancelled_ask_leaves_no_trace(make):
    careful, careless = (six_sources(make()) for _ in range(2))
    for round in range(25):
        if round in (0, 7, 20):
            careless.ask(2042)
            careless.cancel(2042)
        np.testing.assert_array_equal(tick(careless, round), tick(careful, round))


def test_cancelling_brings_back_those_who_would_have_left_by_then():
    monitor = tl.Monitor(pd.DataFrame({"source": ["a", "b"], "left": ["2030-01-01", None]}), tl.RBS(), budget=2)
    assert monitor.ask("2042-03-02") == ["b"]
    with pytest.raises(ValueError, match="cancel"):
        monitor.ask("2024-03-02")
    monitor.cancel("2042-03-02")
    assert monitor.ask("2024-03-02") == ["a", "b"]


def test_an_earlier_open_round_can_be_cancelled():
    monitor = six_sources(tl.Adaptive())
    monitor.ask(1)
    estimates = ticks(monitor, range(2, 6))
    monitor.cancel(1)
    np.testing.assert_array_equal(monitor.rounds["estimate"], estimates[:, 0])
    with pytest.raises(ValueError, match="not been asked"):
        monitor.tell(1, {})


def test_a_told_round_is_erased_only_on_request():
    careful, careless = (six_sources(tl.OBS()) for _ in range(2))
    tick(careless, 2042)
    with pytest.raises(ValueError, match="told=True"):
        careless.cancel(2042)
    careless.cancel(2042, told=True)
    np.testing.assert_array_equal(ticks(careless, range(5)), ticks(careful, range(5)))
    assert len(careless.rounds) == 5


def test_a_correction_that_the_strategy_cannot_take_changes_nothing():
    class Picky(tl.OBS):
        def learn(self, context, reports, truth):
            assert truth < 100
            super().learn(context, reports, truth)

    careful, careless = (six_sources(Picky()) for _ in range(2))
    for monitor in (careful, careless):
        ticks(monitor, range(5))
    with pytest.raises(AssertionError):
        careless.reveal(2, 500.0)
    pd.testing.assert_frame_equal(careless.rounds, careful.rounds)
    assert tick(careless, 5) == tick(careful, 5)


def test_a_historys_truth_can_be_corrected_and_withdrawn():
    reports = pd.DataFrame({"round": [1, 1, 2, 2], "source": list("abab"), "value": [1.0, 2.0, 1.0, 2.0]})
    history = tl.Panel(reports, pd.DataFrame({"round": [1, 2], "truth": [1.0, 1.0]}))
    monitor = tl.Monitor(["a", "b"], tl.OBS(0.1), budget=2, history=history)
    monitor.reveal(1, None)
    monitor.reveal(2, 2.0)
    monitor.ask(3)
    assert monitor.tell(3, {"a": 0, "b": 3}).value == pytest.approx(2)  # trusts of 1/3 and 2/3


def test_a_count_of_sources_given_as_the_budget_beside_prices_is_refused():
    sources = pd.DataFrame({"source": ["a", "b"], "query_cost": [8, 20]})
    with pytest.raises(ValueError, match="A budget of 2 buys nothing: the cheapest source costs 8"):
        tl.Monitor(sources, budget=2)
    monitor = tl.Monitor(sources, budget=8)
    with pytest.raises(ValueError, match="buys nothing"):
        monitor.budget = 2
    assert monitor.ask(1) == ["a"]
