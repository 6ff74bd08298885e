import re
from base64 import b64decode
from io import BytesIO

import pandas as pd
import pytest

import tidy_lab as tl
from tidy_lab.views.widgets.sweep_explorer import SweepExplorer


def explorer(*arguments):
    widget = SweepExplorer(*arguments)
    widget.seeds.value = widget.steps.value = 2
    return widget


@pytest.mark.parametrize(
    ("world", "parameter", "values"),
    [
        ("malicious", "share", [0, 0.9]),
        ("malicious", "interval", [15, 60]),
        ("dependent", "newcomer_trust", ["group", "flat"]),
        ("sleepers", "two_sided", [False, True]),
        ("pm10_germany", "budget", [1, 25]),
    ],
)
def test_the_line_of_code_reproduces_the_table(world, parameter, values):
    widget = explorer(world, parameter)
    blank = widget.image.value
    widget.button.click()
    assert widget.message.value == "" and widget.image.value != blank
    assert list(widget.results[parameter].unique()) == values
    assert "\n" not in widget.code
    pd.testing.assert_frame_equal(eval(widget.code, {"tl": tl}), widget.results)


def test_adaptive_can_be_swept_part_by_part():
    widget = explorer()
    widget.strategies["Adaptive"].value = True
    widget.parameter.value, widget.choices.value = "without", "(), bias"
    widget.run()
    assert list(widget.results["without"].unique()) == [(), "bias"]
    pd.testing.assert_frame_equal(eval(widget.code, {"tl": tl}), widget.results)


def test_the_download_is_the_table_and_the_bar_fills_step_by_step():
    widget, seen = explorer(), []
    widget.progress.observe(lambda change: seen.append(change.new), names="value")
    widget.run()
    assert len(seen) > 2 and seen == sorted(seen) and seen[-1] == 1
    download = b64decode(re.search(r"base64,([^']*)'", widget.takeaway.value)[1])
    pd.testing.assert_frame_equal(pd.read_csv(BytesIO(download)), widget.results)


def test_every_parameter_starts_with_values_that_it_allows():
    widget = explorer()
    for tick in widget.strategies.values():
        tick.value = True
    owners = [tl.Scenario(), *(getattr(tl, name)() for name in widget.strategies)]
    assert set(widget.parameter.options) == {"budget"}.union(*(owner.parameter_names() for owner in owners))
    for owner in owners:
        for name in owner.parameter_names():
            widget.parameter.value = name
            for value in widget._values():
                owner.with_parameters(**{name: value})


@pytest.mark.parametrize(
    ("control", "value", "message"),
    [
        ("high", 80, "share must be a number from 0 to 1, not 80"),
        ("low", 2, "From must be below To"),
        ("steps", 10**9, "Steps must be a number from 2 to 100"),
        ("seeds", 0, "Seeds must be"),
        ("budget", 0, "budget must be a number above 0"),
    ],
)
def test_a_bad_range_gets_a_message_and_the_last_results_stay(control, value, message):
    widget = explorer()
    widget.run()
    results, picture = widget.results, widget.image.value
    getattr(widget, control).value = value
    widget.run()
    assert message in widget.message.value
    assert widget.results is results and widget.image.value == picture and not widget.button.disabled


def test_typed_values_stay_text():
    widget = explorer("malicious", "linkage")
    widget.choices.value = "<i>ward</i>"
    widget.run()
    assert "&lt;i&gt;ward" in widget.message.value


def test_the_parameters_follow_the_strategies_and_a_typed_range_stays():
    widget = explorer("malicious", "psi")
    widget.low.value = 0.25
    widget.strategies["OBS"].value = widget.strategies["RBS"].value = False
    assert (widget.parameter.value, widget.low.value) == ("psi", 0.25)
    widget.strategies["DBS"].value = False
    assert "psi" not in widget.parameter.options and (widget.parameter.value, widget.low.value) == ("budget", 1)
    widget.run()
    assert "at least one strategy" in widget.message.value


@pytest.mark.parametrize(("parameter", "fixed"), [("churn", "share 0.5, budget 5"), ("share", "budget 5")])
def test_the_title_states_what_was_held_fixed(parameter, fixed):
    widget = explorer("malicious", parameter)
    widget.run()
    assert widget.figure.axes[0].get_title() == f"World malicious, {fixed}, from round 31"
