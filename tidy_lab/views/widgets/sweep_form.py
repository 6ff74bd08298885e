"""The explorer's controls, and the arguments of the sweep that they describe."""

import math
from typing import Any, get_args, get_type_hints

import ipywidgets as ui
import numpy as np

from tidy_lab.checks import check_choice, check_number, parse_value, split_values
from tidy_lab.experiments.metrics import METRICS, WITHOUT_INTERVALS
from tidy_lab.experiments.paper import THRESHOLD, WARMUP
from tidy_lab.panels.datasets import load_dataset
from tidy_lab.panels.scenario import Scenario
from tidy_lab.strategies import BUILT_IN, built_in
from tidy_lab.strategies.adaptive.strategy import PARTS
from tidy_lab.strategies.protocol import Strategy
from tidy_lab.views.widgets.base import control, row, tick

REAL_WORLD = "pm10_germany"
PAPER_WORLDS = ("malicious", "dependent")
TICKED = ("DBS", "OBS", "RBS")
MOST_STEPS = 100
MOST_RUNS = 20_000
STEP_DIGITS = 3

# Where the boxes start. Any other number starts from half to twice its default, or else from 0 to 1.
RANGES = {
    **dict.fromkeys(["psi", "conformity", "honest_reliability", "malicious_reliability", "smoothness"], (0, 1)),
    **dict.fromkeys(["share", "missing", "poor_share"], (0, 0.9)),
    **dict.fromkeys(["churn", "experts", "faulty"], (0, 0.2)),
    **dict.fromkeys(["season", "tail", "topics", "items"], (1, 5)),
    **dict.fromkeys(["budget", "cost_ratio", "truth_batch"], (1, 25)),
    **dict.fromkeys(["sleep", "truth_delay"], (0, 60)),
    "truth_until": (10, 90),
}
CHOICES = {
    "layout": "profiles, equal, scattered",
    "features": "profile, imitated, useless",
    "fault": "stuck, zero, drift",
    "newcomer_trust": "group, flat",
    "training_pairs": "observed, all",
    "linkage": "average, single, complete",
    "pick": "random, trusted",
    "revision": "interval, evidence",
    "allocation": "proportional, optimum",
    "fusion": "mean, median",
    "without": ", ".join(["()", *PARTS]),
}


class SweepForm:
    """A world, some strategies, and one parameter with its values. `size` says how many runs that makes."""

    def __init__(self, world: str, parameter: str | None):
        worlds = [*Scenario.names(), REAL_WORLD]
        check_choice("world", world, worlds)
        self.world = control(ui.Dropdown, "World", 240, options=worlds, value=world)
        self.paper_settings = tick(f"The paper's thresholds ({THRESHOLD}) and warm-up", True)
        self.strategies = {name: tick(name, name in TICKED) for name in BUILT_IN}
        self.parameter = control(ui.Dropdown, "Parameter", 260)
        self.low = control(ui.FloatText, "From", 130)
        self.high = control(ui.FloatText, "To", 120)
        self.steps = control(ui.IntText, "Steps", 120, value=5, continuous_update=True)
        self.choices = control(ui.Text, "Values", 370)
        self.budget = control(ui.FloatText, "Budget", 140, value=5)
        self.seeds = control(ui.IntText, "Seeds", 120, value=5, continuous_update=True)
        self.size = ui.Label()
        self.rows = [
            row(self.world, self.paper_settings),
            row(*self.strategies.values()),
            row(self.parameter, self.low, self.high, self.steps, self.choices),
            row(self.budget, self.seeds, self.size),
        ]

        self._enter_world()
        parameter = parameter or ("budget" if world == REAL_WORLD else "share")
        check_choice("parameter", parameter, self.parameter.options)
        self.parameter.value = parameter
        self._suggest_values()
        self._state_size()
        self.world.observe(self._enter_world, names="value")
        self.parameter.observe(self._suggest_values, names="value")
        for box in self.strategies.values():
            box.observe(self._offer_parameters, names="value")
        for line in self.rows:
            for part in line.children:
                part.observe(self._state_size, names="value")

    def arguments(self, metric: str) -> dict[str, Any]:
        """Those of `tl.sweep`, or a ValueError that names the box at fault."""
        self._count_runs()
        grid = {self.parameter.value: self.values()}
        quick = [name for name, function in METRICS.items() if function in WITHOUT_INTERVALS]
        budgets = grid.pop("budget", _plain(self.budget.value))
        return {
            "world": load_dataset(REAL_WORLD) if self.world.value == REAL_WORLD else Scenario.named(self.world.value),
            "strategies": self._chosen_strategies(),
            "grid": grid,
            "budgets": budgets,
            "seeds": self.seeds.value,
            "warmup": WARMUP if self.paper_settings.value else 0,
            "skip": WARMUP,
            "metrics": quick if metric in quick else list(METRICS),
        }

    def code(self, arguments: dict[str, Any]) -> str:
        """The call of `tl.sweep` with these arguments, as one line."""
        world = self.world.value
        written = [
            f"tl.load_dataset({world!r})" if world == REAL_WORLD else f"tl.Scenario.named({world!r})",
            f"[{', '.join(f'tl.{strategy!r}' for strategy in arguments['strategies'])}]",
            *(f"{name}={value!r}" for name, value in arguments.items() if name not in ("world", "strategies")),
        ]
        return f"tl.sweep({', '.join(written)})"

    def values(self) -> list[Any]:
        """The parameter's values, rounded to whole numbers if it counts, and else to three digits of the step."""
        kind = self._kind()
        if kind is list:
            typed = (parse_value(text.strip("'\"")) for text in split_values(self.choices.value))
            return list(dict.fromkeys(tuple(value) if isinstance(value, list) else value for value in typed))
        low = self.low.value
        high = self.high.value
        if not 0 < high - low < math.inf:
            raise ValueError(f"From must be below To, but the range is {low:g} to {high:g}.")
        check_number("Steps", self.steps.value, 2, MOST_STEPS)
        values, step = np.linspace(low, high, self.steps.value, retstep=True)
        if kind is int:
            values = values.round()
        else:
            values[1:-1] = values[1:-1].round(STEP_DIGITS - math.ceil(math.log10(step)))
        return list(dict.fromkeys(map(_plain, values)))

    def _count_runs(self) -> dict[str, int]:
        check_number("Seeds", self.seeds.value, low=1)
        factors = {"strategy": len(self._chosen_strategies()), "value": len(self.values()), "seed": self.seeds.value}
        for name, count in factors.items():
            if not count:
                raise ValueError(f"Choose at least one {name}.")
        if (runs := math.prod(factors.values())) > MOST_RUNS:
            raise ValueError(f"{runs:,} runs are more than the explorer's {MOST_RUNS:,}. Use tl.sweep for so many.")
        return factors

    def _state_size(self, _change: Any = None) -> None:
        try:
            counts = self._count_runs().values()
        except ValueError as error:
            self.size.value = str(error)
        else:
            self.size.value = "Runs: {:,} (strategies {} × values {} × seeds {})".format(math.prod(counts), *counts)

    def _chosen_strategies(self) -> list[Strategy]:
        kinds: list[type[Strategy]] = [built_in(name) for name, box in self.strategies.items() if box.value]
        thresholds = ["agreement_threshold", "trust_threshold"] if self.paper_settings.value else []
        return [kind(**{name: THRESHOLD for name in thresholds if name in kind.parameter_names()}) for kind in kinds]

    def _owners(self) -> dict[str, Any]:
        """Every parameter that can be swept now, with the strategy or the scenario that has it."""
        worlds = [] if self.world.value == REAL_WORLD else [Scenario.named(self.world.value)]
        owners: list[Any] = [*self._chosen_strategies(), *worlds]
        return {"budget": None} | {name: owner for owner in owners for name in owner.parameter_names()}

    def _kind(self) -> type:
        """By the parameter's annotation: `float`, `int`, or `list` for values that are typed one by one."""
        owner = self._owners().get(self.parameter.value)
        hint = float if owner is None else get_type_hints(type(owner).__init__)[self.parameter.value]
        return next((kind for kind in (float, int) if kind in (hint, *get_args(hint))), list)

    def _enter_world(self, _change: Any = None) -> None:
        self.paper_settings.value = self.world.value in PAPER_WORLDS
        self._offer_parameters()

    def _offer_parameters(self, _change: Any = None) -> None:
        names = sorted(self._owners())
        current = self.parameter.value
        typed = {box: box.value for box in (self.low, self.high, self.choices)}
        self.parameter.options = names  # this resets the selection, and with it the range
        self.parameter.value = current if current in names else "budget"
        if current in names:
            for box, value in typed.items():
                box.value = value

    def _suggest_values(self, _change: Any = None) -> None:
        name = self.parameter.value
        default = getattr(self._owners()[name], name, None)
        listed = self._kind() is list
        if listed:
            self.choices.value = "False, True" if isinstance(default, bool) else CHOICES.get(name, str(default))
        else:
            around = (default / 2, default * 2) if default else (0, 1)
            self.low.value, self.high.value = RANGES.get(name, around)
        for box in (self.low, self.high, self.steps):
            box.layout.display = "none" if listed else None
        self.choices.layout.display = None if listed else "none"
        self.budget.disabled = name == "budget"


def _plain(number: float) -> float:
    """As a person would type it: 5 for 5.0."""
    return int(number) if number.is_integer() else float(number)
