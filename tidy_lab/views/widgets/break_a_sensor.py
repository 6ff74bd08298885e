"""Break a thermometer after the reference has gone, and watch the estimate, the interval and the alarm."""

import math
from typing import Any

import ipywidgets as ui
import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection

from tidy_lab.experiments.metrics import coverage, mae
from tidy_lab.experiments.replay import replay
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies import built_in
from tidy_lab.views.theme import GROUP_COLOURS, OTHER_COLOURS
from tidy_lab.views.widgets.base import FigureWidget, control, row, slider

HOURS = pd.RangeIndex(1, 145, name="round")
LAST_TRUTH = 60
FAULT_FROM = 85
FAULTS = ["none", "stuck", "zero", "drift"]
STRATEGIES = ["Adaptive", "Calibrated"]
DRIFT_AN_HOUR = 0.05  # °C, as are the following
SENSORS = pd.DataFrame({"bias": [0.6, -0.4, 0.9, -0.8, 0.3], "noise": [0.1, 0.15, 0.2, 0.2, 0.3]}, index=list("ABCDE"))
MEAN_TEMPERATURE = 12
DAILY_SWING = 4
WEATHER_NOISE = 0.3
HOURS_IN_A_DAY = 24
MARGIN = 1.05
ALARM = OTHER_COLOURS[0]
ESTIMATE = GROUP_COLOURS[0]


def break_sensor(readings: pd.DataFrame, sensor: str, fault: str) -> pd.DataFrame:
    """A copy of the readings, by hour and sensor, in which one sensor has this fault from `FAULT_FROM` on."""
    sound = readings[sensor]
    hours_broken = HOURS.to_numpy() - FAULT_FROM + 1
    broken = {"none": sound, "stuck": sound[FAULT_FROM - 1], "zero": 0.0, "drift": sound + DRIFT_AN_HOUR * hours_broken}
    return readings.assign(**{sensor: sound.mask(hours_broken > 0, broken[fault])})


class BreakASensor(FigureWidget):
    """Five thermometers, from A, the most precise, to E. Choose one to break, and slide through the hours.

    The strategy asks all five for 144 hours. It is told the truth up to hour 60, and the fault starts in hour 85.
    The picture uses the later truths, which the strategy never sees. ``Adaptive`` heeds the alarm, and
    ``Calibrated`` does not.

    Parameters
    ----------
    seed : int, default 0
        Draws the weather and the noise.

    Attributes
    ----------
    run : Run
        The replay that is shown. Its ``health`` holds the alarms.

    Examples
    --------
    >>> widget = tl.views.BreakASensor()
    >>> widget.fault.value = "stuck"
    >>> widget.run.health[["source", "state"]]
      source  state
    0      A  stuck
    """

    def __init__(self, seed: int = 0):
        super().__init__((9, 5))
        rng = np.random.default_rng(seed)
        day = -DAILY_SWING * np.cos(2 * np.pi * HOURS.to_numpy() / HOURS_IN_A_DAY)
        self._truths = pd.Series(rng.normal(MEAN_TEMPERATURE + day, WEATHER_NOISE), HOURS, name="truth")
        errors = rng.normal(SENSORS["bias"], SENSORS["noise"], (len(HOURS), len(SENSORS)))
        self._sound = pd.DataFrame(errors, HOURS, SENSORS.index).add(self._truths, axis="index").round(2)
        self.fault = control(ui.Dropdown, "Fault", 150, options=FAULTS, value="drift")
        self.sensor = control(ui.Dropdown, "Sensor", 130, options=list(SENSORS.index))
        self.strategy = control(ui.Dropdown, "Strategy", 190, options=STRATEGIES)
        self.hour = slider("hour", HOURS[-1], HOURS[0], HOURS[-1])
        self.reasons = ui.HTML()
        self._draw_frame()
        self._replay()
        choices = [self.fault, self.sensor, self.strategy]
        for choice in choices:
            choice.observe(self._replay, names="value")
        self._assemble(row(*choices, self.hour), watch=[*choices, self.hour], below=[self.reasons])

    def _draw_frame(self) -> None:
        readings, misses, alarms = self.figure.subplots(3, sharex=True, height_ratios=[3, 3, 1.5])
        for ax in (readings, misses, alarms):
            ax.axvspan(0, LAST_TRUTH + 0.5, color="0.94", linewidth=0)
            ax.axvline(FAULT_FROM, color="0.4", linestyle=":", linewidth=1)
        readings.set(ylabel="reading (°C)", ylim=(-1, 22))
        readings.text(2, 0, "the reference is there", color="0.4")
        self._others = LineCollection([], color="0.65", linewidths=1, label="the others")
        readings.add_collection(self._others)
        (self._chosen,) = readings.plot([], [], color=ALARM, label="your sensor")
        misses.set_ylabel("estimate − truth (°C)")
        misses.axhline(0, color="black", linewidth=1, label="the truth")
        (self._band,) = misses.fill([0], [0], color=ESTIMATE, alpha=0.2, linewidth=0, label="90% interval")
        (self._miss,) = misses.plot([], [], color=ESTIMATE, linewidth=1, label="estimate")
        alarms.set(xlabel="hour", xlim=(0, HOURS[-1]), ylabel="alarm", ylim=(len(SENSORS) - 0.5, -0.5))
        alarms.set_yticks(range(len(SENSORS)), SENSORS.index, fontsize="small")
        self._alarms = LineCollection([], color=ALARM, linewidths=8, capstyle="butt")
        alarms.add_collection(self._alarms)
        for ax in (readings, misses):
            ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
        self.caption = readings.set_title(" ", loc="left")
        self._misses_axes = misses
        self._move_only(self._others, self._chosen, self._band, self._miss, self._alarms, self.caption)

    def _replay(self, _change: Any = None) -> None:
        self._readings = break_sensor(self._sound, self.sensor.value, self.fault.value)
        reports = self._readings.reset_index().melt("round", var_name="source")
        panel = Panel(reports, self._truths.loc[:LAST_TRUTH].reset_index())
        self.run = replay(panel, built_in(self.strategy.value)(), budget=math.inf)
        self._misses = self.run.rounds.set_index("round")[["estimate", "low", "high"]].sub(self._truths, axis="index")
        farthest = self._misses.loc[LAST_TRUTH:].abs().max(axis=None)
        reach = max(1, MARGIN * farthest)
        self._misses_axes.set_ylim(-reach, reach)
        self._background = None  # the axis has changed

    def _draw(self) -> None:
        hour = self.hour.value
        readings = self._readings.loc[:hour]
        others = readings.columns.drop(self.sensor.value)
        self._others.set_segments([np.column_stack([readings.index, readings[other]]) for other in others])
        self._chosen.set_data(readings.index, readings[self.sensor.value])
        misses = self._misses.loc[:hour]
        self._miss.set_data(misses.index, misses["estimate"])
        bounded = misses.dropna()
        outline = [*bounded["low"].items(), *bounded["high"][::-1].items()]
        self._band.set_xy(np.reshape(outline, (-1, 2)))

        spells = self.run.health[self.run.health["since"] <= hour]
        bars = []
        reasons = []
        for source, state, since, until, why in spells.itertuples(index=False):
            end = hour + 1 if pd.isna(until) else min(until, hour + 1)
            place = SENSORS.index.get_loc(source)
            bars.append([(since, place), (end, place)])
            reasons.append(f"<b>Hour {since}: {source} is {state}.</b> {why}")
        self._alarms.set_segments(bars)
        self.reasons.value = "<br>".join(reasons) or "No alarm so far."
        self.caption.set_text(_score(misses.loc[FAULT_FROM:]) if hour >= FAULT_FROM else "No sensor has broken yet")


def _score(misses: pd.DataFrame) -> str:
    rounds = misses.assign(error=misses["estimate"].abs(), truth=0)
    held = f"the interval held {coverage(rounds):.0%} of the truths"
    return f"Since hour {FAULT_FROM}: mean error {mae(rounds):.2f} °C; {held}"
