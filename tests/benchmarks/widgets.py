"""From a slider's new value to its finished PNG, in the kernel: the median over moves across the whole range."""

import time
from statistics import median

import numpy as np

import tidy_lab as tl
from tidy_lab.views.widgets.beta import BetaEvidence
from tidy_lab.views.widgets.player import RoundPlayer
from tidy_lab.views.widgets.psi_cut import PsiCut
from tidy_lab.views.widgets.tree_fit import TreeFit

MOVES = 40


def measure() -> list[tuple[str, float, str]]:
    """What was measured, its value and its unit."""
    panel = tl.simulate(tl.Scenario.malicious(0.7))
    dbs = tl.DBS(agreement_threshold=0.1, trust_threshold=0.1)
    beta, tree = BetaEvidence(), TreeFit()
    sliders = {
        "Beta evidence, good reports": beta.good,
        "Beta evidence, bad reports": beta.bad,
        "Beta evidence, prior mean": beta.prior,
        "Tree, depth": tree.depth,
        "Tree, smoothing": tree.smoothing,
        "ψ cut, 100 sources": PsiCut(panel, dbs).psi,
        "Round player, 100 sources": RoundPlayer(panel, dbs, warmup=30).round,
    }
    return [(f"Redraw: {name}", _median_milliseconds(slider), "ms") for name, slider in sliders.items()]


def _median_milliseconds(slider) -> float:
    values = np.arange(slider.min, slider.max + slider.step / 2, slider.step).astype(type(slider.value))
    rng, times = np.random.default_rng(0), []
    for _ in range(MOVES):
        value = rng.choice(values[~np.isclose(values, slider.value)]).item()
        start = time.perf_counter()
        slider.value = value
        times.append(time.perf_counter() - start)
    return 1000 * median(times)
