import re

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tidy_lab.views.widgets.break_a_sensor import HOURS, break_sensor


@pytest.mark.parametrize(
    ("fault", "expected"),
    [("none", [84, 85, 86]), ("stuck", [84, 84, 84]), ("zero", [84, 0, 0]), ("drift", [84, 85.05, 86.1])],
)
def test_a_fault_spoils_one_sensor_from_hour_85(fault, expected):
    readings = pd.DataFrame({"A": HOURS, "B": HOURS}, index=HOURS, dtype=float)
    broken = break_sensor(readings, "B", fault)
    assert list(broken.loc[84:86, "B"]) == pytest.approx(expected)
    assert broken["A"].equals(readings["B"])


@pytest.fixture(scope="module")
def widget():
    return tl.views.BreakASensor()


def test_the_strategy_is_told_no_truth_after_hour_60(widget):
    assert list(np.flatnonzero(np.isfinite(widget.run.panel.truths)) + 1) == list(range(1, 61))


def test_the_title_gives_the_error_since_the_break_which_heeding_the_alarm_lowers():
    widget = tl.views.BreakASensor()
    widget.fault.value = "zero"
    errors = {}
    for name in widget.strategy.options:
        widget.strategy.value = name
        errors[name] = float(re.search(r"mean error (\S+)", widget.caption.get_text())[1])
    # The best sensor has about 40% of an inverse-variance mean's weight, and now reads 12 °C too low.
    assert errors["Adaptive"] < 0.5 and 3 < errors["Calibrated"] < 7


@pytest.mark.parametrize(("fault", "state"), [("stuck", "stuck"), ("zero", "stuck"), ("drift", "drifting")])
def test_the_alarm_names_the_broken_sensor_and_is_not_shown_before_its_hour(widget, fault, state):
    widget.hour.value = 144
    widget.sensor.value = "B"
    widget.fault.value = fault
    assert f"B is {state}" in widget.reasons.value and set(widget.run.health["source"]) == {"B"}
    picture = widget.image.value
    widget.hour.value = 84
    assert widget.reasons.value == "No alarm so far." and widget.image.value != picture
