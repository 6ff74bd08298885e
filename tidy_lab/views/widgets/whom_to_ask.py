"""The course's first trade-off: what a choice of sources costs, and how far their mean falls from the truth."""

import numpy as np
import pandas as pd

from tidy_lab.checks import check_choice
from tidy_lab.panels.panel import Panel
from tidy_lab.text import plot_text
from tidy_lab.views.theme import OTHER_COLOURS
from tidy_lab.views.widgets.base import FigureWidget, row, slider

HOURS_SHOWN = 24


class WhomToAsk(FigureWidget):
    """A slider for each owner, whose first sensors are asked. The estimate is the mean of their reports.

    The picture shows the first day, and the error is over all the hours.

    Parameters
    ----------
    station : Panel
        From ``tl.weather_station``.

    Examples
    --------
    >>> widget = tl.views.WhomToAsk(tl.weather_station())
    >>> widget.sliders["club"].value = 2
    >>> widget.asked
    ['C1', 'C2', 'F1', 'U1']
    """

    def __init__(self, station: Panel):
        super().__init__((8.5, 3.6))
        check_choice("A feature of the station", "owner", station.sources.columns)
        self._sensors = station.sources.groupby("owner")["source"].agg(list)
        self._readings = pd.DataFrame(station.report_matrix(), columns=station.ids)
        self._truths = station.truths
        self._hours = np.arange(min(HOURS_SHOWN, len(station.truths))) + 1
        ax = self.figure.subplots()
        ax.set(xlabel="hour", ylabel="temperature (°C)")
        ax.plot(self._hours, self._truths[: len(self._hours)], color="black", label="the truth")
        self._dots = {}
        for owner, sensors in self._sensors.items():
            (self._dots[owner],) = ax.plot(*self._day_of(sensors), "o", markersize=4, alpha=0.7, label=plot_text(owner))
        (self._mean,) = ax.plot([], [], color=OTHER_COLOURS[0], linestyle="--", linewidth=2, label="their mean")
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
        self.caption = ax.set_title(" ", loc="left")
        self._move_only(*self._dots.values(), self._mean, self.caption)
        self.sliders = {owner: slider(str(owner), 1, 0, len(sensors)) for owner, sensors in self._sensors.items()}
        self._assemble(row(*self.sliders.values()), watch=self.sliders.values())

    def _day_of(self, sensors: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The hours and the values of these sensors' reports on the first day."""
        values = self._readings[sensors].head(HOURS_SHOWN).to_numpy()
        return self._hours.repeat(len(sensors)), values.ravel()

    def _draw(self) -> None:
        self.asked: list[str] = []
        for owner, sensors in self._sensors.items():
            chosen = sensors[: self.sliders[owner].value]
            self._dots[owner].set_data(*self._day_of(chosen))
            self.asked += chosen
        estimates = self._readings[self.asked].mean(axis="columns")
        self._mean.set_data(self._hours, estimates.head(HOURS_SHOWN))
        error = (estimates - self._truths).abs().mean()
        outcome = f"mean error over all {len(estimates)} hours: {error:.2f} °C" if self.asked else "no estimate"
        self.caption.set_text(f"Cost: {len(self.asked)} an hour; {outcome}")
