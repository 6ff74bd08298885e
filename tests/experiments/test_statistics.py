import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tidy_lab.experiments.statistics import anova, mean_errors, tukey


def runs(errors, **columns):
    return pd.DataFrame({"strategy": "A", "seed": range(len(errors)), "mae": errors, **columns})


def test_the_interval_is_students():
    # The standard error is 1/√3, and tables give t = 4.303 for two degrees of freedom.
    (row,) = mean_errors(runs([1, 2, 3]), ["strategy"]).itertuples()
    assert (row.mae, row.low, row.high) == pytest.approx((2, 0, 2 + 2.484), abs=1e-3)


def test_one_seed_gives_no_interval():
    assert mean_errors(runs([1.0]), ["strategy"])[["low", "high"]].isna().all(axis=None)


def test_budgets_are_never_mixed_in_silence():
    both = pd.concat([runs([1, 2], budget=5), runs([3, 4], budget=25)])
    with pytest.raises(ValueError, match="several values of 'budget'"):
        mean_errors(both, ["strategy"])
    with pytest.raises(ValueError, match="no column 'share'"):
        mean_errors(both, ["share"])


def test_anova_by_hand():
    # Between: 42/2, within: 6/6, so F = 21. With (2, d) degrees of freedom, p = (1 + 2F/d)^(-d/2) = 1/512.
    assert anova({"a": [0, 1, 2], "b": [1, 2, 3], "c": [5, 6, 7]}) == pytest.approx(1 / 512)


@pytest.mark.parametrize(("critical", "level"), [(4.20, 0.05), (5.50, 0.01)])
def test_tukey_meets_the_printed_critical_values_for_four_groups_of_four(critical, level):
    base = np.array([-1, -1, 1, 1]) * np.sqrt(3)  # variance 4, so a mean's standard error is 1
    p = tukey({"a": base, "b": base + critical, "c": base, "d": base - critical}, against="a")
    assert p == pytest.approx({"b": level, "c": 1, "d": level}, abs=2e-4)


def test_tukey_agrees_with_scipy_on_unequal_sizes():
    rng = np.random.default_rng(0)
    samples = {size: rng.normal(size / 5, 1, size) for size in (4, 7, 12)}
    expected = stats.tukey_hsd(*samples.values()).pvalue[1]
    assert tukey(samples, against=7) == pytest.approx({4: expected[0], 12: expected[2]})


@pytest.mark.parametrize("samples", [{"a": [1, 2]}, {"a": [1, 2], "b": [1]}, {"a": [1, 2], "b": [1, np.nan]}])
def test_too_little_to_test_is_refused(samples):
    with pytest.raises(ValueError, match="at least two"):
        anova(samples)
