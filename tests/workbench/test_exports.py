"""Loggers' files on which advice can go wrong, and other shifts of the reference's clock."""

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.workbench.invented import EXPORTS, drifting, matrix_panel, words
from tidy_lab.workbench import Study

pytestmark = pytest.mark.filterwarnings("error")
HOUR_LATE = (EXPORTS / "05_hour_late_reports.csv", EXPORTS / "05_hour_late_reference.csv")


def test_a_reference_stamped_an_hour_late_gets_no_advice_but_the_remedy():
    study = Study(tl.read_panel(*HOUR_LATE))
    assert "No advice" in words(study) and 'truth_shift="-1h"' in words(study)
    assert not study.sources["keep"].any() and not {"formula", "errors", "short_lists"} & set(study.tables())
    assert Study(study.panel, trust_clock=True).advice is not None


def test_with_the_remedy_the_quick_sensor_is_kept():
    study = Study(tl.read_panel(*HOUR_LATE, truth_shift="-1h"))
    assert "Keep quick, and use the formula" in words(study)
    assert study.advice.split.error == pytest.approx(0.15, abs=0.02)


def test_without_the_code_minus_200_the_mean_errs_little():
    study = Study(tl.read_panel(EXPORTS / "06_code_minus_200.csv", missing=-200))
    assert study.errors.set_index("strategy")["mae"]["Mean of all"] == pytest.approx(0.958, abs=5e-4)
    assert list(study.tables()["formula"]["source"]) == ["elm", "oak"]  # oak answers when elm does not


def test_a_gain_error_is_undone():
    formula = Study(tl.read_panel(EXPORTS / "14_gain_error.csv")).tables()["formula"]
    assert list(formula["source"]) == ["double"] and formula["slope"][0] == pytest.approx(0.5, abs=0.005)


def shifted(step, lag, seed=0):
    rng = np.random.default_rng(seed)
    level = 20 + 5 * drifting(rng, (600, 1), memory=0.95)
    panel = matrix_panel(level + rng.normal(0, 0.5, (600, 3)), level[:, 0])
    reports, truth = panel.reports, panel.truth.eval(f"round = round + {lag}")
    if step:
        reports, truth = (
            t.assign(round=pd.Timestamp(2031, 1, 1) + t["round"] * pd.Timedelta(step)) for t in (reports, truth)
        )
    return Study(tl.Panel(reports, truth))


@pytest.mark.parametrize(
    ("step", "lag", "remedy", "is_a_fault"),
    [
        ("1min", 120, "-2h", True),
        ("10min", -1, "10min", True),
        ("1h", -5, "5h", True),
        ("1D", 1, "-1D", True),
        ("7D", -1, "7D", False),
        (None, 2, -2, True),
        (None, -1, 1, False),
    ],
)
def test_a_shift_is_named_and_stops_the_advice_unless_forecasts_would_look_the_same(step, lag, remedy, is_a_fault):
    assert shifted(step, lag).shift == (lag, remedy, is_a_fault)


def test_no_shift_is_seen_where_there_is_none():
    assert [shifted("1h", 0, seed).shift for seed in range(5)] == [None] * 5
    unrelated = [np.random.default_rng(seed).normal(size=(14, 11)) for seed in range(20)]
    assert not any(Study(matrix_panel(cells[:, 1:], cells[:, 0])).shift for cells in unrelated)
