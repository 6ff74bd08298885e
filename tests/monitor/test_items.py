from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.monitor.driving import ENDS, drive, every_saved_strategy, tables_with_items


@every_saved_strategy
def test_by_hand_over_items_it_gives_what_replay_gives_also_when_saved_and_loaded(make, tmp_path):
    reports, truth, sources = tables_with_items(0)
    run = tl.replay(tl.Panel(reports, truth, sources), make(), 4, seed=3)
    monitors = [tl.Monitor(sources, make(), budget=4, seed=3)]
    rng = np.random.default_rng(0)

    @contextmanager
    def now_and_then_reloaded():
        if rng.random() < 0.1:
            monitors[-1].save(tmp_path / "items.db")
            monitors.append(tl.Monitor.load(tmp_path / "items.db"))
        yield monitors[-1]

    np.testing.assert_array_equal(drive(now_and_then_reloaded, reports, truth), run.rounds[ENDS])
    assert len(monitors) > 5
    columns = ["round", "item", *ENDS]
    pd.testing.assert_frame_equal(monitors[-1].rounds[columns], run.rounds[columns], check_dtype=False)
    pd.testing.assert_frame_equal(monitors[-1].queries, run.queries, check_dtype=False, check_categorical=False)


@pytest.mark.parametrize("make", [tl.Bandit, tl.Adaptive])
def test_a_history_with_items_is_a_warm_up(make):
    reports, truth, sources = tables_with_items(2)
    history = tl.Panel(reports[reports["round"] <= 10], truth, sources)
    monitor = tl.Monitor(sources, make(), budget=4, history=history)
    expected = tl.replay(tl.Panel(reports, truth, sources), make(), 4, warmup=10).rounds.query("round > 10")
    np.testing.assert_array_equal(drive(monitor, reports, truth, range(11, 25)), expected[ENDS])


class Cheat(tl.RBS):
    """Answers with the latest truth that it has been given."""

    latest = 0.0

    def learn(self, context, reports, truth):
        self.latest = truth

    def fuse(self, context, reports):
        return self.latest


def answer(monitor, round, item):
    return monitor.tell(round, dict.fromkeys(monitor.ask(round, item=item), 5.0), item=item).value


def test_no_truth_of_a_round_reaches_any_item_of_that_round():
    monitor = tl.Monitor(["a"], Cheat(), budget=1)
    answer(monitor, 1, "Leeds")
    monitor.reveal(1, 7.0, item="Leeds")
    assert answer(monitor, 1, "York") == 0
    monitor.ask(1, item="Hull")
    assert answer(monitor, 2, "Leeds") == 0  # Hull's round 1 is still open
    assert answer(monitor, 1, "Hull") == 0
    assert answer(monitor, 3, "Leeds") == 7


def test_an_abandoned_item_does_not_hold_back_its_rounds_truths_for_ever():
    monitor = tl.Monitor(["a"], Cheat(), budget=1)
    answer(monitor, 1, "Leeds")
    monitor.ask(1, item="York")
    monitor.reveal(1, 7.0, item="Leeds")
    assert [answer(monitor, round, "Leeds") for round in range(2, 14)] == [0] * 10 + [7] * 2


def test_items_are_given_always_or_never():
    with_items, without = (tl.Monitor(["a"], tl.RBS(), budget=1) for _ in range(2))
    answer(with_items, 1, 7)
    answer(without, 1, None)
    assert with_items.rounds["item"].tolist() == ["7"]
    assert "item" not in without.rounds and "item" not in without.queries and "item" not in without.health()
    with pytest.raises(ValueError, match="has items"):
        with_items.reveal(1, 2.0)
    with pytest.raises(ValueError, match="has no items"):
        without.ask(2, item="York")
    with pytest.raises(ValueError, match=r"item 'York'.* has not been asked"):
        with_items.tell(1, {}, item="York")


def test_a_source_rests_only_from_the_item_on_which_it_is_silent():
    monitor = tl.Monitor(["a", "b"], tl.RBS(), budget=2)
    for round in range(3):
        for item, said in {"Leeds": {"b": 1.0}, "York": {"a": 1.0, "b": 1.0}}.items():
            monitor.ask(round, item=item)
            monitor.tell(round, said, item=item)
    monitor.budget = 1
    monitor.ask(3, item="Leeds")
    monitor.ask(3, item="York")
    assert [monitor.context(3, item=item).available.tolist() for item in ("Leeds", "York")] == [[1], [0, 1]]
