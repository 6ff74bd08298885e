import pytest

import tidy_lab as tl


def test_the_copies_win_once_they_are_the_majority():
    widget = tl.views.Outvoted(tl.weather_station())
    (ax,) = widget.figure.axes
    widget.copies.value = 3
    shares = [bar.get_height() for bar in ax.patches]
    assert min(shares[:4]) > max(shares[4:7]) > 0 == max(shares[7:])
    assert widget.error < 0.1

    widget.copies.value = 5
    shares = [bar.get_height() for bar in ax.patches]
    assert max(shares[:4]) < min(shares[4:9])
    assert widget.error == pytest.approx(1, abs=0.1)  # the rooftop's bias
