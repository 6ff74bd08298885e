import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import tidy_lab as tl
from tests.support import panel_of
from tidy_lab.panels.simulation import hidden_roles

PAPER = {"agreement_threshold": 0.1, "trust_threshold": 0.1}


def two_camps(**dbs):
    """Six right sources and twelve that are 1 too high, told apart by their make, and a late one of the second make."""
    reports = {f"good{i}": [0.0] * 10 for i in range(6)} | {f"bad{i}": [1.0] * 10 for i in range(12)}
    panel = panel_of(reports | {"late": [None] * 8 + [1.0] * 2}, [0.0] * 10, make=["x"] * 6 + ["y"] * 13)
    return tl.replay(panel, tl.DBS(interval=8, **PAPER, **dbs), budget=dbs.get("max_clustered", 3), warmup=8)


def test_groups_are_sampled_by_size_and_fused_by_trust():
    run = two_camps()
    assert sorted(run.queries.query("round == 9")["value"]) == [0, 1, 1]
    # Eight rounds give trust 9/10 and 1/10; the late source takes its group's.
    assert run.rounds["estimate"][7:9].tolist() == pytest.approx([12 / 18, 0.1])


def test_equation_4_as_printed_trusts_a_newcomer_by_half():
    bad_group = (12 * 0.1 + 0.5) / 13
    assert two_camps(newcomer_trust="flat").rounds["estimate"][8] == pytest.approx(bad_group / (bad_group + 0.9))


@pytest.mark.parametrize(("psi", "n_groups"), [(0, 1), (0.4, 2), (1, 18)])
def test_psi_sets_the_number_of_groups(psi, n_groups):
    assert two_camps(psi=psi).strategy.model().n_groups == n_groups


def test_it_separates_liars_in_the_papers_world():
    scenario = tl.Scenario.malicious(0.7)
    panel = tl.simulate(scenario, seed=1)
    model = tl.replay(panel, tl.DBS(**PAPER), budget=25, warmup=30).strategy.model()
    present = panel.round_reports(99)[0]
    distrusted = model.group_trust[model.groups[present]] < 0.5
    assert model.revised_after == [30, 60, 90]
    assert (distrusted == hidden_roles(scenario, 1)["malicious"].to_numpy()[present]).mean() > 0.9


def test_the_bounds_for_large_populations_change_nothing_at_the_papers_size():
    panel = tl.simulate(tl.Scenario.malicious(0.7, churn=0.0))
    exact = tl.DBS(max_clustered=None, max_training_rows=None)
    bounded, unbounded = (tl.replay(panel, dbs, budget=75, warmup=30) for dbs in (tl.DBS(), exact))
    assert_frame_equal(bounded.rounds, unbounded.rounds, check_exact=True)


def test_a_large_population_is_clustered_by_a_sample():
    world = tl.Scenario.malicious(0.8, n_sources=1000, rounds=50)
    run = tl.replay(tl.simulate(world), tl.DBS(**PAPER), budget=25, warmup=30)
    assert len(run.strategy.model().structure.members) == 300
    assert run.mae(skip=30) < 0.3  # asking at random gives 0.74


def test_evidence_revises_soon_after_sleepers_turn():
    panel = tl.simulate(tl.Scenario.named("sleepers", sleep=45))
    revisions = tl.replay(panel, tl.DBS(revision="evidence", **PAPER), budget=25).strategy.model().revised_after
    assert any(45 < round < 60 for round in revisions)


def test_optimum_allocation_spends_on_the_group_that_scatters():
    rng = np.random.default_rng(0)
    reports = {f"calm{i}": [0.0] * 12 for i in range(10)} | {
        f"wild{i}": list(rng.normal(9, 0.2, 12)) for i in range(10)
    }
    panel = panel_of(reports, make=["x"] * 10 + ["y"] * 10)
    for allocation, n_wild in [("proportional", 4), ("optimum", 7)]:
        run = tl.replay(panel, tl.DBS(interval=5, agreement_threshold=2, allocation=allocation), budget=8, warmup=11)
        assert (run.queries.query("round == 12")["value"] > 1).sum() == n_wild


def test_a_metric_per_query_wins_where_the_liars_depend_on_the_topic():
    strategies = {"one": tl.DBS(**PAPER), "each": tl.DBS(per_query=True, **PAPER)}
    runs = tl.compare(tl.Scenario.named("two_topics"), strategies, budgets=5, seeds=5, warmup=80, skip=80)
    errors = runs.groupby("strategy")["mae"].mean()
    assert errors["each"] < 0.8 * errors["one"]


def test_all_pairs_adds_rows_at_one_half():
    panel = panel_of({"a": [0.0, 0], "b": [0.0, 0], "c": [0.0, None], "d": [None, 0.0]})
    similarity = {}
    for pairs in ("observed", "all"):
        metric = tl.replay(panel, tl.DBS(interval=2, training_pairs=pairs)).strategy.model().structure.metric
        similarity[pairs] = metric(np.empty((1, 0)))[0]
    assert similarity == pytest.approx({"observed": (3 / 4 + 4 * 2 / 3) / 5, "all": (3 / 4 + 4 * 2 / 3 + 1 / 2) / 6})


def test_the_interval_counts_rounds_not_items():
    panel = tl.simulate(tl.Scenario.named("many_items", rounds=25))
    assert tl.replay(panel, tl.DBS(interval=10)).strategy.model().revised_after == [10, 20]
