import numpy as np
import pytest

from tests.workbench.invented import drifting
from tidy_lab.experiments.paired import compare_errors


def test_six_rounds_worked_by_hand():
    # The errors are 1 + 0.5 cos(3π(t + ½)/6): the third wave alone, whose power is 0.25 × 6 / 2. Its neighbours
    # correlate below 0, so nothing is added for memory. Three waves are used, and Student's t with 3 degrees is 3.182.
    errors = 1 + 0.5 * np.cos(np.pi * (np.arange(6) + 0.5) / 2)
    margin = 3.182 * np.sqrt(0.75 / 3 / 6)
    expected = (-1, np.exp(-margin) - 2, np.exp(margin) - 2, 0.5)
    assert compare_errors(errors, np.full(6, 2)) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("memory", "batch"), [(0, 1), (0.8, 1), (0.9, 1), (0, 25)])
def test_equally_good_methods_seldom_seem_to_differ(memory, batch):
    rng, batches, claims = np.random.default_rng(0), np.arange(200) // batch, 0
    for _ in range(500):
        errors = np.abs(drifting(rng, (200, 2), memory) + rng.normal(size=(200, 2))[batches] * (batch > 1)).T
        claims += compare_errors(*errors, batches).verdict != "unclear"
    assert claims / 500 < 0.08


def test_a_halved_error_with_memory_is_found_in_180_rounds():
    rng = np.random.default_rng(0)
    pairs = (np.abs(drifting(rng, (180, 2), memory=0.8)).T for _ in range(200))
    assert np.mean([compare_errors(errors / 2, rival).verdict == "better" for errors, rival in pairs]) >= 0.85


def test_a_gain_that_depends_on_the_seed_is_no_claim():
    rival = np.abs(np.random.default_rng(0).normal(size=(1, 200)))
    comparison = compare_errors(rival * [[0.4], [1.3], [1.0]], rival)
    assert comparison.difference < 0 < comparison.high


def test_only_shared_rounds_count_and_a_few_prove_nothing():
    comparison = compare_errors([1, np.nan, 1, 1], [5, 100, 7, np.nan])
    assert comparison[:3] == (-5, -np.inf, np.inf)
    assert compare_errors([np.nan], [1]).verdict == compare_errors([0] * 9, [0] * 9).verdict == "unclear"
    assert compare_errors([0] * 9, [1, 2, 3] * 3).verdict == "better"
    with pytest.raises(ValueError, match="same rounds"):
        compare_errors([1, 2], [1])
