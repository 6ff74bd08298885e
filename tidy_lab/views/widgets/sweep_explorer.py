"""A sweep without code, which hands back its table and the code that reproduces it."""

from base64 import b64encode
from html import escape
from typing import Any

import ipywidgets as ui
import numpy as np
import pandas as pd

import tidy_lab as tl
from tidy_lab.checks import check_choice, check_number
from tidy_lab.experiments.paper import THRESHOLD, WARMUP
from tidy_lab.strategies.adaptive.strategy import PARTS
from tidy_lab.views.curves import plot_errors
from tidy_lab.views.widgets.base import FigureWidget, row

STRATEGIES = ["DBS", "OBS", "MBS", "RBS", "Bandit", "Adaptive"]
REAL_WORLD = "pm10_germany"
MOST_STEPS, MOST_SEEDS = 100, 1000

# Where the boxes start. Any other number starts from half to twice its default.
_RANGES = {"budget": (1, 25), "share": (0, 0.9), "churn": (0, 0.3), "missing": (0, 0.9), "tail": (1, 5)}
_RANGES |= dict.fromkeys(["psi", "conformity", "honest_reliability", "malicious_reliability", "smoothness"], (0, 1))
_RANGES |= {"season": (1, 4), "cost_ratio": (1, 16), "sleep": (0, 80), "truth_delay": (0, 50), "topics": (1, 3)}
_RANGES |= {"truth_batch": (1, 30), "experts": (0, 0.2)}
_CHOICES = {
    "layout": "profiles, equal, scattered",
    "features": "profile, imitated, useless",
    "newcomer_trust": "group, flat",
    "training_pairs": "observed, all",
    "linkage": "average, single, complete",
    "pick": "random, trusted",
    "revision": "interval, evidence",
    "allocation": "proportional, optimum",
    "fusion": "mean, median",
    "without": ", ".join(["()", *PARTS]),
}
_WORDS = {"true": True, "false": False, "()": ()}


class SweepExplorer(FigureWidget):
    """Pick a world, strategies, a parameter and its range, and press Run.

    Afterwards `results` is the table of runs, and `code` the line that reproduces it.
    """

    def __init__(self, world: str = "malicious", parameter: str | None = None):
        super().__init__(figsize=(7.5, 3.4))
        self.results: pd.DataFrame | None = None
        self.code = ""
        self._axes = self.figure.add_subplot()
        worlds = [*tl.Scenario.names(), REAL_WORLD]
        check_choice("world", world, worlds)
        self.world = _control(ui.Dropdown, "World", 240, options=worlds, value=world)
        self.strategies = {name: _tick(name, name in ("DBS", "OBS", "RBS")) for name in STRATEGIES}
        self.paper_settings = _tick(f"The paper's thresholds ({THRESHOLD}) and warm-up", True)
        self.parameter = _control(ui.Dropdown, "Parameter", 260)
        self.low, self.high = _control(ui.FloatText, "From", 130), _control(ui.FloatText, "To", 120)
        self.steps = _control(ui.IntText, "Steps", 120, value=5)
        self.choices = _control(ui.Text, "Values", 370)
        self.budget = _control(ui.FloatText, "Budget", 140, value=5)
        self.seeds = _control(ui.IntText, "Seeds", 120, value=5)
        self.button = ui.Button(description="Run", button_style="primary", layout={"width": "90px"})
        self.progress = ui.FloatProgress(min=0, max=1)
        self.message, self.takeaway = ui.HTML(), ui.HTML()

        self.world.observe(self._enter_world, names="value")
        for tick in self.strategies.values():
            tick.observe(self._offer_parameters, names="value")
        self._enter_world()
        parameter = parameter or ("budget" if world == REAL_WORLD else "share")
        check_choice("parameter", parameter, self.parameter.options)
        self.parameter.value = parameter
        self.parameter.observe(self._suggest_values, names="value")
        self._suggest_values()
        self.button.on_click(self.run)
        self._assemble(
            row(self.world, self.paper_settings),
            row(*self.strategies.values()),
            row(self.parameter, self.low, self.high, self.steps, self.choices),
            row(self.budget, self.seeds, self.button, self.progress),
            self.message,
            below=(self.takeaway,),
        )

    def run(self, _button: Any = None) -> None:
        """Sweep as the controls say. If they make no sense, say why and keep the last results."""
        self.button.disabled, self.progress.value, self.message.value = True, 0, "Running…"
        message = ""
        try:
            self._sweep()
        except ValueError as error:
            message = f"<b style='color: #D55E00'>{escape(str(error))}</b>"
        else:
            self._redraw()
            self.takeaway.value = self._takeaway()
        finally:
            self.button.disabled, self.message.value = False, message

    def _draw(self) -> None:
        self._axes.clear()
        if self.results is None:
            self._axes.set_axis_off()
            self._axes.text(0.5, 0.5, "Choose a sweep, then press Run", ha="center", color="0.4")
        else:
            plot_errors(self.results, self._swept, ax=self._axes, xlabel=self._swept, title=self._title)

    def _sweep(self) -> None:
        name, world, strategies = self.parameter.value, self.world.value, self._chosen_strategies()
        if not strategies:
            raise ValueError("Tick at least one strategy.")
        check_number("Seeds", self.seeds.value, 1, MOST_SEEDS)
        grid = {name: self._values()}
        budgets = grid.pop("budget", _plain(self.budget.value))
        warmup = WARMUP if self.paper_settings.value else 0
        options = {"budgets": budgets, "seeds": self.seeds.value, "warmup": warmup, "skip": WARMUP}
        real = world == REAL_WORLD
        source = tl.load_dataset(world) if real else tl.Scenario.named(world)
        self.results = tl.sweep(source, strategies, grid, **options, progress=self._show_progress)
        arguments = [
            f"tl.{'load_dataset' if real else 'Scenario.named'}({world!r})",
            f"[{', '.join(f'tl.{strategy!r}' for strategy in strategies)}]",
            repr(grid),
            *(f"{option}={value!r}" for option, value in options.items()),
        ]
        self.code, self._swept = f"tl.sweep({', '.join(arguments)})", name
        fixed = {"share": None if real else vars(source)["share"], "budget": budgets}
        stated = "".join(f", {key} {value}" for key, value in fixed.items() if value and key != name)
        self._title = f"World {world}{stated}, from round {WARMUP + 1}"

    def _show_progress(self, done: int, total: int) -> None:
        self.progress.value = done / total

    def _takeaway(self) -> str:
        assert self.results is not None
        runs = self.results.assign(**{self._swept: self.results[self._swept].map(str)})
        means = runs.pivot_table("mae", "strategy", self._swept, sort=False).rename_axis(index=None)
        csv = b64encode(self.results.to_csv(index=False).encode()).decode()
        return (
            f"<div class='jp-RenderedHTMLCommon'>{means.to_html(float_format='{:.3f}'.format, border=0)}</div>"
            f"<a download='sweep.csv' href='data:text/csv;base64,{csv}'><u>Download all {len(runs)} runs as CSV</u></a>"
            ", or repeat them, after <code>import tidy_lab as tl</code>, with:"
            f"<pre style='white-space: pre-wrap; word-break: normal; line-height: 1.4; user-select: all'>"
            f"{escape(self.code)}</pre>"
        )

    def _chosen_strategies(self) -> list[tl.Strategy]:
        kinds = [getattr(tl, name) for name, tick in self.strategies.items() if tick.value]
        thresholds = ["agreement_threshold", "trust_threshold"] if self.paper_settings.value else []
        return [kind(**{name: THRESHOLD for name in thresholds if name in kind.parameter_names()}) for kind in kinds]

    def _defaults(self) -> dict[str, Any]:
        """Every parameter that can be swept now, with the value that it has otherwise."""
        defaults: dict[str, Any] = {"budget": 5}
        for strategy in self._chosen_strategies():
            defaults |= strategy.parameters()
        return defaults if self.world.value == REAL_WORLD else defaults | vars(tl.Scenario.named(self.world.value))

    def _enter_world(self, _change: Any = None) -> None:
        self.paper_settings.value = self.world.value in ("malicious", "dependent")
        self._offer_parameters()

    def _offer_parameters(self, _change: Any = None) -> None:
        names, current = sorted(self._defaults()), self.parameter.value
        typed = {control: control.value for control in (self.low, self.high, self.choices)}
        self.parameter.options = names  # this resets the selection, and with it the range
        self.parameter.value = current if current in names else "budget"
        if current in names:
            for control, value in typed.items():
                control.value = value

    def _suggest_values(self, _change: Any = None) -> None:
        name = self.parameter.value
        default = self._defaults()[name]
        listed = isinstance(default, bool | str | tuple)
        if listed:
            self.choices.value = "False, True" if isinstance(default, bool) else _CHOICES.get(name, str(default))
        else:
            around = (default / 2, default * 2) if default else (0, 1)
            self.low.value, self.high.value = _RANGES.get(name, around)
        for control in (self.low, self.high, self.steps):
            control.layout.display = "none" if listed else None
        self.choices.layout.display = None if listed else "none"
        self.budget.disabled = name == "budget"

    def _values(self) -> list[Any]:
        default = self._defaults()[self.parameter.value]
        if isinstance(default, bool | str | tuple):
            words = (word.strip(" '\"") for word in self.choices.value.split(","))
            return list(dict.fromkeys(_WORDS.get(w.lower(), w) for w in words if w))
        if not -np.inf < self.low.value < self.high.value < np.inf:
            raise ValueError(f"From must be below To, but the range is {self.low.value:g} to {self.high.value:g}.")
        check_number("Steps", self.steps.value, 2, MOST_STEPS)
        values = np.linspace(self.low.value, self.high.value, self.steps.value)
        return list(dict.fromkeys(map(_plain, values.round() if isinstance(default, int) else values)))


def _plain(number: float) -> float:
    """As a person would type it: 0.3 for 0.30000000000000004, and 5 for 5.0."""
    number = float(f"{number:.10g}")
    return int(number) if number.is_integer() else number


def _control(kind: type, label: str, width: int, **traits: Any) -> Any:
    return kind(description=label, style={"description_width": "initial"}, layout={"width": f"{width}px"}, **traits)


def _tick(label: str, value: bool) -> ui.Checkbox:
    return ui.Checkbox(value=value, description=label, indent=False, layout={"width": "auto", "margin": "2px 10px"})
