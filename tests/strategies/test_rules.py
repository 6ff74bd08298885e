"""The five rules that hold for every strategy, as seeded property tests."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import tidy_lab as tl
from tests.support import MAKERS, awkward_tables, every_strategy, panel_of

some_seeds = pytest.mark.parametrize("seed", range(4))
GIVEN = ["round", "estimate", "low", "high", "cost"]


@every_strategy
@some_seeds
def test_it_sees_only_what_it_paid_for(make, seed):
    reports, truth, sources = awkward_tables(seed)
    run, now = tl.replay(tl.Panel(reports, truth, sources), make(), budget=4, seed=seed), 12 + 7 * seed
    paid = reports.merge(run.queries, on=["round", "source"], how="left")["value_y"].notna() & (reports["round"] <= now)
    unmet = ~sources["source"].isin(reports.loc[reports["round"] <= now, "source"])
    reports.loc[~paid, "value"] *= -50
    truth.loc[truth["known_from"] > now, "truth"] += 1000
    sources.loc[unmet, ["age", "query_cost"]] = 99.0
    other = tl.replay(tl.Panel(reports, truth, sources), make(), budget=4, seed=seed)
    assert_frame_equal(run.rounds[GIVEN][:now], other.rounds[GIVEN][:now], check_exact=True)
    assert_frame_equal(run.queries.query("round <= @now"), other.queries.query("round <= @now"))
    assert not run.rounds[GIVEN].equals(other.rounds[GIVEN])


@every_strategy
@pytest.mark.parametrize(("seed", "budget"), [(0, 0.5), (1, 1), (2, 3.7), (3, 8)])
def test_it_keeps_the_budget(make, seed, budget):
    reports, truth, sources = awkward_tables(seed)
    run = tl.replay(tl.Panel(reports, truth, sources), make(), budget=budget, warmup=3, seed=seed)
    asked = run.queries.merge(sources, on="source")
    spent = asked.groupby("round")["query_cost"].sum()
    assert 0 < spent.loc[4:].max() <= budget
    np.testing.assert_allclose(run.rounds.set_index("round")["cost"][spent.index], spent)
    assert (asked["round"] <= 3).sum() == (reports["round"] <= 3).sum()
    assert not asked.duplicated(["round", "source"]).any()
    assert len(run.queries.merge(reports)) == len(asked)
    assert not (asked["round"] >= asked["left"]).any()


@every_strategy
@some_seeds
@pytest.mark.parametrize(("gain", "offset"), [(1000, 0), (1, 273.15)])
def test_units_do_not_matter(make, seed, gain, offset):
    reports, truth, sources = awkward_tables(seed, rounds=70)
    run = tl.replay(tl.Panel(reports, truth, sources), make(), budget=5, seed=seed)
    reports["value"], truth["truth"] = reports["value"] * gain + offset, truth["truth"] * gain + offset
    other = tl.replay(tl.Panel(reports, truth, sources), make(), budget=5, seed=seed)
    assert other.mae() == pytest.approx(run.mae() * gain, rel=1e-6)
    np.testing.assert_allclose((other.rounds["high"] - offset) / gain, run.rounds["high"], rtol=1e-6)


@every_strategy
@some_seeds
def test_the_order_of_rows_does_not_matter(make, seed):
    tables = awkward_tables(seed)
    run = tl.replay(tl.Panel(*tables), make(), budget=4, seed=seed)
    other = tl.replay(tl.Panel(*(t.sample(frac=1, random_state=1) for t in tables)), make(), budget=4, seed=seed)
    assert_frame_equal(run.rounds, other.rounds, check_exact=True)
    assert_frame_equal(run.queries, other.queries)


def test_the_number_of_workers_does_not_matter():
    strategies = {label: make() for label, make in MAKERS.items()}
    for world in (tl.Scenario.malicious(0.6, n_sources=30, rounds=45), tl.Panel(*awkward_tables(0))):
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
def test_thin_input_works(make, case):
    run = tl.replay(panel_of(*THIN[case]), make(), budget=5)
    assert np.isfinite(run.rounds["estimate"]).all()
    if case == "identical reports":
        assert run.mae() < 1e-12
    assert np.isnan(run.mae()) == (case == "no truth")


@every_strategy
def test_a_round_with_no_answer_is_counted_openly(make):
    panel = panel_of({"a": [1.0, None, 3.0], "b": [1.0, None, 3.0]}, [1.0, 2.0, 3.0])
    assert pd.isna(tl.replay(panel, make()).rounds["estimate"]).tolist() == [False, True, False]
    assert tl.compare(panel, [make()], budgets=5, seeds=1)[["n_scored", "n_missing"]].to_numpy().tolist() == [[2, 1]]
