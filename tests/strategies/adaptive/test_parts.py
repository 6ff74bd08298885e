"""Each part of Adaptive against a hand calculation or plain linear algebra."""

import numpy as np
import pandas as pd
import pytest

from tidy_lab.framework.features import Features
from tidy_lab.strategies.adaptive.blend import Blend
from tidy_lab.strategies.adaptive.estimators import consensus, regression_weights, robust_location, vote
from tidy_lab.strategies.adaptive.forecast import Forecast
from tidy_lab.strategies.adaptive.likeness import Likeness
from tidy_lab.strategies.adaptive.memory import Judged, Memory
from tidy_lab.strategies.adaptive.selection import choose
from tidy_lab.strategies.adaptive.shrinkage import shrink
from tidy_lab.strategies.adaptive.trail import Trail
from tidy_lab.strategies.protocol import Reports


def chosen(loadings, noise, budget, costs=None, hope=None):
    ones = np.ones(len(noise))
    hope, costs = (ones if given is None else np.array(given, float) for given in (hope, costs))
    return choose(np.array(loadings, float), np.array(noise, float), hope, 0 * ones, costs, float(budget))


def test_a_noisier_but_independent_source_beats_a_near_copy():
    positions, gains = chosen([[1, 1], [1, 1], [1, 0]], [0.1, 0.2, 1.5], budget=2)
    assert positions.tolist() == [0, 2]
    left = 1 - 1 / 2.01
    assert gains[[0, 2]] == pytest.approx([1 / 2.01, left / (left + 1.5**2)])


def test_precision_is_bought_by_its_price_and_hope():
    loadings, noise = [[1], [1], [1]], [1.0, 1.5, 1.6]
    assert chosen(loadings, noise, budget=3, costs=[3, 1, 1])[0].tolist() == [1, 2]
    assert chosen(loadings, noise, budget=1, hope=[1, 1, 3])[0].tolist() == [2]


def test_regression_weights_are_the_gaussian_conditional_mean():
    rng = np.random.default_rng(0)
    loadings, noise = rng.normal(size=(6, 4)), rng.uniform(0.5, 2, 6)
    expected = np.linalg.solve(loadings @ loadings.T + np.diag(noise**2), loadings[:, 0])
    np.testing.assert_allclose(regression_weights(loadings, noise), expected)


def test_the_consensus_pulls_a_wild_report_in_to_twice_the_median_deviation():
    assert consensus(np.array([9.0, 10, 11, 12, -999])) == pytest.approx((9 + 10 + 11 + 12 + 8) / 5)


def test_the_robust_estimate_all_but_ignores_a_wild_report():
    assert robust_location(np.array([9.0, 10, 11, 500]), np.ones(4), 0.0, 1e6) == pytest.approx(10, abs=0.01)


@pytest.mark.parametrize(("lie", "truth"), [(1, 5), (-1, 6)])
def test_a_minority_wins_the_vote_if_only_the_majority_can_be_lying(lie, truth):
    usual = np.sort(np.linspace(-0.01, 0.01, 26) + lie * (np.arange(26) % 3 == 0))
    assert vote(np.array([5.0, 5.001, 6, 6.001, 6.002]), usual, 0.3, 5.5, 5.0) == pytest.approx(truth, abs=0.01)


def test_the_blend_finds_the_mixture_whose_errors_cancel():
    blend, rng = Blend(np.ones(3)), np.random.default_rng(0)
    for batch in range(200):
        shared, other = rng.normal(size=2)
        blend.add(np.array([shared, -3 * shared, other]), batch)
    blend.refit()
    np.testing.assert_allclose(blend.weights, [0.75, 0.25, 0], atol=0.01)


def test_shrinkage_believes_a_long_record_and_not_a_short_one():
    estimates = np.array([*np.tile([0.9, 1.1], 20), 3, 3])
    fitted = shrink(estimates, np.array([100.0] * 40 + [1e4, 0.01]), np.ones((42, 1)), (10.0, 0.1, 0.1)).fitted
    assert fitted[-2:] == pytest.approx([3, 1.05], abs=0.02)


def test_profiles_multiply_to_the_kernel():
    features = Features.from_table(pd.DataFrame({"height": [0.0, 0, 2, 2], "make": list("abab"), "same": 1}))
    sources = np.arange(4)
    coordinates = Likeness(features, sources, np.ones(4)).profiles(features, sources)[:, 1:]
    broad = np.exp(-np.array([0, 3, 4, 7]) / 2)
    np.testing.assert_allclose(coordinates @ coordinates[0], 0.6 * broad + 0.4 * broad**6)


def test_the_forecast_recovers_an_autoregression():
    values, rng = np.zeros(5001), np.random.default_rng(0)
    for index in range(5000):
        values[index + 1] = 2 + 0.8 * values[index] + rng.normal()
    forecast = Forecast(values[1:], values[:-1], np.ones(5000), noise=1.0)
    assert (forecast.expected(15), forecast.spread) == pytest.approx((14, 1), rel=0.03)


def test_memory_is_bounded_and_favours_the_type_of_query():
    memory = Memory()
    for index in range(400):
        memory.add(Judged("rare" if index == 398 else "usual", np.array([index % 7]), np.ones(1), index, 0))
    evidence = memory.evidence("rare")
    assert evidence.truths.tolist() == list(range(100, 400))
    assert evidence.weights[-2:] == pytest.approx([0.998, 1 / 1.0998])


def test_an_older_truth_does_not_replace_a_newer_one():
    trail, source = Trail(), np.array([0])
    trail.make_room(1)
    for index in range(2):
        trail.note_estimate(index, Reports(source, np.array([12.0])), 11.0)
    trail.note_truth(1, Reports(source, np.array([12.0])), 10.0, 0.0)
    trail.note_truth(0, Reports(source, np.array([12.0])), 99.0, 0.0)
    carried, fresh = trail.carry_forward(3, source, np.array([16.0]), np.array([2.0]))
    assert (trail.previous, trail.unjudged[0], carried[0], fresh[0]) == (10, 0, 12, 0.85)
