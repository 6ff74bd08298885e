import numpy as np
import pytest

from tests.workbench.invented import drifting
from tidy_lab.workbench.uncertainty import error_difference


def test_four_blocks_worked_by_hand():
    # Without one round the ratios are 5/6, 4/6, 5/6, 4/6: their logs have a variance of ln(1.25)² / 4, which the
    # jackknife multiplies by 3. They alternate, so nothing is added for memory. Student's t with 3 degrees is 3.182.
    margin = 3.182 * np.log(1.25) / 2 * np.sqrt(3)
    result = error_difference(np.array([[1.0, 2, 1, 2]]), np.full((1, 4), 2.0), np.arange(4), risk=0.05)
    assert result == pytest.approx((-0.5, 1.5 * np.exp(-margin) - 2, 1.5 * np.exp(margin) - 2), abs=1e-3)


@pytest.mark.parametrize(("memory", "batch"), [(0, 1), (0.9, 1), (0, 25)])
def test_equally_good_methods_seldom_seem_to_differ(memory, batch):
    rng, batches, claims = np.random.default_rng(0), np.arange(200) // batch, 0
    for _ in range(400):
        errors = np.abs(drifting(rng, (200, 2), memory) + rng.normal(size=(200, 2))[batches] * (batch > 1)).T
        _, low, high = error_difference(errors[:1], errors[1:], batches, risk=0.05)
        claims += not low < 0 < high
    assert claims / 400 < 0.08


def test_a_real_gain_is_seen_unless_the_truths_came_in_three_batches():
    errors = np.abs(np.random.default_rng(0).normal(size=(2, 150))) * [[0.5], [1]]
    assert error_difference(errors[:1], errors[1:], np.arange(150), risk=0.001)[2] < 0
    assert error_difference(errors[:1], errors[1:], np.arange(150) // 50, risk=0.001)[1:] == (-np.inf, np.inf)


def test_a_gain_that_depends_on_the_seed_is_no_claim():
    rival = np.abs(np.random.default_rng(0).normal(size=(1, 200)))
    difference, _, high = error_difference(rival * [[0.4], [1.3], [1.0]], rival, np.arange(200), risk=0.05)
    assert difference < 0 < high
