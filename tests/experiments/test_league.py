import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.support import panel_of
from tidy_lab.experiments.league import against_best_rival, harder_worlds, league, overall_ratio, rivals


class Constant(tl.Strategy):
    def __init__(self, value=0):
        self.value = value

    def select(self, context):
        return context.affordable(context.available)

    def fuse(self, context, reports):
        return self.value


class Total(Constant):
    def fuse(self, context, reports):
        return reports.values.sum()


class Seed(Constant):
    def fuse(self, context, reports):
        return context.seed


def world(*scored_truths):
    """Thirty rounds whose truth is far from any estimate, then these. Sources a and b always report 1 and 2."""
    truths = [1000] * 30 + list(scored_truths)
    return panel_of({"a": [1] * len(truths), "b": [2] * len(truths)}, truths)


def test_errors_count_from_round_31_and_keep_the_order_given():
    errors = league({"z": world(1, 5), "a": world(-4)}, {"two": Constant(2), "nought": Constant(0)}, seeds=1)
    assert errors.index.names == ["world", "budget"]
    assert errors.index.tolist() == [("z", 5), ("a", 5)]
    assert errors.columns.tolist() == ["two", "nought"]
    assert errors.to_numpy().tolist() == [[2, 3], [6, 4]]


def test_each_budget_has_its_own_row():
    errors = league({"w": world(10)}, [Total()], budgets=[1, 2], seeds=1)
    assert errors["Total"].to_dict() == {("w", 1): 9, ("w", 2): 7}


@pytest.mark.parametrize(("seeds", "mean"), [(3, 1), ([1, 2, 9], 4), (range(100, 102), 100.5)])
def test_the_error_is_the_mean_over_the_seeds_given(seeds, mean):
    assert league({"w": world(0)}, [Seed()], seeds=seeds).squeeze() == mean


def test_the_members_of_a_family_count_equally_whatever_their_length():
    assert league({"family": [world(1, 1, 1), world(2), world(9)]}, [Constant()], seeds=1).squeeze() == 4


def test_everyone_is_asked_in_a_warm_up():
    assert league({"w": world(10, 10)}, [Total()], budgets=1, seeds=1, warmup=31).squeeze() == (7 + 9) / 2


def test_a_world_too_short_to_score_is_refused():
    with pytest.raises(ValueError, match="below the number of rounds"):
        league({"w": world()}, [Constant()])


def test_workers_give_the_same_table_for_a_class_that_they_cannot_import():
    class Local(tl.RBS):
        def fuse(self, context, reports):
            return super().fuse(context, reports) + 1

    worlds = {name: tl.Scenario.named(name, rounds=35, n_sources=10) for name in ("malicious", "heavy_tails")}
    alone, together = (league(worlds, [Local(), tl.OBS()], seeds=2, n_jobs=n_jobs) for n_jobs in (1, 2))
    pd.testing.assert_frame_equal(alone, together, check_exact=True)


def test_the_challenger_is_never_its_own_rival():
    errors = pd.DataFrame({"A": [2, 8], "mine": [1, 6], "B": [4, 3]}, ["won", "lost"])
    assert against_best_rival(errors, "mine").to_dict("index") == {
        "won": {"error": 1, "best rival": "A", "its error": 2, "ratio": 0.5},
        "lost": {"error": 6, "best rival": "B", "its error": 3, "ratio": 2},
    }


@pytest.mark.parametrize(
    ("ratios", "overall"), [([2, 0.5], 1), ([1, 2, 4], 2), ([0.01, 4], 1), ([0, 1], 0.5), ([100, 1], 10)]
)
def test_the_overall_ratio_is_a_geometric_mean_that_limits_wins_but_not_losses(ratios, overall):
    assert overall_ratio(iter(ratios)) == pytest.approx(overall)


def test_a_missing_ratio_is_not_passed_over():
    assert np.isnan(overall_ratio([0.5, np.nan]))


def test_the_rivals_have_their_default_settings():
    assert {label: repr(rival) for label, rival in rivals().items()} == {
        "DBS": "DBS()",
        "OBS": "OBS()",
        "MBS": "MBS()",
        "RBS": "RBS()",
        "Bandit": "Bandit()",
        "OBS, median": "OBS(fusion='median')",
        "RBS, median": "RBS(fusion='median')",
    }


def test_the_harder_worlds_lack_only_the_papers_two():
    assert set(tl.Scenario.names()) - set(harder_worlds()) == {"malicious", "dependent"}
    assert harder_worlds()["sleepers"].sleep == 50
