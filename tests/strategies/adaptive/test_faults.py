"""Adaptive when the reference ends, is mistyped or freezes, and when the level leaves all that it has seen."""

import numpy as np
import pytest

import tidy_lab as tl
from tests.strategies.adaptive.deployment import FAULTS, deploy
from tests.support import panel_of

CHANGE = 100  # the position of the round in which the trouble starts
ROUNDS = 200


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def against_the_median(reports, truths, given, start=CHANGE):
    """Adaptive's error from `start`, when it is `given` these truths, over that of the median of a random five."""
    panel = panel_of({f"s{number}": column for number, column in enumerate(reports.T)}, list(given))
    ours, plain = (tl.replay(panel, each).rounds["estimate"] for each in (tl.Adaptive(), tl.RBS(fusion="median")))
    assert (ours >= 0).all()
    return (ours - truths)[start:].abs().mean() / (plain - truths)[start:].abs().mean()


def until_the_change(truths):
    return np.where(np.arange(ROUNDS) < CHANGE, truths, np.nan)


@pytest.mark.parametrize("fault", FAULTS)
def test_it_survives_the_best_source_breaking_after_the_last_truth(fault):
    ratio, coverage = deploy(tl.load_dataset("pm10_germany"), fault, budget=3)
    assert ratio < 1.3
    assert coverage > 0.75


@pytest.mark.parametrize("when", [0, 1, 40])
def test_a_mistyped_truth_does_no_harm(rng, when):
    truths = np.full(100, 20.5)
    given = np.where(np.arange(100) == when, 205, truths)
    assert against_the_median(rng.normal(20.5, 0.1, (100, 8)), truths, given, start=0) < 1.2


def test_sensors_that_agree_exactly_outweigh_a_mistyped_first_truth():
    panel = panel_of({name: [20.5] * 100 for name in "abcdefgh"}, [205] + [20.5] * 99)
    np.testing.assert_allclose(tl.replay(panel, tl.Adaptive()).rounds["estimate"], 20.5, atol=0.01)


@pytest.mark.parametrize("step", [0.1, 1])
def test_the_sensors_are_believed_when_the_reference_freezes(rng, step):
    truths = 50 + rng.normal(0, step, ROUNDS).cumsum() + 3 * np.sin(np.arange(ROUNDS) / 10)
    given = truths[np.minimum(np.arange(ROUNDS), CHANGE)]
    assert against_the_median(truths[:, None] + rng.normal(0, 0.3, (ROUNDS, 9)), truths, given) < 1.5


@pytest.mark.parametrize("with_truths", [True, False])
@pytest.mark.parametrize("rounds_of_falling", [1, 50])
@pytest.mark.parametrize("variation", [0, 0.2])
def test_it_follows_a_fall_from_1000_to_1(rng, with_truths, rounds_of_falling, variation):
    fallen = np.clip((np.arange(ROUNDS) + 1 - CHANGE) / rounds_of_falling, 0, 1)
    truths = 1000 ** (1 - fallen) * rng.lognormal(0, variation, ROUNDS)
    reports = truths[:, None] * rng.normal(rng.normal(1, 0.02, 9), 0.05, (ROUNDS, 9))
    given = truths if with_truths else until_the_change(truths)
    assert against_the_median(reports, truths, given, start=CHANGE + rounds_of_falling - 1) < 1.5


@pytest.mark.parametrize("with_truths", [True, False])
@pytest.mark.parametrize("step", [1, -15])
def test_it_follows_a_steady_quantity_that_steps(rng, with_truths, step):
    truths = 20 + step * (np.arange(ROUNDS) >= CHANGE) + rng.normal(0, 0.01, ROUNDS)
    given = truths if with_truths else until_the_change(truths)
    assert against_the_median(truths[:, None] + rng.normal(0, 0.3, (ROUNDS, 9)), truths, given) < 1.5
