from tidy_lab.views.widgets.beta import BetaEvidence


def test_the_sliders_set_the_opinion():
    widget = BetaEvidence()
    widget.good.value = widget.bad.value = 0
    assert widget.caption.get_text() == "trust 0.500; 90% sure of 0.05 to 0.95"
    flat = widget.image.value
    widget.good.value = 1  # The distribution function is p², so the ends are √0.05 and √0.95.
    assert widget.caption.get_text() == "trust 0.667; 90% sure of 0.22 to 0.97"
    assert widget.image.value != flat
    widget.prior.value, widget.bad.value = 0.1, 1
    assert widget.caption.get_text().startswith("trust 0.300")
