import math
import statistics

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

import tidy_lab as tl
from tests.support import panel_of

both = pytest.mark.parametrize("method", [tl.CRH, tl.CATD])


def batch(seed):
    """Forty questions on very different scales, and seven sources of unequal noise, with gaps."""
    rng = np.random.default_rng(seed)
    reports = (rng.normal(10, 3, (40, 1)) + rng.normal(0, np.linspace(1, 2, 7), (40, 7))) * rng.lognormal(0, 2, (40, 1))
    return np.where(rng.random(reports.shape) < np.linspace(0, 0.4, 7), np.nan, reports)


def published(matrix, weigh, estimate, iterations):
    """The loop of both papers, on plain lists. `weigh` gets each source's normalised deviations."""
    claims = [{source: value for source, value in enumerate(row) if not math.isnan(value)} for row in matrix]
    truths = [statistics.median(claim.values()) for claim in claims]
    for _ in range(iterations):
        deviations = [[] for _ in matrix[0]]
        for claim, truth in zip(claims, truths):
            for source, value in claim.items():
                deviations[source].append((value - truth) / statistics.pstdev(claim.values()))
        weights = weigh(deviations)
        truths = [estimate([(value, weights[source]) for source, value in claim.items()]) for claim in claims]
    return truths, weights


def crh_weights(deviations):
    losses = [statistics.fmean(map(abs, own)) for own in deviations]
    return [-math.log(loss / sum(losses)) for loss in losses]


def weighted_median(claims):
    half = sum(weight for _, weight in claims) / 2
    for value, _ in claims:
        if sum(w for v, w in claims if v < value) < half and sum(w for v, w in claims if v > value) <= half:
            return value


def catd_weights(deviations):
    return [chi2.ppf(0.025, len(own)) / (sum(d**2 for d in own) + 1e-12) for own in deviations]


def weighted_mean(claims):
    return sum(value * weight for value, weight in claims) / sum(weight for _, weight in claims)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("iterations", [1, 40])
@pytest.mark.parametrize(
    ("method", "weigh", "estimate"), [(tl.CRH, crh_weights, weighted_median), (tl.CATD, catd_weights, weighted_mean)]
)
def test_a_batch_agrees_with_the_papers_formulas(method, weigh, estimate, iterations, seed):
    truths, weights = published(batch(seed), weigh, estimate, iterations)
    found, found_weights = method().discover(batch(seed), iterations)
    np.testing.assert_allclose(found, truths, rtol=1e-4)
    np.testing.assert_allclose(found_weights / found_weights.sum(), np.divide(weights, sum(weights)), atol=1e-4)


def test_crh_online_nears_the_batch_weights_when_a_batch_repeats():
    _, weights = published(batch(0), crh_weights, weighted_median, 40)
    panel = panel_of(pd.DataFrame(np.tile(batch(0), (10, 1))).astype(object).where(pd.notna, None).to_dict("list"))
    played = tl.replay(panel, tl.CRH(), budget=math.inf).strategy
    mean_losses = pd.Series(played.losses[:7] / played.counts[:7], panel.ids).sort_index()
    np.testing.assert_allclose(-np.log(mean_losses / mean_losses.sum()), weights, rtol=0.1)
    assert not np.allclose(math.log(7), weights, rtol=0.1)  # equal weights would not pass


def test_crh_by_hand():
    # Round 1: the median is 1, so the losses are as 1 : 0 : 4. With the imaginary report of 5/3 they are 8 : 5 : 17,
    # and the weights are log(30/8) = 1.32, log(30/5) = 1.79 and log(30/17) = 0.57, of which half the sum is 1.84.
    for second, expected in [((10, 20, 30), 20), ((20, 10, 30), 20), ((30, 10, 20), 20), ((10, None, 30), 10)]:
        panel = panel_of(dict(zip("abc", zip((0, 1, 5), second))))
        assert tl.replay(panel, tl.CRH()).rounds["estimate"].tolist() == [1, expected]
    strategy = tl.replay(panel_of({"a": [0], "b": [1], "c": [5]}), tl.CRH()).strategy
    np.testing.assert_allclose(strategy.losses, np.array([1, 0, 4]) / math.sqrt(14 / 3), atol=1e-8)


def test_catd_by_hand():
    # Round 1: the variance is 14/3, so the squared deviations from the median are 3/14, 0 and 48/14, with mean 17/14.
    # A table gives χ²(0.025) = 0.05064 for two reports, the imaginary one included, and 0.000982 for newcomer d's one.
    panel = panel_of({"a": [0, 10], "b": [1, 20], "c": [5, 30], "d": [None, 100]})
    weights = [0.05064 / 20, 0.05064 / 17, 0.05064 / 65, 0.000982 / 17]
    expected = [2, np.average([10, 20, 30, 100], weights=weights)]
    assert tl.replay(panel, tl.CATD()).rounds["estimate"].tolist() == pytest.approx(expected, rel=1e-4)


@both
def test_it_asks_a_stranger_first_and_then_the_heaviest(method):
    panel = panel_of({"a": [0] * 3, "b": [1] * 3, "c": [9] * 3, "new": [None, None, 1]})
    asked = tl.replay(panel, method(), budget=2, warmup=1).queries.groupby("round")["source"].agg(set)
    assert asked[2] == {"a", "b"}
    assert "new" in asked[3]


@both
def test_a_stranger_that_takes_the_whole_budget_is_tried_only_once(method):
    panel = panel_of(
        {"a": [1.0] * 9, "b": [1.0] * 9, "c": [9.0] * 9, "dear": [None] + [1.0] * 8}, query_cost=[1, 1, 1, 2]
    )
    assert (tl.replay(panel, method(), budget=2, warmup=1).queries["source"] == "dear").sum() == 1


@both
def test_the_truth_changes_nothing(method):
    panel = tl.simulate(tl.Scenario.named("heavy_tails", n_sources=12, rounds=30))
    told, untold = (tl.replay(p, method()).rounds["estimate"] for p in (panel, tl.Panel(panel.reports)))
    assert told.equals(untold)


@both
def test_a_batch_may_be_unanimous_or_have_holes(method):
    estimates, weights = method().discover([[0.1, 0.1, np.nan], [np.nan] * 3, [7, np.nan, np.nan]])
    np.testing.assert_allclose(estimates, [0.1, np.nan, 7])
    assert weights[2] == 0
    with pytest.raises(ValueError, match="a row per question"):
        method().discover([1, 2, 3])
