import inspect
import re

import numpy as np
import pandas as pd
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


def test_the_signature_and_the_docstring_name_every_parameter():
    names = tl.Scenario.parameter_names()
    assert list(inspect.signature(tl.Scenario).parameters) == names
    documented = re.findall(r"^ {4}([\w, ]+) : ", tl.Scenario.__doc__, re.MULTILINE)
    assert ", ".join(documented).split(", ") == names
    with pytest.raises(TypeError, match="Did you mean 'items'"):
        tl.Scenario(item=3)


def test_a_reference_that_ends_still_scores():
    truth = tl.simulate(tl.Scenario.named("reference_ends")).truth
    assert truth.loc[truth["known_from"] <= 150, "round"].tolist() == list(range(1, 51))
    assert truth["truth"].count() == 150


@pytest.mark.parametrize("name", ["stuck_sources", "zeroed_sources", "drifting_sources"])
def test_only_the_two_best_sources_break_and_only_from_round_61(name):
    table, sound = errors_of(tl.Scenario.named(name)), errors_of(tl.Scenario.named("reference_ends"))
    broken = table["faulty"] & (table["round"] >= 61)
    assert table["value"][~broken].equals(sound["value"][~broken])
    former = sound.query("round <= 60")["error"].abs().groupby(sound["source"]).mean().nsmallest(2)
    assert set(table["source"][broken]) == set(former.index)

    last = table.query("faulty and round == 150").set_index("source")["value"]
    sound_values = sound.pivot(index="round", columns="source", values="value")[last.index]
    expected = {
        "stuck_sources": sound_values.loc[60],
        "zeroed_sources": 0,
        "drifting_sources": sound_values.loc[150] + 20 * former[last.index],
    }
    np.testing.assert_allclose(last, expected[name])


def test_a_newcomer_does_not_inherit_a_fault():
    table = errors_of(tl.Scenario(faulty=0.2, fault="zero", fault_from=40))
    assert ((table["value"] == 0) == (table["faulty"] & (table["round"] >= 40))).all()
    assert (table.query("round == 40")["value"] == 0).sum() == 20


def test_proportional_errors_follow_the_level():
    table = errors_of(tl.Scenario.named("proportional_errors"))
    fifths = table.assign(error=table["error"].abs()).groupby(pd.qcut(table["truth"], 5))[["error", "truth"]].mean()
    assert fifths["truth"].iloc[-1] > 10 * fifths["truth"].iloc[0]
    shares = fifths["error"] / fifths["truth"]
    assert shares.max() < 1.2 * shares.min()
    assert table["value"].min() >= 0


def test_items_differ_in_scale_and_in_who_is_good():
    table = errors_of(tl.Scenario.named("many_items", items=3, rounds=400, n_sources=60, noise_spread=0, bias=0))
    scales = pd.Series([1, 10, 100], ["item 1", "item 2", "item 3"])
    np.testing.assert_allclose(table.groupby("item")["truth"].mean(), 15 * scales, rtol=0.06)
    spreads = table.pivot_table("error", "source", "item", aggfunc="std") / scales
    poor = spreads > 1
    np.testing.assert_allclose(spreads, np.where(poor, 2.5, 0.5), rtol=0.15)
    assert poor.mean(axis=None) == pytest.approx(0.3, abs=0.1)
    assert (poor.nunique(axis="columns") == 2).mean() == pytest.approx(1 - 0.3**3 - 0.7**3, abs=0.15)


@pytest.mark.parametrize("name", tl.Scenario.names())
def test_every_world_takes_items(name):
    panel = tl.simulate(tl.Scenario.named(name, items=2, n_sources=20, rounds=65))
    assert len(panel.questions) == 130


@pytest.mark.parametrize(
    ("changes", "one_way"),
    [({}, True), ({"two_sided": True}, False), ({"lie": 0}, False), ({"share": 0, "honest_reliability": 1}, False)],
)
def test_whether_lies_point_one_way(changes, one_way):
    assert tl.Scenario(**changes).lies_one_way == one_way
    assert (errors_of(tl.Scenario(**changes))["error"].mean() > 0.2) == one_way
