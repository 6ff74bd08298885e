"""The six rules that hold for every strategy, with and without items, as seeded property tests."""

import math

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import tidy_lab as tl
from tests.support import MAKERS, awkward_tables, awkward_tables_with_items, every_strategy, panel_of
from tidy_lab.strategies import BUILT_IN, built_in

some_panels = pytest.mark.parametrize("seed", range(4))
GIVEN = ["round", "estimate", "low", "high", "cost"]


def tables(seed):
    """The last of the four panels has items."""
    return awkward_tables_with_items(seed, rounds=35) if seed == 3 else awkward_tables(seed)


def question(table):
    return [name for name in ("round", "item") if name in table]


@every_strategy
@some_panels
def test_it_sees_only_what_it_paid_for(make, seed):
    reports, truth, sources = tables(seed)
    run, now = tl.replay(tl.Panel(reports, truth, sources), make(), budget=4, seed=seed), 12 + 6 * seed
    paid = reports.merge(run.queries, on=[*question(reports), "source"], how="left")["value_y"].notna()
    unmet = ~sources["source"].isin(reports.loc[reports["round"] <= now, "source"])
    reports.loc[~paid | (reports["round"] > now), "value"] *= -50
    truth.loc[truth["known_from"] > now, "truth"] -= 1000
    sources.loc[unmet, ["age", "query_cost"]] = 99.0
    other = tl.replay(tl.Panel(reports, truth, sources), make(), budget=4, seed=seed)
    assert_frame_equal(*(r.rounds[GIVEN][r.rounds["round"] <= now] for r in (run, other)), check_exact=True)
    assert_frame_equal(run.queries.query("round <= @now"), other.queries.query("round <= @now"))
    assert not run.rounds[GIVEN].equals(other.rounds[GIVEN])


@every_strategy
@pytest.mark.parametrize(("seed", "budget"), [(0, 0.5), (1, 1), (2, 8), (3, 3.7)])
def test_it_keeps_the_budget(make, seed, budget):
    reports, truth, sources = tables(seed)
    run = tl.replay(tl.Panel(reports, truth, sources), make(), budget=budget, warmup=3, seed=seed)
    asked, keys = run.queries.merge(sources, on="source"), question(reports)
    spent = asked.groupby(keys)["query_cost"].sum()
    assert 0 < spent.loc[4:].max() <= budget
    np.testing.assert_allclose(run.rounds.set_index(keys)["cost"][spent.index], spent)
    assert (asked["round"] <= 3).sum() == (reports["round"] <= 3).sum()
    assert not asked.duplicated([*keys, "source"]).any()
    assert len(run.queries.merge(reports)) == len(asked)
    assert not (asked["round"] >= asked["left"]).any()


@every_strategy
def test_an_infinite_budget_asks_everyone(make):
    panel = tl.Panel(*awkward_tables_with_items(0, rounds=15))
    assert len(tl.replay(panel, make(), budget=math.inf).queries) == np.isfinite(panel.report_matrix()).sum()


@every_strategy
@some_panels
def test_units_do_not_matter(make, seed):
    reports, truth, sources = tables(seed)

    def replay(gain, offset):
        changed = reports.assign(value=reports["value"] * gain + offset)
        panel = tl.Panel(changed, truth.assign(truth=truth["truth"] * gain + offset), sources)
        return tl.replay(panel, make(), budget=5, seed=seed)

    run, scaled = replay(1, 0), replay(1000, 0)
    assert scaled.mae() == pytest.approx(run.mae() * 1000, rel=1e-6)
    np.testing.assert_allclose(scaled.rounds["high"] / 1000, run.rounds["high"], rtol=1e-6)
    assert replay(1, 273.15).mae() == pytest.approx(run.mae(), rel=0.05)


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize(("seed", "item"), [(0, "dust"), (1, "rain")])
def test_an_items_units_do_not_matter(name, seed, item):
    reports, truth, sources = awkward_tables_with_items(seed)

    def errors():
        rounds = tl.replay(tl.Panel(reports, truth, sources), built_in(name)(), budget=5, seed=seed).rounds
        return rounds.groupby("item")["error"].mean()

    expected = errors()
    expected[item] *= 1000
    reports.loc[reports["item"] == item, "value"] *= 1000
    truth.loc[truth["item"] == item, "truth"] *= 1000
    np.testing.assert_allclose(errors(), expected, rtol=0.05)


@every_strategy
@some_panels
def test_the_order_of_rows_does_not_matter(make, seed):
    run = tl.replay(tl.Panel(*tables(seed)), make(), budget=4, seed=seed)
    other = tl.replay(tl.Panel(*(t.sample(frac=1, random_state=1) for t in tables(seed))), make(), budget=4, seed=seed)
    assert_frame_equal(run.rounds, other.rounds, check_exact=True)
    assert_frame_equal(run.queries, other.queries)


def test_the_number_of_workers_does_not_matter():
    strategies = {label: make() for label, make in MAKERS.items()}
    for world in (tl.Scenario.malicious(0.6, n_sources=30, rounds=45), tl.Panel(*awkward_tables_with_items(0, 15))):
        one, two = (tl.compare(world, strategies, budgets=[2, 6], seeds=2, n_jobs=jobs) for jobs in (1, 2))
        assert_frame_equal(one, two, check_exact=True)
        assert one.query("strategy == 'RBS'")["mae"].nunique() == 4


THIN = {
    "one source": ({"a": [1.0, 2, 3, 4] * 10}, [1.5, 2, 3, 5] * 10),
    "no truth": ({"a": [1.0, 2] * 20, "b": [2.0, 2] * 20, "c": [3.0, 1] * 20}, ()),
    "identical reports": (dict.fromkeys("abcdefg", [0.1] * 40), [0.1] * 40),
    "one round": ({"a": [1.0], "b": [2.0]}, [1.0]),
}


@every_strategy
@pytest.mark.parametrize("case", THIN)
@pytest.mark.parametrize("items", [[], ["x", "y"]], ids=["no items", "items"])
def test_thin_input_works(make, case, items):
    panel = panel_of(*THIN[case])
    if items:
        panel = tl.Panel(*(pd.concat(t.assign(item=item) for item in items) for t in (panel.reports, panel.truth)))
    run = tl.replay(panel, make(), budget=5)
    assert np.isfinite(run.rounds["estimate"]).all()
    if case == "identical reports":
        assert run.mae() < 1e-12
    assert np.isnan(run.mae()) == (case == "no truth")


@every_strategy
def test_a_round_with_no_answer_is_counted_openly(make):
    panel = panel_of({"a": [1.0, None, 3.0], "b": [1.0, None, 3.0]}, [1.0, 2.0, 3.0])
    assert pd.isna(tl.replay(panel, make()).rounds["estimate"]).tolist() == [False, True, False]
    assert tl.compare(panel, [make()], budgets=5, seeds=1)[["n_scored", "n_missing"]].to_numpy().tolist() == [[2, 1]]
