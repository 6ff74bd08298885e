"""The model of a source, and Calibrated, against hand calculations and panels whose lines are known."""

import numpy as np
import pytest

import tidy_lab as tl
from tests.support import panel_of
from tidy_lab.strategies.calibration import Calibration, fit_lines, inverse_variance, median

BOTH = np.arange(2)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_calibrated_by_hand():
    # Round 1 has no lines yet, so the estimate is the mean, 11.5. The errors are +4 and -1.
    # The reports lie 2.5 from their median, so the weights are 10² / (10² + 4²) and 10² / (10² + 1²).
    weights = np.array([100 / 116, 100 / 101])
    # The typical miss is 2.5, and counts as one imaginary report.
    spreads = np.array([(4 + 2.5) / 2, (1 + 2.5) / 2])
    evidence = weights * [16, 1]
    biases = [4, -1] * evidence / (evidence + 3 * spreads**2)
    second = np.average([24, 19] - biases, weights=spreads**-2)
    run = tl.replay(panel_of({"a": [14, 24], "b": [9, 19]}, [10, 20]), tl.Calibrated(), budget=2)
    assert second == pytest.approx(19.926, abs=0.001)
    np.testing.assert_allclose(run.rounds["estimate"], [11.5, second])


def test_the_online_lines_approach_the_true_ones(rng):
    calibration = Calibration()
    calibration.make_room(2)
    for truth in rng.normal(20, 10, 300):
        calibration.learn(BOTH, [truth + 5, 2 * truth] + rng.normal(0, [1, 0.5]), truth)
    np.testing.assert_allclose(calibration.offset, [-5, 0], atol=0.6)
    np.testing.assert_allclose(calibration.slope, [1, 0.5], atol=0.03)


@pytest.mark.parametrize("when", [0, 1, 30])
def test_a_mistyped_truth_does_not_bend_a_line(rng, when):
    truths = np.where(np.arange(60) == when, 205, 20.5)
    reports = {name: 20.5 + rng.normal(0, 0.1, 60) for name in "abcdefgh"}
    estimates = tl.replay(panel_of(reports, list(truths)), tl.Calibrated()).rounds["estimate"]
    assert (estimates - 20.5).abs().max() < 0.3


def test_it_asks_the_most_precise_for_their_cost(rng):
    truths = rng.normal(20, 5, 200)
    reports = {name: truths + rng.normal(0, sd, 200) for name, sd in {"dear": 0.9, "a": 1, "b": 1, "poor": 5}.items()}
    run = tl.replay(panel_of(reports, list(truths), query_cost=[2, 1, 1, 1]), tl.Calibrated(), budget=2)
    assert set(run.queries.query("round > 150")["source"]) == {"a", "b"}


def test_it_is_as_strong_as_the_textbook_method_on_the_bundled_panel():
    errors = tl.compare(tl.load_dataset("pm10_germany"), [tl.Calibrated()], budgets=5, seeds=4, skip=30)
    assert errors["mae"].mean() < 1.05 * 2.90


@pytest.mark.parametrize("gain", [2, 1000, 0.001, -1])
@pytest.mark.parametrize("mistyped", [None, "truth", "report"])
def test_a_short_batch_gives_a_clear_gain(rng, gain, mistyped):
    truths = rng.normal(20, 5, 14)
    reports = gain * (truths + 3 + rng.normal(0, 0.1, 14))
    truths[5] *= 100 if mistyped == "truth" else 1
    reports[5] *= 100 if mistyped == "report" else 1
    lines = fit_lines(reports[:, None], truths)
    assert lines.slope.item() == pytest.approx(1 / gain, rel=0.03)
    assert lines.offset.item() == pytest.approx(-3, abs=0.7)


def test_a_batch_agrees_with_least_squares_on_plenty_of_clean_data(rng):
    truths = rng.normal(20, 5, 3000)
    reports = 1.3 * truths - 2 + rng.normal(size=3000)
    gain, bias = np.polyfit(truths, reports, 1)
    lines = fit_lines(np.where(rng.random(3000) < 0.1, np.nan, reports)[:, None], truths)
    np.testing.assert_allclose(np.ravel(lines), [-bias / gain, 1 / gain, np.sqrt(2 / np.pi) / 1.3], rtol=0.05)


def test_a_batch_leaves_alone_what_it_cannot_judge():
    truths = np.array([1.0, 2, 3, 4, 5, np.nan])
    unseen = [np.nan] * 5 + [7]
    lines = fit_lines(np.column_stack([truths, unseen, np.full(6, 3.0)]), truths)
    np.testing.assert_allclose(np.array(lines)[:, :2].T, [[0, 1, 0], [0, 1, np.nan]], atol=1e-12)
    assert lines.offset[2] + 3 * lines.slope[2] == pytest.approx(3)  # a constant source gives the mean truth


def test_two_points_do_not_make_a_steep_line():
    assert fit_lines([[12.0], [9.0]], [10.0, 10.5]).slope.item() == pytest.approx(1, abs=0.05)


def test_the_small_helpers():
    np.testing.assert_allclose(inverse_variance(np.array([1.0, 2])), [0.8, 0.2])
    np.testing.assert_allclose(inverse_variance(np.array([0.0, 0, 2])), [0.5, 0.5, 0])
    assert [median(np.array(values)) for values in ([3, 1, 2], [4, 1, 2, 9])] == [2, 3]
