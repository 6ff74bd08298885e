"""Adaptive on panels whose best answer is known from how they were made."""

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.support import awkward_tables, panel_of
from tidy_lab.strategies.adaptive.selection import Candidates
from tidy_lab.strategies.adaptive.strategy import PARTS

ROUNDS = 250
MEAN_SIZE = np.sqrt(2 / np.pi)  # of a standard normal error


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def made(errors, rng, truths=None, **columns):
    truths = rng.normal(100, 30, len(errors)) if truths is None else truths
    return panel_of({f"s{i}": column + truths for i, column in enumerate(errors.T)}, list(truths), **columns)


def late_favourites(run, count):
    return set(run.queries.query("round > 150")["source"].value_counts().index[:count])


def test_it_learns_bias_and_spread_and_nears_the_best_possible_error(rng):
    bias, spread = np.array([2.0, -1, 0, 1]), np.array([1.0, 1, 2, 2])
    run = tl.replay(made(rng.normal(bias, spread, (ROUNDS, 4)), rng), tl.Adaptive(), budget=4)
    learnt = run.strategy.explain_sources()
    np.testing.assert_allclose(learnt["bias"], bias, atol=0.4)
    np.testing.assert_allclose(learnt["spread"], spread, rtol=0.25)
    assert run.mae(50) < 1.2 * MEAN_SIZE / np.sqrt((spread**-2).sum())


def test_it_asks_one_of_each_group_of_copies(rng):
    errors = rng.normal(size=(ROUNDS, 3)).repeat(3, axis=1) + rng.normal(0, 0.05, (ROUNDS, 9))
    run = tl.replay(made(errors, rng), tl.Adaptive(), budget=3)
    assert {int(name[1:]) // 3 for name in late_favourites(run, 3)} == {0, 1, 2}


def test_it_buys_three_cheap_sources_rather_than_one_slightly_better(rng):
    panel = made(rng.normal(0, [0.9, 1, 1, 1], (ROUNDS, 4)), rng, query_cost=[3, 1, 1, 1])
    assert late_favourites(tl.replay(panel, tl.Adaptive(), budget=3), 3) == {"s1", "s2", "s3"}


def test_it_learns_a_bias_for_each_type_of_query(rng):
    is_smoke = rng.random(ROUNDS) < 0.5
    plain = made(rng.normal(size=(ROUNDS, 3)) + np.where(is_smoke, 4, -4)[:, None], rng)
    panel = tl.Panel(plain.reports, plain.truth.assign(query=np.where(is_smoke, "smoke", "dust")))
    run, blind = (tl.replay(panel, tl.Adaptive(without), budget=3) for without in ((), "query"))
    for query, bias in (("smoke", 4), ("dust", -4)):
        np.testing.assert_allclose(run.strategy.explain_sources(query)["bias"], bias, atol=0.6)
    assert run.mae(100) < 1.5 < 3 < blind.mae(100)


def test_a_trusted_sensor_that_breaks_does_no_harm_and_is_dropped(rng):
    errors = rng.normal(0, [0.3, 1, 1, 1, 1, 1, 1, 1], (ROUNDS, 8))
    errors[100:, 0] = -1e9
    run = tl.replay(made(errors, rng), tl.Adaptive(), budget=4)
    assert run.rounds["error"][30:].max() < 5
    assert "s0" not in late_favourites(run, 4)


def test_without_a_truth_it_still_beats_the_median_of_a_random_few():
    strategies = {"Adaptive": tl.Adaptive(), "median": tl.RBS(fusion="median")}
    errors = tl.league({"world": tl.Scenario.named("no_truth")}, strategies, seeds=5)
    assert errors["Adaptive"].item() < errors["median"].item()


def test_a_rare_truth_does_not_let_estimates_feed_on_themselves():
    panel = tl.load_dataset("pm10_germany")
    truth = panel.truth.assign(known_from=lambda t: t["known_from"].where(t.index % 15 == 7, panel.rounds[-1]))
    rare = tl.Panel(panel.reports, truth, panel.sources)
    assert tl.replay(rare, tl.Adaptive(), budget=25).mae(30) < 5.26  # the mean of all stations


def test_it_meets_its_targets_on_the_bundled_panel_and_in_the_malicious_world():
    assert tl.league({"pm10": tl.load_dataset("pm10_germany")}, [tl.Adaptive()], seeds=3).iloc[0, 0] < 2.9
    liars = [tl.Scenario.malicious(share) for share in (0.6, 0.7, 0.8, 0.9)]
    assert tl.league({"malicious": liars}, [tl.Adaptive()], seeds=3).iloc[0, 0] < 0.05


def test_a_source_that_is_exact_is_left_as_it_is(rng):
    errors = rng.normal(0, [0, 1, 1, 1, 1, 1], (100, 6))
    assert tl.replay(made(errors, rng), tl.Adaptive(), budget=3).mae(40) < 0.02


def test_a_rare_large_miss_counts_against_a_source_that_is_otherwise_exact(rng):
    errors = rng.normal(0, [0, 0.3, 0.3, 0.3], (ROUNDS, 4))
    errors[5::10, 0] = 8
    spreads = tl.replay(made(errors, rng), tl.Adaptive(), budget=4).strategy.explain_sources()["spread"]
    assert spreads.idxmax() == "s0"


def test_the_lines_that_it_shows_lead_from_report_to_truth(rng):
    truths = rng.normal(100, 30, 100)
    errors = np.column_stack([truths + 10, np.full(100, -5), np.zeros(100)]) + rng.normal(0, [0.2, 1, 3], (100, 3))
    learnt = tl.replay(made(errors, rng, truths), tl.Adaptive(), budget=3).strategy.explain_sources()
    np.testing.assert_allclose(learnt["slope"], [0.5, 1, 1], atol=0.03)
    np.testing.assert_allclose(learnt["offset"] + 100 * learnt["slope"], [45, 105, 100], atol=1)
    assert learnt["weight"].sum() == pytest.approx(1)
    assert learnt["weight"]["s1"] > learnt["weight"]["s2"]


def with_items(errors_by_item, rng):
    panels = {item: made(errors, rng) for item, errors in errors_by_item.items()}
    reports = pd.concat(panel.reports.assign(item=item) for item, panel in panels.items())
    return reports, pd.concat(panel.truth.assign(item=item) for item, panel in panels.items())


def test_a_new_item_starts_with_the_sources_that_were_good_on_the_others(rng):
    spreads = [0.1] * 3 + [2] * 9
    reports, truth = with_items({item: rng.normal(0, spreads, (41, 12)) for item in ("a", "b", "c", "new")}, rng)
    panel = tl.Panel(*(table.query("item != 'new' or round == 41") for table in (reports, truth)))
    asked = tl.replay(panel, tl.Adaptive(), budget=3).queries.query("item == 'new'")
    assert set(asked["source"]) == {"s0", "s1", "s2"}


def test_an_item_overrules_the_others_where_a_source_differs(rng):
    errors = {"a": rng.normal(0, [0.2, 1, 1, 1], (80, 4)), "b": rng.normal(0, [3, 1, 1, 0.2], (80, 4))}
    learnt = tl.replay(tl.Panel(*with_items(errors, rng)), tl.Adaptive(), budget=2).strategy
    assert [learnt.explain_sources(item=item)["weight"].idxmax() for item in "ab"] == ["s0", "s3"]


def test_yes_and_no_by_hand():
    # Each source starts with 2 right answers and 1 wrong under each truth, and the item with 3 of each truth.
    # After one yes, a's yes has the likelihood ratio (3/4) / (1/3), and b's no has (2/4) / (2/3).
    odds = 4 / 3 * 2.25 * 0.75
    run = tl.replay(panel_of({"a": [1, 1], "b": [0, 0]}, [1, 1]), tl.Adaptive())
    np.testing.assert_allclose(run.rounds["estimate"], [0.5, odds / (1 + odds)])


def test_a_source_that_always_says_the_opposite_is_turned_round(rng):
    truths = rng.integers(2, size=100)
    reports = {"contrary": 1 - truths, "coin": rng.integers(2, size=100), "yes": np.ones(100)}
    rounds = tl.replay(panel_of(reports, list(truths)), tl.Adaptive()).rounds[30:]
    assert (rounds["estimate"].round() == rounds["truth"]).all()


def test_an_infinite_budget_averages_more_sources_than_it_can_pair(rng):
    run = tl.replay(made(rng.normal(size=(30, 400)), rng), tl.Adaptive(), budget=np.inf)
    assert len(run.queries) == 30 * 400
    assert run.mae(10) < 2.5 * MEAN_SIZE / np.sqrt(400)


def test_it_explains_the_choice_that_it_made():
    run = tl.replay(tl.Panel(*awkward_tables(0)), tl.Adaptive(), budget=4)
    why = run.strategy.explain_selection()
    assert set(why.index[why["asked"]]) == set(run.queries.query("round == 40")["source"])
    assert set(why["reason"][why["asked"]]) <= {"informative", "little known", "suspect"}
    assert why["gain"].between(0, 1).all() and (why["hope"] >= 1).all()
    assert run.strategy.explain_fusion()["weight"].sum() == pytest.approx(1)


def test_a_recipe_has_nothing_to_explain():
    with pytest.raises(ValueError, match=r"run\.strategy"):
        tl.Adaptive().explain_sources()


@pytest.mark.parametrize("part", PARTS)
def test_each_part_can_be_switched_off(part):
    panel = tl.Panel(*awkward_tables(1, rounds=80))
    whole, without = (tl.replay(panel, tl.Adaptive(parts), budget=4).mae() for parts in ((), part))
    assert np.isfinite(without) and without != whole


def test_an_unknown_part_is_named():
    with pytest.raises(ValueError, match="covariance"):
        tl.Adaptive(without="covarience")


def test_one_wild_report_of_two_does_little_harm(rng):
    errors = rng.normal(size=(ROUNDS, 2))
    errors[200, 0] = -1e6
    assert tl.replay(made(errors, rng), tl.Adaptive(), budget=2).rounds["error"][200:].max() < 10


def test_a_round_with_nobody_to_ask_has_an_empty_explanation(rng):
    history = made(rng.normal(size=(20, 3)), rng)
    monitor = tl.Monitor(history.sources, budget=2, history=history)
    monitor.ask(21, available=[])
    assert monitor.strategy.explain_selection().empty


@pytest.mark.parametrize("budget", [1, 3])
def test_it_follows_the_reports_through_a_jump_while_the_truth_is_late(rng, budget):
    truths = np.where(np.arange(90) < 50, 7.0, 107.0)
    plain = made(rng.normal(size=(90, 8)), rng, truths)
    late = tl.Panel(plain.reports, plain.truth.assign(known_from=lambda truth: truth["round"] + 20))
    assert tl.replay(late, tl.Adaptive(), budget).rounds["error"][51:].max() < 5


@pytest.mark.parametrize("code", [-999, 1e38])
@pytest.mark.parametrize("where", ["one truth", "one round", "one source"])
def test_a_missing_value_code_does_not_spoil_later_rounds(rng, code, where):
    plain = made(rng.normal(size=(90, 8)), rng)
    reports, truth = plain.reports, plain.truth
    truth.loc[(truth["round"] == 40) & (where == "one truth"), "truth"] = code
    reports.loc[(reports["round"] == 40) & (where == "one round"), "value"] = code
    reports.loc[(reports["source"] == "s0") & (where == "one source"), "value"] = code
    assert tl.replay(tl.Panel(reports, truth), tl.Adaptive(), budget=3).rounds["error"][40:].max() < 5


def test_in_a_crowd_it_looks_past_the_copies_at_the_top():
    kind = np.arange(1000) // 500
    ones = np.ones(1000)
    nobody = np.zeros(1000, dtype=bool)
    crowd = Candidates(np.arange(1000), np.where(kind == 0, 1.1, 1), ones, ones, faulty=nobody, suspect=nobody)
    team, _ = crowd.choose(2, lambda positions: 1.0 * (kind[positions, None] == kind[positions]))
    assert kind[team].tolist() == [0, 1]
