import numpy as np
import pytest

import tidy_lab as tl
from tests.support import PANELS, panel_of, real_panel


def asked_in(run, round):
    return run.queries.loc[run.queries["round"] == round, "source"].tolist()


def test_obs_asks_the_most_trusted_and_weighs_by_trust():
    # After two rounds a is right twice (3/4), b once (2/4) and c never (1/4).
    panel = panel_of({"a": [0.0, 0, 10], "b": [0.0, 5, 20], "c": [5.0, 5, 90]}, [0.0, 0, 0])
    run = tl.replay(panel, tl.OBS(trust_threshold=0.1), budget=2, warmup=2)
    assert asked_in(run, 3) == ["a", "b"]
    assert run.rounds["estimate"].tolist() == pytest.approx([5 / 3, 3, (7.5 + 10) / 1.25])


def test_mbs_drops_outliers_and_asks_those_it_kept():
    # The mean is 4 and the standard deviation 3.54, so 10 is dropped.
    panel = panel_of({"a": [1.0, 1], "b": [2.0, 1], "c": [3.0, 4], "d": [10.0, 0]})
    run = tl.replay(panel, tl.MBS(), budget=3, warmup=1)
    assert asked_in(run, 2) == ["a", "b", "c"]
    assert run.rounds["estimate"].tolist() == [2, 1]


def test_mbs_keeps_both_of_two_reports():
    assert tl.replay(panel_of({"a": [4.6], "b": [4.7]}), tl.MBS()).rounds["estimate"][0] == pytest.approx(4.65)


def test_rbs_takes_the_mean_or_the_median():
    panel = panel_of({"a": [1.0], "b": [2.0], "c": [9.0]})
    for strategy, expected in [(tl.RBS(), 4), (tl.RBS(fusion="median"), 2), (tl.OBS(fusion="median"), 2)]:
        assert tl.replay(panel, strategy, budget=3).rounds["estimate"][0] == expected


@pytest.mark.parametrize("strategy", [tl.RBS(), tl.OBS(), tl.DBS(), tl.Bandit()], ids=repr)
def test_with_nothing_to_go_by_every_source_is_as_likely(strategy):
    run = tl.replay(panel_of(dict.fromkeys("abcd", [1.0] * 800)), strategy, budget=1)
    assert run.queries["source"].value_counts().between(150, 250).tolist() == [True] * 4


@pytest.mark.parametrize("share", np.arange(10) / 10)
def test_rbs_errs_by_the_chance_of_a_lie(share):
    runs = tl.compare(tl.Scenario.malicious(share), [tl.RBS()], budgets=[5, 25, 75], warmup=30, skip=30)
    assert runs.groupby("budget")["mae"].mean().tolist() == pytest.approx([0.1 + 0.8 * share] * 3, abs=0.03)


def test_bandit_weighs_by_mlpol():
    # The first estimate, 3, is too high: the regrets are 2, 1 and −3, so the weights are 1/2, 1 and 0.
    panel = panel_of({"a": [1.0, 10], "b": [2.0, 40], "c": [6.0, 99]}, [0.0, 0])
    assert tl.replay(panel, tl.Bandit(), budget=3).rounds["estimate"].tolist() == pytest.approx([3, 30])


@pytest.mark.parametrize("name", PANELS)
def test_bandit_matches_an_independent_implementation(name):
    reference = {"pm10_germany": 3.63, "pm25_chamber": 5.94, "pollsters_538": 3.45}[name]
    runs = tl.compare(real_panel(name), [tl.Bandit()], budgets=5, seeds=20, skip=30)
    assert runs["mae"].mean() == pytest.approx(reference, rel=0.05)
