import pytest

import tidy_lab as tl
from tidy_lab.strategies import BUILT_IN, built_in
from tidy_lab.views.widgets.sweep_form import SweepForm


def test_every_parameter_of_every_strategy_and_world_starts_with_values_that_it_allows():
    form = SweepForm("malicious", None)
    for name in BUILT_IN:
        form.strategies[name].value = True
    owners = [tl.Scenario(), *(built_in(name)() for name in BUILT_IN)]
    assert set(form.parameter.options) == {"budget"}.union(*(owner.parameter_names() for owner in owners))
    for owner in owners:
        for name in owner.parameter_names():
            form.parameter.value = name
            assert len(form.values()) > 1, name
            for value in form.values():
                owner.with_parameters(**{name: value})


@pytest.mark.parametrize("world", ["malicious", "no_truth"])
def test_a_count_gets_whole_numbers_even_where_it_is_none(world):
    form = SweepForm(world, "truth_delay")
    form.high.value = 50
    assert repr(form.values()) == "[0, 12, 25, 38, 50]"


def test_steps_are_short_and_the_ends_stay_as_typed():
    form = SweepForm("malicious", "share")
    form.steps.value = 20
    assert form.values()[:3] == [0, 0.0474, 0.0947] and len(form.values()) == 20
    form.low.value, form.high.value, form.steps.value = 0.00012345, 0.0009, 4
    assert form.values() == [0.00012345, 0.000382, 0.000641, 0.0009]
    form.low.value, form.high.value, form.steps.value = 0, 0.9, 5
    assert form.values() == [0, 0.225, 0.45, 0.675, 0.9]


def test_the_number_of_runs_follows_the_controls():
    form = SweepForm("malicious", "share")
    form.strategies["CRH"].value = True
    form.seeds.value = 100
    assert form.size.value == "Runs: 2,000 (strategies 4 × values 5 × seeds 100)"
    form.parameter.value = "topics"
    form.steps.value = 50  # there are only five whole numbers from 1 to 5
    assert form.size.value.startswith("Runs: 2,000")
    form.parameter.value = "two_sided"
    assert form.size.value.startswith("Runs: 800")
    form.seeds.value = 10**6
    assert form.size.value.startswith("8,000,000 runs are more than")


def test_the_parameters_follow_the_strategies_and_a_typed_range_stays():
    form = SweepForm("malicious", "psi")
    form.low.value = 0.25
    form.strategies["OBS"].value = form.strategies["RBS"].value = False
    assert (form.parameter.value, form.low.value) == ("psi", 0.25)
    form.strategies["DBS"].value = False
    assert "psi" not in form.parameter.options and (form.parameter.value, form.low.value) == ("budget", 1)
    assert form.size.value == "Choose at least one strategy."
