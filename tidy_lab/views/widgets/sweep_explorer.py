"""A sweep without code, which hands back its table and the code that reproduces it."""

import math
import time
from base64 import b64encode
from html import escape
from itertools import product
from threading import Event, Lock, Thread
from typing import ClassVar
from weakref import WeakSet

import ipywidgets as ui
import pandas as pd

from tidy_lab.experiments.metrics import METRICS
from tidy_lab.experiments.plan import Sweep
from tidy_lab.views.curves import plot_errors
from tidy_lab.views.theme import OTHER_COLOURS
from tidy_lab.views.widgets.base import FigureWidget, button, control, row
from tidy_lab.views.widgets.sweep_form import SweepForm

SECONDS_BETWEEN_DRAWINGS = 1.0


class SweepExplorer(FigureWidget):
    """Pick a world, strategies, a parameter and its range, and press Run.

    The sweep goes on in the background and is drawn as it grows. Stop keeps the runs that are done. Another metric
    can be drawn without running again, but "coverage" and "width" take longer, so choose one before you press Run.

    Parameters
    ----------
    world : str, default "malicious"
        One of ``tl.Scenario.names()``, or "pm10_germany".
    parameter : str, optional
        "budget", or a parameter of the world or of DBS, OBS or RBS. By default "share", or "budget" on real data.

    Attributes
    ----------
    results : DataFrame or None
        The finished runs of the latest sweep.
    code : str
        The line that repeats that sweep, in full.

    Examples
    --------
    >>> tl.views.SweepExplorer("dependent", "psi").form.size.value
    'Runs: 75 (strategies 3 × values 5 × seeds 5)'
    """

    _explorers: ClassVar[WeakSet["SweepExplorer"]] = WeakSet()

    def __init__(self, world: str = "malicious", parameter: str | None = None):
        super().__init__(figsize=(7.5, 3.4))
        self.results: pd.DataFrame | None = None
        self.code = ""
        self._axes = self.figure.add_subplot()
        self._busy = Lock()
        self._stopping = Event()
        self.form = SweepForm(world, parameter)
        self.run_button = button("Run", self._start, button_style="primary")
        self.stop_button = button("Stop", self._stop, disabled=True)
        self.progress = ui.IntProgress(layout={"width": "200px"})
        self.metric = control(ui.Dropdown, "Metric", 180, options=list(METRICS), value="mae")
        self.message = ui.HTML()
        self.takeaway = ui.HTML()
        actions = row(self.run_button, self.stop_button, self.progress, self.metric)
        self._assemble(*self.form.rows, actions, self.message, watch=[self.metric], below=[self.takeaway])
        for older in self._explorers:  # running a cell again takes away the old Stop button
            older._stop()
        self._explorers.add(self)

    def run(self) -> None:
        """Sweep as the controls say, and wait for the end. If they make no sense, say why and keep the last results.

        Examples
        --------
        >>> explorer = tl.views.SweepExplorer()
        >>> explorer.form.seeds.value = 1
        >>> explorer.run()
        >>> len(explorer.results)
        15
        """
        self._busy.acquire()
        self._sweep(seconds_between_drawings=math.inf)

    def _start(self) -> None:
        """In a thread, because a busy kernel would not hear Stop. The second half of a double click finds it locked."""
        if self._busy.acquire(blocking=False):
            Thread(target=self._sweep, args=[SECONDS_BETWEEN_DRAWINGS], daemon=True).start()

    def _stop(self) -> None:
        self._stopping.set()
        self.stop_button.disabled = True

    def _sweep(self, seconds_between_drawings: float) -> None:
        self._stopping.clear()
        self.run_button.disabled = True
        self.stop_button.disabled = False
        try:
            self._follow(self._plan(), seconds_between_drawings)
        except Exception as error:  # JupyterLab would show it only in its log
            self.message.value = _warning(str(error))
            if not isinstance(error, ValueError):
                raise
        finally:
            self.stop_button.disabled = True
            self.run_button.disabled = False
            self._busy.release()

    def _plan(self) -> Sweep:
        """Check the sweep that the form describes. Only then do the last results give way."""
        arguments = self.form.arguments(self.metric.value)
        plan = Sweep(**arguments)
        self.results = None
        self.code = self.form.code(arguments)
        self._swept = self.form.parameter.value
        # A row without a score for every point, so that the axis and the legend are whole from the start.
        labels = [type(strategy).__name__ for strategy in arguments["strategies"]]
        self._points = pd.DataFrame(product(labels, self.form.values()), columns=["strategy", self._swept])
        fixed = {"share": getattr(arguments["world"], "share", None), "budget": arguments["budgets"]}
        stated = "".join(f", {name} {value}" for name, value in fixed.items() if value and name != self._swept)
        self._title = f"World {self.form.world.value}{stated}, from round {arguments['skip'] + 1}"
        return plan

    def _follow(self, plan: Sweep, seconds_between_drawings: float) -> None:
        self.progress.value = 0
        self.progress.max = len(plan)
        self.message.value = f"0 of {len(plan):,} runs are done."
        self._redraw()
        drawn = time.monotonic()
        try:
            for done, _ in enumerate(plan.runs(), start=1):
                self.progress.value = done
                self.message.value = f"{done:,} of {len(plan):,} runs are done."
                if self._stopping.is_set():
                    break
                if time.monotonic() - drawn > seconds_between_drawings:
                    self.results = plan.table()
                    self._redraw()
                    drawn = time.monotonic()
        finally:  # also when the kernel is interrupted
            self.results = plan.table()
            self._redraw()
            self.message.value = _outcome(len(self.results), len(plan))

    def _draw(self) -> None:
        metric = self.metric.value
        self._axes.clear()
        if self.results is None or metric not in self.results:
            self._axes.set_axis_off()
            self._axes.text(0.5, 0.5, f"Run a sweep to see its {metric} here", ha="center", color="0.4")
            self.takeaway.value = ""
            return
        runs = pd.concat([self._points.assign(seed=-1), self.results[["strategy", self._swept, "seed", metric]]])
        plot_errors(runs, self._swept, metric=metric, ax=self._axes, xlabel=self._swept, title=self._title)
        self.takeaway.value = _gaps(self.results, metric) + self._table(runs, metric) + self._download(self.results)

    def _table(self, runs: pd.DataFrame, metric: str) -> str:
        headings = runs[self._swept].astype(object).map(str)
        means = runs.groupby([headings, "strategy"], sort=False)[metric].mean().unstack(sort=False)
        table = means.reset_index().rename_axis(columns=None)
        html = table.to_html(index=False, float_format="{:.3f}".format, na_rep="–", border=0)
        return f"<div class='jp-RenderedHTMLCommon'>{html}</div>"

    def _download(self, results: pd.DataFrame) -> str:
        csv = b64encode(results.to_csv(index=False).encode()).decode()
        link = (
            f"<a download='sweep.csv' href='data:text/csv;base64,{csv}'><u>Download these {len(results):,} runs</u></a>"
        )
        style = "white-space: pre-wrap; word-break: normal; line-height: 1.4; user-select: all"
        code = f"<pre style='{style}'>{escape(self.code)}</pre>"
        return f"{link} as CSV, or repeat the whole sweep, after <code>import tidy_lab as tl</code>, with:{code}"


def _outcome(done: int, planned: int) -> str:
    if done == planned:
        return f"All {done:,} runs are done."
    return f"Stopped after {done:,} of {planned:,} runs, which are kept. The last points may rest on fewer seeds."


def _gaps(results: pd.DataFrame, metric: str) -> str:
    """Why some runs are missing from the plot."""
    failures = results["failure"].dropna() if "failure" in results else []
    reasons = []
    if len(failures):
        reasons.append(f"Runs that failed: {len(failures):,}. The first: {next(iter(failures))}.")
    if unscored := results[metric].isna().sum() - len(failures):
        reasons.append(f"Runs with no {metric}: {unscored:,}. They had no estimate, truth or interval to score.")
    return _warning(" ".join(reasons))


def _warning(text: str) -> str:
    return f"<b style='color: {OTHER_COLOURS[0]}'>{escape(text)}</b>"
