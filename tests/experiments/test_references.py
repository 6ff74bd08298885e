import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tidy_lab.experiments.references import reference_errors, reference_estimates

REPORTS = pd.DataFrame(
    [(r, s, v) for r, values in {1: (1, 2, 9), 2: (2, 4, 9), 4: (5, 7, 90)}.items() for s, v in zip("abc", values)],
    columns=["round", "source", "value"],
)


def panel():
    """Nobody reports in round 3, c has left by round 4, and the first truth arrives after the second."""
    truth = pd.DataFrame({"round": [1, 2, 3, 4], "truth": [2, 3, np.nan, 8], "known_from": [4, 3, 4, 5]})
    return tl.Panel(REPORTS, truth, pd.DataFrame({"source": list("abc"), "left": [np.nan, np.nan, 4]}))


def test_estimates_use_only_what_is_known_in_the_round():
    estimates = reference_estimates(panel())
    assert list(estimates.index) == [1, 2, 3, 4]
    np.testing.assert_array_equal(estimates["Mean of all"], [4, 5, np.nan, 6])
    np.testing.assert_array_equal(estimates["Median of all"], [2, 4, np.nan, 6])
    np.testing.assert_array_equal(estimates["Last known truth"], [np.nan, np.nan, 3, 3])


def test_errors_skip_the_first_rounds():
    assert reference_errors(panel(), 1) == {"Mean of all": 2, "Median of all": 1.5, "Last known truth": 5}
    with pytest.raises(ValueError, match="skip must be below"):
        reference_errors(panel(), 4)


def test_without_truth_there_is_no_error():
    assert np.isnan(list(reference_errors(tl.Panel(REPORTS)).values())).all()


def test_the_real_panel_agrees_with_a_plain_pivot():
    real = tl.load_dataset("pm10_germany")
    wide, truth = (
        real.reports.pivot(index="round", columns="source", values="value"),
        real.truth.set_index("round").truth,
    )
    expected = [(guess - truth).abs().iloc[30:].mean() for guess in (wide.T.mean(), wide.T.median(), truth.shift())]
    assert list(reference_errors(real, 30).values()) == pytest.approx(expected)
