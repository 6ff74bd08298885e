import numpy as np
import pytest

import tidy_lab as tl
from tests.support import PANELS, panel_of
from tidy_lab.loop.intervals import ConformalWidth
from tidy_lab.strategies import BUILT_IN, built_in


def test_the_width_is_a_conformal_quantile_that_adapts():
    width = ConformalWidth()
    assert np.isnan(width.half_width())
    for error in range(1, 100):
        width.update(error, np.nan)
    assert width.half_width() == 90  # the 90th of 99, as 0.9 × (99 + 1)
    width.update(100, 90)
    assert width.half_width() == 93  # a miss makes the level 0.918, and 0.918 × 101 = 92.7


def test_an_interval_uses_only_errors_that_are_known():
    rounds = tl.replay(panel_of({"a": [1.0, 5.0]}, [3.0, 5.0]), tl.RBS()).rounds
    np.testing.assert_array_equal(rounds[["low", "high"]], [[np.nan, np.nan], [3, 7]])


def test_a_warm_up_does_not_make_intervals_too_narrow():
    panel = tl.simulate(tl.Scenario.dependent(0.0, rounds=160))
    rounds = tl.replay(panel, tl.RBS(), budget=3, warmup=100).rounds[100:]
    assert rounds["truth"].between(rounds["low"], rounds["high"]).mean() > 0.8


@pytest.mark.parametrize("strategy", BUILT_IN)
@pytest.mark.parametrize("name", PANELS)
def test_coverage_and_width_on_real_panels(name, strategy):
    panel = tl.load_dataset(name)
    for seed in range(3):
        rounds = tl.replay(panel, built_in(strategy)(), budget=5, seed=seed).rounds[30:]
        assert np.isfinite(rounds[["low", "high"]]).all(axis=None)
        assert 0.87 <= rounds["truth"].between(rounds["low"], rounds["high"]).mean() <= 0.93
        assert (rounds["high"] - rounds["low"]).median() <= 1.5 * 2 * rounds["error"].quantile(0.9)
