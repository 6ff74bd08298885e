import re
import threading
from base64 import b64decode
from io import BytesIO

import pandas as pd
import pytest

import tidy_lab as tl
from tidy_lab.strategies.adaptive.strategy import PARTS
from tidy_lab.views.widgets import sweep_explorer


def explorer(*arguments, strategies=("DBS",), seeds=1):
    widget = tl.views.SweepExplorer(*arguments)
    for name, box in widget.form.strategies.items():
        box.value = name in strategies
    widget.form.seeds.value = seeds
    widget.form.steps.value = 2
    return widget


def click_and_wait(*buttons):
    before = set(threading.enumerate())
    for button in buttons:
        button.click()
    for thread in set(threading.enumerate()) - before:
        thread.join(60)


def repeated(widget):
    return eval(widget.code, {"tl": tl})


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
    widget.run()
    assert widget.message.value == "All 2 runs are done." and widget.image.value != blank
    assert list(widget.results[parameter].unique()) == values
    for value, error in zip(values, widget.results["mae"]):
        assert re.search(rf"<td>{value}(\.0)?</td>\s*<td>{error:.3f}</td>", widget.takeaway.value)
    assert "\n" not in widget.code
    pd.testing.assert_frame_equal(repeated(widget), widget.results)


def test_adaptive_can_be_swept_part_by_part():
    widget = explorer(strategies=["Adaptive"])
    part = next(iter(PARTS))
    widget.form.parameter.value = "without"
    widget.form.choices.value = f"(), {part}"
    widget.run()
    assert list(widget.results["without"].unique()) == [(), part]
    pd.testing.assert_frame_equal(repeated(widget), widget.results)


def test_the_download_is_the_table_and_any_metric_is_drawn_without_running_again():
    widget = explorer(strategies=["RBS"], seeds=2)
    widget.metric.value = "width"
    widget.run()
    results = widget.results
    download = b64decode(re.search(r"base64,([^']*)'", widget.takeaway.value)[1])
    pd.testing.assert_frame_equal(pd.read_csv(BytesIO(download)), results)
    widget.metric.value = "coverage"
    means = results.groupby("share")["coverage"].mean()
    assert list(widget.figure.axes[0].lines[0].get_ydata()) == pytest.approx(list(means))
    assert f"{means[0]:.3f}" in widget.takeaway.value and widget.results is results


def test_results_are_drawn_as_they_come_and_stop_keeps_them(monkeypatch):
    monkeypatch.setattr(sweep_explorer, "SECONDS_BETWEEN_DRAWINGS", 0)
    widget = explorer(strategies=["RBS"], seeds=3)
    pictures = set()

    def watch(change):
        pictures.add(widget.image.value)
        if change.new == 3:
            widget.stop_button.click()

    widget.progress.observe(watch, names="value")
    click_and_wait(widget.run_button)
    assert len(pictures) == 3 and widget.message.value.startswith("Stopped after 3 of 6 runs")
    assert len(widget.results) == 3 and set(widget.results["mae"]) < set(repeated(widget)["mae"])
    widget.progress.unobserve(watch, names="value")
    widget.run()
    assert len(widget.results) == 6


def test_an_interrupt_keeps_the_finished_runs_and_frees_the_buttons():
    widget = explorer(strategies=["RBS"])

    def interrupt(_change):
        raise KeyboardInterrupt

    widget.progress.observe(interrupt, names="value")
    with pytest.raises(KeyboardInterrupt):
        widget.run()
    assert len(widget.results) == 1 and not widget.run_button.disabled


def test_a_new_explorer_stops_the_sweep_of_an_old_one():
    old = explorer(strategies=["RBS"])
    old.progress.observe(lambda _change: explorer(), names="value")
    old.run()
    assert len(old.results) == 1


def test_a_metric_that_was_not_measured_asks_for_a_run():
    widget = explorer(strategies=["RBS"])
    widget.run()
    widget.metric.value = "coverage"
    assert widget.figure.axes[0].texts[0].get_text() == "Run a sweep to see its coverage here"


def test_a_double_click_gives_one_sweep():
    widget = explorer(strategies=["RBS"])
    seen = []
    widget.progress.observe(lambda change: seen.append(change.new), names="value")
    click_and_wait(widget.run_button, widget.run_button)
    assert seen == [1, 2]


def test_runs_without_a_score_are_explained(monkeypatch):
    widget = explorer("no_truth", "budget", strategies=["RBS"])
    widget.metric.value = "coverage"  # without a truth there is no interval
    widget.run()
    assert "Runs with no coverage: 2." in widget.takeaway.value
    monkeypatch.setattr(tl.RBS, "fuse", lambda *_: 1 / 0)
    widget.run()
    assert "Runs that failed: 2. The first: ZeroDivisionError" in widget.takeaway.value
    assert "no coverage" not in widget.takeaway.value


def test_a_world_that_cannot_be_drawn_gets_a_message_and_the_finished_runs_stay():
    widget = explorer("malicious", "missing", strategies=["RBS"])
    widget.form.high.value = 1
    widget.run()
    assert "There are no reports" in widget.message.value and len(widget.results) == 1


def test_a_bad_range_gets_a_message_and_the_last_results_stay():
    widget = explorer(strategies=["RBS"])
    widget.run()
    results, picture = widget.results, widget.image.value
    for name, value, message in [
        ("high", 80, "share must be a number from 0 to 1, not 80"),
        ("low", 2, "From must be below To"),
        ("steps", 10**9, "Steps must be a number from 2 to 100"),
        ("seeds", 0, "Seeds must be"),
        ("budget", 0.5, "A budget of 0.5 buys nothing"),
        ("budget", 0, "budget must be a number above 0"),
    ]:
        box = getattr(widget.form, name)
        usual, box.value = box.value, value
        widget.run()
        assert message in widget.message.value
        assert widget.results is results and widget.image.value == picture and not widget.run_button.disabled
        box.value = usual


def test_typed_values_stay_text():
    widget = explorer("malicious", "linkage")
    widget.form.choices.value = "<i>ward</i>"
    widget.run()
    assert "&lt;i&gt;ward" in widget.message.value


@pytest.mark.parametrize(("parameter", "fixed"), [("churn", "share 0.5, budget 5"), ("share", "budget 5")])
def test_the_title_states_what_was_held_fixed(parameter, fixed):
    widget = explorer("malicious", parameter, strategies=["RBS"])
    widget.run()
    assert widget.figure.axes[0].get_title() == f"World malicious, {fixed}, from round 31"
