import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import tidy_lab as tl
from tidy_lab.panels.simulation import hidden_roles


def errors_of(scenario, seed=0):
    panel = tl.simulate(scenario, seed)
    table = panel.reports.merge(panel.truth).merge(hidden_roles(scenario, seed))
    return table.assign(error=table["value"] - table["truth"])


def test_the_malicious_world():
    table = errors_of(tl.Scenario.malicious(0.6, rounds=400))
    assert (table.groupby("round").size() == 100).all()
    assert (table.groupby("round")["malicious"].sum() == 60).all()
    assert table.groupby("malicious")["profile"].nunique().tolist() == [2, 3]
    assert table.groupby("malicious")["error"].mean().tolist() == pytest.approx([0.1, 0.9], abs=0.02)
    assert (table["error"] - table["error"].round()).std() == pytest.approx(0.01, rel=0.1)
    # Of a profile's twenty members, the first and a fifth of the other nineteen speak for themselves.
    assert table.groupby(["round", "profile"])["value"].nunique().mean() == pytest.approx(1 + 19 * 0.2, rel=0.03)


def test_the_dependent_world():
    table = errors_of(tl.Scenario.dependent(0.8))
    distinct = table.groupby(["profile", "round"])["value"].nunique().groupby("profile").mean()
    assert distinct.to_dict() == {"p1": 5, "p2": 5, "p3": 1, "p4": 5, "p5": 5}
    assert table.query("profile != 'p3'")["error"].agg(["mean", "std"]).tolist() == pytest.approx([0, 0.5], abs=0.04)


def test_table_4():
    scenario = tl.Scenario.dependent(0.2)
    spread = tl.simulate(scenario).sources.merge(hidden_roles(scenario)).groupby("profile")[["f1", "f2", "f3"]].std()
    expected = [[0.01, 1, 0.01], [1, 0.01, 0.01], [0.01, 0.01, 0.01], [1, 1, 0.01], [0.01, 0.01, 1]]
    np.testing.assert_allclose(spread, expected, rtol=0.25)


def test_churn_starts_after_round_30():
    panel = tl.simulate(tl.Scenario.malicious(0.5))
    left = panel.sources.set_index("source")["left"].dropna()
    assert left.min() == 31 and len(left) == pytest.approx(700, rel=0.12)
    assert (panel.reports.groupby("source")["round"].max()[left.index] == left - 1).all()


@pytest.mark.parametrize("name", tl.Scenario.names())
def test_the_seed_decides_each_world(name):
    first, again, other = (tl.simulate(tl.Scenario.named(name), seed).reports for seed in (3, 3, 4))
    assert_frame_equal(first, again)
    assert not first.equals(other)


def test_lies_in_both_directions_cancel():
    errors = errors_of(tl.Scenario.named("two_sided_lies"))["error"]
    assert [errors.mean(), errors.abs().mean()] == pytest.approx([0, 0.66], abs=0.06)


def test_sleepers_turn():
    liars = errors_of(tl.Scenario.named("sleepers")).query("malicious")
    assert liars.groupby(liars["round"] > 50)["error"].mean().tolist() == pytest.approx([0.1, 0.9], abs=0.05)


@pytest.mark.parametrize("name", ["imitators", "useless_features"])
def test_features_can_hide_the_liars(name):
    scenario = tl.Scenario.named(name, n_sources=3000, rounds=1)
    means = tl.simulate(scenario).sources.merge(hidden_roles(scenario)).groupby("malicious")[["f1", "f2", "f3"]].mean()
    assert means.diff().abs().max(axis=None) < 0.5


def test_late_truth_costs_gaps_and_smoothness():
    batches = tl.simulate(tl.Scenario.named("seasonal_forecasts"))
    assert (batches.truth["known_from"] - batches.truth["round"]).agg(["min", "max"]).tolist() == [13, 24]
    assert len(batches.reports) == pytest.approx(6000, rel=0.05)
    assert tl.simulate(tl.Scenario.named("no_truth")).truth["known_from"].min() > 100
    assert sorted(set(tl.simulate(tl.Scenario.named("unequal_costs")).costs)) == [0.25, 0.5, 1, 2, 4]
    assert tl.simulate(tl.Scenario.named("smooth_truth")).truth["truth"].diff().std() == pytest.approx(0.316, rel=0.2)
