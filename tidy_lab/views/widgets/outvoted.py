"""Truth discovery believes a majority, even one of copies."""

import numpy as np

from tidy_lab.panels.panel import Panel
from tidy_lab.strategies.crh import CRH
from tidy_lab.views.theme import GROUP_COLOURS
from tidy_lab.views.widgets.base import FigureWidget, row, slider

HONEST = ["U1", "U2", "F1", "F2"]
COPIES = [f"C{number}" for number in range(1, 9)]
TALLEST_SHARE = 0.4


class Outvoted(FigureWidget):
    """CRH's weights for four good thermometers, and for as many of the club's copies as the slider admits.

    Parameters
    ----------
    station : Panel
        From `tl.weather_station`.

    Examples
    --------
    >>> widget = tl.views.Outvoted(tl.weather_station())
    >>> widget.copies.value = 8
    >>> round(widget.error)
    1
    """

    def __init__(self, station: Panel):
        super().__init__((7.5, 3))
        self._reports = station.reports.pivot(index="round", columns="source", values="value")[HONEST + COPIES]
        self._truths = station.truths
        self.copies = slider("club's sensors", 1, 0, len(COPIES))
        ax = self.figure.subplots()
        honest = ax.bar(HONEST, 0, color=GROUP_COLOURS[0], label="good and independent")
        copies = ax.bar(COPIES, 0, color=GROUP_COLOURS[1], label="copies of a warm rooftop")
        self._bars = [*honest, *copies]
        ax.set(ylim=(0, TALLEST_SHARE), xlabel="sensor", ylabel="share of CRH's weight")
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
        self._caption = ax.set_title(" ", loc="left")
        self._move_only(*self._bars, self._caption)
        self._assemble(row(self.copies), watch=[self.copies])

    def _draw(self) -> None:
        admitted = HONEST + COPIES[: self.copies.value]
        estimates, weights = CRH().discover(self._reports[admitted].reindex(columns=HONEST + COPIES))
        self.error = float(np.abs(estimates - self._truths).mean())
        for bar, share in zip(self._bars, weights / weights.sum()):
            bar.set_height(share)
        self._caption.set_text(f"Mean error of the estimates: {self.error:.2f} °C")
