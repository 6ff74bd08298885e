"""Whom do you ask among many sources, and how do you combine their answers?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tidy_lab.experiments.replay import Run as Run
    from tidy_lab.experiments.replay import replay as replay
    from tidy_lab.experiments.sweep import compare as compare
    from tidy_lab.experiments.sweep import sweep as sweep
    from tidy_lab.framework.model_tree.regressor import M5Regressor as M5Regressor
    from tidy_lab.monitor.loop import Estimate as Estimate
    from tidy_lab.monitor.monitor import Monitor as Monitor
    from tidy_lab.panels.datasets import load_dataset as load_dataset
    from tidy_lab.panels.panel import Panel as Panel
    from tidy_lab.panels.reading import read_panel as read_panel
    from tidy_lab.panels.scenario import Scenario as Scenario
    from tidy_lab.panels.simulation import simulate as simulate
    from tidy_lab.strategies.adaptive import Adaptive as Adaptive
    from tidy_lab.strategies.bandit import Bandit as Bandit
    from tidy_lab.strategies.dbs import DBS as DBS
    from tidy_lab.strategies.mbs import MBS as MBS
    from tidy_lab.strategies.obs import OBS as OBS
    from tidy_lab.strategies.protocol import Context as Context
    from tidy_lab.strategies.protocol import Reports as Reports
    from tidy_lab.strategies.protocol import Strategy as Strategy
    from tidy_lab.strategies.rbs import RBS as RBS

# Each name loads on first use, so that a program pays for numba or scikit-learn only when it needs them.
_HOMES = {
    "Adaptive": "strategies.adaptive",
    "Bandit": "strategies.bandit",
    "Context": "strategies.protocol",
    "DBS": "strategies.dbs",
    "Estimate": "monitor.loop",
    "M5Regressor": "framework.model_tree.regressor",
    "MBS": "strategies.mbs",
    "Monitor": "monitor.monitor",
    "OBS": "strategies.obs",
    "Panel": "panels.panel",
    "RBS": "strategies.rbs",
    "Reports": "strategies.protocol",
    "Run": "experiments.replay",
    "Scenario": "panels.scenario",
    "Strategy": "strategies.protocol",
    "compare": "experiments.sweep",
    "load_dataset": "panels.datasets",
    "read_panel": "panels.reading",
    "replay": "experiments.replay",
    "simulate": "panels.simulation",
    "sweep": "experiments.sweep",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tidy_lab' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"tidy_lab.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
