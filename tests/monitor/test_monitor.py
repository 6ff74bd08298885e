import datetime as dt

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.monitor.driving import ENDS, drive
from tests.support import awkward_tables, every_strategy


@every_strategy
@pytest.mark.parametrize("seed", range(2))
def test_by_hand_it_gives_what_replay_gives(make, seed):
    panel = tl.Panel(*awkward_tables(seed))
    monitor, run = tl.Monitor(panel.sources, make(), budget=4, seed=seed), tl.replay(panel, make(), 4, seed=seed)
    np.testing.assert_array_equal(drive(monitor, panel.reports, panel.truth), run.rounds[ENDS])
    np.testing.assert_array_equal(monitor.rounds[ENDS], run.rounds[ENDS])


@every_strategy
def test_sources_can_be_added_and_removed_as_they_come_and_go(make):
    panel = tl.simulate(tl.Scenario.malicious(0.6, n_sources=12, rounds=36, settling_rounds=25))
    sources, first = panel.sources, panel.reports.groupby("source")["round"].min().to_numpy()
    monitor, estimates = tl.Monitor(sources[first == 1].drop(columns="left"), make(), budget=4), []
    reports, truth = panel.reports, panel.truth
    for round in panel.rounds:
        monitor.update_sources(sources[first == round].drop(columns="left"))
        monitor.remove_sources(sources.loc[sources["left"] == round, "source"])
        estimates.extend(drive(monitor, reports, truth, [round]))
    np.testing.assert_array_equal(estimates, tl.replay(panel, make(), 4).rounds[ENDS])


@every_strategy
def test_a_history_is_a_warm_up(make):
    reports, truth, sources = awkward_tables(1)
    panel, history = tl.Panel(reports, truth, sources), tl.Panel(reports[reports["round"] <= 20], truth, sources)
    monitor = tl.Monitor(sources, make(), budget=4, history=history)
    expected = tl.replay(panel, make(), 4, warmup=20).rounds[ENDS][20:]
    np.testing.assert_array_equal(drive(monitor, reports, truth, range(21, 41)), expected)


def test_a_corrected_truth_changes_whom_obs_trusts():
    monitor = tl.Monitor(["a", "b"], tl.OBS(0.1), budget=2)
    monitor.ask(1)
    monitor.tell(1, {"a": 1, "b": 2})
    monitor.reveal(1, 1)
    monitor.reveal(1, 2)
    monitor.ask(2)
    assert monitor.tell(2, {"a": 0, "b": 3}).value == pytest.approx(2)  # trusts of 1/3 and 2/3


def test_silent_sources_overlapping_rounds_and_dates():
    monitor, monday, tuesday = tl.Monitor([7, 8, 9], tl.RBS(), budget=3), dt.date(2024, 1, 1), "2024-01-02"
    assert monitor.ask(monday) == monitor.ask(monday) == monitor.ask(tuesday) == [7, 8, 9]
    assert np.isnan(monitor.tell(pd.Timestamp(tuesday), {})).all()
    assert monitor.tell(np.datetime64(monday), {7: 1, 8: None, 9: np.float32(3)}).value == 2


def test_sources_leave_return_and_change_cost():
    monitor = tl.Monitor(pd.DataFrame({"source": ["007", "NA"], "left": [2, None]}), tl.RBS(), budget=2)
    assert [monitor.ask(1), monitor.ask(2)] == [["007", "NA"], ["NA"]]
    monitor.update_sources(["007"])
    assert monitor.ask(3) == ["007", "NA"]
    monitor.update_sources(pd.DataFrame({"source": ["NA"], "query_cost": [3]}))
    assert monitor.ask(4) == ["007"]
    monitor.remove_sources("007")
    assert monitor.ask(5) == []


def test_a_source_with_new_features_changes_group():
    sources = pd.DataFrame({"source": list("abcdefgh"), "make": list("xxxxyyyy")})
    monitor = tl.Monitor(sources, tl.DBS(interval=8, agreement_threshold=0.1), budget=8)
    for round in range(8):
        monitor.tell(round, {source: float(source > "d") for source in monitor.ask(round)})
    monitor.update_sources(pd.DataFrame({"source": ["a"], "make": ["y"]}))
    monitor.ask(8)
    groups = monitor.strategy.model().groups
    assert groups[0] == groups[7] != groups[1]


def test_a_category_that_looks_like_a_number_stays_a_category():
    monitor = tl.Monitor(pd.DataFrame({"source": list("abc"), "model": ["1.50", "x", "y"]}), tl.RBS(), budget=9)
    monitor.update_sources(pd.DataFrame({"source": ["d"], "model": ["1.50"]}))
    monitor.ask(1)
    a, b, _, d = monitor.context(1).features.values[:, 0]
    assert a == d != b


WRONG_CALLS = [
    (lambda m: m.ask(4, available=["a", "z"]), "'z' is unknown"),
    (lambda m: m.ask(1), "told already"),
    (lambda m: m.ask(2), "Ask rounds in order"),
    (lambda m: m.ask(3, available=["a"]), "asked already"),
    (lambda m: m.ask("2024-01-01"), "one kind of round"),
    (lambda m: m.ask("01/02/2024"), "A round must be"),
    (lambda m: m.tell(4, {"a": 1}), "ask before tell"),
    (lambda m: m.tell(1, {"a": 1}), "told already"),
    (lambda m: m.tell(3, {"a": 1, "z": 1}), "'z' is unknown"),
    (lambda m: m.tell(3, {"a": 1, "c": 1}), "'c' was not asked"),
    (lambda m: m.tell(3, {"a": 1, "b": "high"}), "source 'b' in round 3 must be a finite number"),
    (lambda m: m.tell(3, {"a": np.inf}), "finite number"),
    (lambda m: m.tell(3, [1, 2]), "must be a dict"),
    (lambda m: m.reveal(3, 1), "has not been told"),
    (lambda m: m.reveal(1, np.nan), "finite number"),
    (lambda m: m.cancel(1), "told already"),
    (lambda m: m.cancel(4), "nothing to cancel"),
    (lambda m: m.context(1), "not open"),
    (lambda m: m.remove_sources(["a", "z"]), "'z' is unknown"),
    (lambda m: m.update_sources(pd.DataFrame({"source": ["d"], "agee": [1]})), "no feature 'agee'"),
    (lambda m: m.update_sources(pd.DataFrame({"source": ["d"], "age": ["old"]})), "holds numbers"),
    (lambda m: m.update_sources(pd.DataFrame({"source": ["d"], "query_cost": [-1]})), "query_cost"),
    (lambda m: m.update_sources(pd.DataFrame({"source": ["d"], "left": ["2024-01-01"]})), "one kind of round"),
]


@pytest.mark.parametrize(("call", "message"), WRONG_CALLS)
def test_a_wrong_call_says_so_and_changes_nothing(call, message, tmp_path):
    monitor = tl.Monitor(pd.DataFrame({"source": list("abc"), "age": [1, 2, 3]}), tl.OBS(), budget=2)
    monitor.tell(1, dict.fromkeys(monitor.ask(1), 1.0))
    monitor.ask(3, available=["a", "b"])
    monitor.save(tmp_path / "saved")
    other = tl.Monitor.load(tmp_path / "saved")
    with pytest.raises((ValueError, TypeError), match=message):
        call(monitor)
    monitor.save(tmp_path / "saved")
    other.save(tmp_path / "saved")  # refused after any change
    assert monitor.tell(3, {"a": 2, "b": 4}).value == 3


def test_a_strategy_that_fails_halfway_is_rolled_back():
    class Counter(tl.RBS):
        seen = 0

        def fuse(self, context, reports):
            self.seen += 1
            return self.seen / float(reports.values[0])

    monitor = tl.Monitor(["a"], Counter(), budget=1)
    monitor.ask(1)
    with pytest.raises(ZeroDivisionError):
        monitor.tell(1, {"a": 0})
    assert monitor.tell(1, {"a": 1}).value == 1
