import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.support import NUMERIC_PANELS, PANELS, every_strategy, panel_of, real_panel
from tidy_lab.strategies import BUILT_IN, built_in


def covered(rounds):
    return rounds["truth"].between(rounds["low"], rounds["high"])


def widths(rounds):
    return rounds["high"] - rounds["low"]


def test_an_interval_uses_only_errors_that_are_known():
    # One error of 2, times the Gaussian 2.06, doubled for having one truth to go by.
    rounds = tl.replay(panel_of({"a": [11.0, 11.0]}, [13.0, 5.0]), tl.RBS()).rounds
    np.testing.assert_allclose(rounds[["low", "high"]], [[np.nan, np.nan], [11 - 8.24, 11 + 8.24]])


def test_a_warm_up_does_not_make_intervals_too_narrow():
    panel = tl.simulate(tl.Scenario.dependent(0.0, rounds=160))
    assert covered(tl.replay(panel, tl.RBS(), budget=3, warmup=100).rounds[100:]).mean() > 0.8


def test_widths_follow_the_level():
    rng = np.random.default_rng(0)
    truths = rng.lognormal(3, 1.5, 1500)
    panel = panel_of({"a": list(truths * rng.lognormal(0, 0.1, len(truths)))}, list(truths))
    rounds = tl.replay(panel, tl.RBS()).rounds[100:].sort_values("estimate")
    assert covered(rounds.tail(140)).mean() > 0.8
    assert widths(rounds.tail(140)).median() > 10 * widths(rounds.head(140)).median()


def test_an_interval_widens_while_the_reports_disagree_and_when_truths_stop():
    rng = np.random.default_rng(0)
    truths = rng.normal(20, 3, 300)
    reports = truths[:, None] + rng.normal(0, 0.5, (300, 5))
    reports[250:, 0] = 0
    panel = panel_of(dict(zip("abcde", reports.T.tolist())), list(truths[:100]))
    width = widths(tl.replay(panel, tl.RBS(fusion="median")).rounds)
    assert width[200:250].mean() > 1.4 * width[50:100].mean()
    assert width[250:].mean() > 2 * width[200:250].mean()


def test_one_mistyped_truth_does_not_blow_up_the_width():
    rng = np.random.default_rng(0)
    truths = [20.0 + step for step in rng.normal(0, 2, 120)]
    reports = {"a": list(truths + rng.normal(0, 0.5, 120))}
    truths[60] *= 100
    width = widths(tl.replay(panel_of(reports, truths), tl.RBS()).rounds)
    assert width[61:].max() < 2 * width[30:60].max()


def test_exact_estimates_that_stop_being_exact_are_covered_again():
    rng = np.random.default_rng(0)
    truths = rng.normal(20, 3, 600)
    reports = truths + rng.normal(0, 1, 600) * (np.arange(600) >= 300)
    rounds = tl.replay(panel_of({"a": list(reports)}, list(truths)), tl.RBS()).rounds
    assert covered(rounds[1:300]).all() and covered(rounds[330:]).mean() > 0.8


@every_strategy
def test_nothing_leaves_the_range_that_all_values_have_kept(make):
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.geomspace(200, 0.5, 60)[:, None] * [1, 1.5, 1.3, 2]).astype(float)
    answers = (rng.random((60, 1)) < 0.5) ^ (rng.random((60, 4)) < [0, 0.2, 0.3, 0.8])
    for table, highest in [(counts, np.inf), (answers.astype(float), 1)]:
        panel = panel_of(dict(zip("abc", table[:, 1:].T.tolist())), table[:, 0].tolist())
        given = tl.replay(panel, make()).rounds[["low", "estimate", "high"]][1:]
        assert given.min(axis=None) == 0 and given.max(axis=None) <= highest


def test_a_negative_value_lifts_the_floor():
    rounds = tl.replay(panel_of({"a": [2.0, 2, 2]}, [5.0, -1, 2]), tl.RBS()).rounds
    assert rounds["low"][1] == 0 > rounds["low"][2]


@pytest.mark.parametrize("strategy", BUILT_IN)
@pytest.mark.parametrize("name", PANELS)
def test_coverage_and_width_on_real_panels(name, strategy):
    for seed in range(3):
        rounds = tl.replay(real_panel(name), built_in(strategy)(), budget=5, seed=seed).rounds[30:]
        assert np.isfinite(rounds[["low", "high"]]).all(axis=None)
        assert 0.87 <= covered(rounds).mean() <= 0.93
        assert widths(rounds).median() <= 1.5 * 2 * rounds["error"].quantile(0.9)


@pytest.mark.parametrize("name", NUMERIC_PANELS)
def test_coverage_holds_at_both_ends_of_the_estimates(name):
    panel = real_panel(name)
    rounds = tl.replay(panel, tl.Adaptive(), budget=5).rounds[panel.round_of >= 30].dropna(subset="error")
    by_fifth = covered(rounds).groupby(pd.qcut(rounds["estimate"].rank(method="first"), 5), observed=True).mean()
    assert 0.86 <= covered(rounds).mean() <= 0.94
    assert min(by_fifth.iloc[0], by_fifth.iloc[-1]) >= 0.82


def test_a_mistyped_first_truth_does_not_swell_the_intervals_for_long():
    reports = {"a": list(np.random.default_rng(0).normal(20.5, 0.3, 60))}
    clean, mistyped = (tl.replay(panel_of(reports, [first] + [20.5] * 59), tl.RBS()).rounds for first in (20.5, 205))
    assert widths(mistyped)[20:].mean() < 1.5 * widths(clean)[20:].mean()
