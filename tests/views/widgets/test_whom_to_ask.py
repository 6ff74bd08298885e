import pandas as pd

import tidy_lab as tl


def test_the_cost_and_the_error_are_those_of_the_first_sensors_of_each_owner():
    readings = {"a1": [10, 20], "a2": [13, 23], "b1": [7, 20]}
    reports = pd.DataFrame(readings).assign(round=[1, 2]).melt("round", var_name="source")
    truth = pd.DataFrame({"round": [1, 2], "truth": [10, 20]})
    sources = pd.DataFrame({"source": list(readings), "owner": ["a", "a", "b"]})
    widget = tl.views.WhomToAsk(tl.Panel(reports, truth, sources))
    first = widget.image.value
    assert widget.caption.get_text() == "Cost: 2 an hour; mean error over all 2 hours: 0.75 °C"
    widget.sliders["a"].value = 2
    assert widget.caption.get_text() == "Cost: 3 an hour; mean error over all 2 hours: 0.50 °C"
    assert widget.image.value != first
    widget.sliders["a"].value = widget.sliders["b"].value = 0
    assert widget.caption.get_text() == "Cost: 0 an hour; no estimate"
