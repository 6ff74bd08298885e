import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.support import panel_of
from tidy_lab.experiments.league import against_best_rival, league, overall_ratio, rivals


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


def test_a_warm_up_is_never_scored():
    assert league({"w": world(10, 10)}, [Total()], budgets=1, seeds=1, warmup=31).squeeze() == 9


def test_the_metric_and_the_rounds_skipped_can_be_chosen():
    worlds = {"w": world(100, 1, 7)}
    assert league(worlds, [Constant()], seeds=1, skip=31, metric="rmse").squeeze() == 5
    assert league(worlds, [Constant()], seeds=1, metric=lambda rounds: rounds["error"].median()).squeeze() == 7


@pytest.mark.parametrize(
    ("options", "message"),
    [({"skip": 31}, "'short'.*skip must be below"), ({"warmup": 31}, "'short'.*warmup"), ({"budgets": 0.5}, "nothing")],
)
def test_what_cannot_be_scored_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        league({"long": world(1, 1), "short": world(1)}, [Constant()], **options)


def test_a_world_whose_truths_are_all_skipped_is_refused():
    with pytest.raises(ValueError, match="'early'.*No truth comes after the first 30 rounds"):
        league({"early": world(None, None)}, [Constant()])


class Shy(Total):
    """Answers until the round with this index."""

    def select(self, context):
        return super().select(context) if context.index < self.value else []


@pytest.mark.parametrize(("until", "score", "silences"), [(31, (0 + 9 + 6) / 3, 2), (0, (2 + 9 + 6) / 3, 3)])
def test_silence_is_charged_the_worst_report(until, score, silences):
    with pytest.warns(UserWarning, match=f"Shy left {silences} question.*Silence is charged"):
        assert league({"w": world(3, 10, -4)}, [Shy(until)], seeds=1).squeeze() == pytest.approx(score)


@pytest.mark.filterwarnings("ignore:Shy left")
@pytest.mark.parametrize(("metric", "score"), [("rmse", 9), ("error_rate", 1), ("coverage", 0), ("width", 18)])
@pytest.mark.parametrize("truth", [10, -7])
def test_silence_is_charged_in_every_metric(metric, score, truth):
    assert league({"w": world(truth)}, [Shy()], seeds=1, metric=metric).squeeze() == pytest.approx(score)


@pytest.mark.filterwarnings("error")
def test_a_question_that_nobody_could_answer_is_not_charged():
    # In round 2 there is no report, in round 3 only one that costs too much, and in round 4 one from a leaver.
    reports = {"a": [1, None, None, None], "dear": [1, None, 50, None], "gone": [0, None, None, 50]}
    panel = panel_of(reports, [3, 0, 0, 0], query_cost=[1, 9, 1], left=[None, None, 4])
    assert league({"w": panel}, [Total()], seeds=1, skip=0).squeeze() == 2


def with_items(**items):
    """One round. Each item is its truth, followed by the reports of sources a, b and c."""
    rows = [(1, item, source, value) for item, (_, *values) in items.items() for source, value in zip("abc", values)]
    truth = pd.DataFrame({"round": 1, "item": list(items), "truth": [values[0] for values in items.values()]})
    return {"w": tl.Panel(pd.DataFrame(rows, columns=["round", "item", "source", "value"]), truth)}


def test_with_items_each_error_is_set_against_the_medians():
    worlds = with_items(large=(900, 1000, 1100, 1800), small=(9, 1, 10, 10))
    with pytest.warns(UserWarning, match="Shy left 2"):
        table = league(worlds, {"mean": tl.RBS(), "median": tl.RBS(fusion="median"), "Shy": Shy()}, seeds=1, skip=0)
    assert table.squeeze().tolist() == pytest.approx([(400 / 200 + 2 / 1) / 2, 1, (900 / 200 + 8 / 1) / 2])


def test_where_the_median_is_exact_the_worst_report_is_the_yardstick():
    worlds = with_items(exact_median=(5, 5, 5, 11), all_exact=(0.1, 0.1, 0.1, 0.1))
    assert league(worlds, [tl.RBS()], seeds=1, skip=0).squeeze() == pytest.approx(2 / 6)


def test_a_failed_run_keeps_the_others_and_flatters_nobody():
    class Fragile(Constant):
        def fuse(self, context, reports):
            return reports.values if context.seed == 1 and context.index == 31 else 0

    with pytest.warns(RuntimeWarning, match="Fragile failed in 1 run.*'long'.*Fragile.fuse must return one"):
        table = league({"short": world(1), "long": world(2, 2)}, [Fragile(), Constant()], seeds=2)
    np.testing.assert_array_equal(table, [[1, 1], [np.nan, 2]])


def test_workers_give_the_same_table_for_a_class_that_they_cannot_import():
    class Local(tl.RBS):
        def fuse(self, context, reports):
            return super().fuse(context, reports) + 1

    worlds = {name: tl.Scenario.named(name, rounds=35, n_sources=10) for name in ("malicious", "heavy_tails")}
    alone, together = (league(worlds, [Local(), tl.OBS()], seeds=2, n_jobs=n_jobs) for n_jobs in (1, 2))
    pd.testing.assert_frame_equal(alone, together, check_exact=True)


def test_the_challenger_is_never_its_own_rival():
    errors = pd.DataFrame({"A": [2, 8, 0], "mine": [1, 6, 0], "B": [4, 3, 1]}, ["won", "lost", "exact"])
    assert against_best_rival(errors, "mine").to_dict("index") == {
        "won": {"error": 1, "best rival": "A", "its error": 2, "ratio": 0.5},
        "lost": {"error": 6, "best rival": "B", "its error": 3, "ratio": 2},
        "exact": {"error": 0, "best rival": "A", "its error": 0, "ratio": 1},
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
        "Calibrated": "Calibrated()",
        "CRH": "CRH()",
        "CATD": "CATD()",
        "OBS, median": "OBS(fusion='median')",
        "RBS, median": "RBS(fusion='median')",
    }
