"""From a slider's new value to its finished PNG, in the kernel, over moves across the whole range.

The aim is 100 ms. The figure is the 90th percentile of 40 moves.
"""

import time

import numpy as np

import tidy_lab as tl

MOVES = 40


def measure() -> list[tuple[str, float, str]]:
    """What was measured, its value and its unit."""
    return [(f"Redraw: {name}", milliseconds(slider), "ms") for name, slider in sliders().items()]


def sliders():
    world = tl.Scenario.malicious(0.7)
    dbs = tl.DBS(agreement_threshold=0.1, trust_threshold=0.1)
    owners = tl.views.WhomToAsk(tl.weather_station()).sliders
    beta = tl.views.BetaEvidence()
    tree = tl.views.TreeFit()
    return {
        **{f"Whom to ask, {owner}": slider for owner, slider in owners.items()},
        "Beta evidence, good reports": beta.good,
        "Beta evidence, bad reports": beta.bad,
        "Beta evidence, prior mean": beta.prior,
        "Tree, depth": tree.depth,
        "Tree, smoothing": tree.smoothing,
        "ψ cut, 100 sources": tl.views.PsiCut(world, dbs, seeds=1).psi,
        "Round player, 100 sources": tl.views.RoundPlayer(world, dbs, warmup=30).round,
        "Outvoted, copies": tl.views.Outvoted(tl.weather_station()).copies,
        "Break a sensor, hour": tl.views.BreakASensor().hour,
    }


def milliseconds(slider, clock=time.perf_counter) -> float:
    values = np.arange(slider.min, slider.max + slider.step / 2, slider.step).astype(type(slider.value))
    rng = np.random.default_rng(0)
    times = []
    for _ in range(MOVES):
        value = rng.choice(values[~np.isclose(values, slider.value)]).item()
        start = clock()
        slider.value = value
        times.append(clock() - start)
    return 1000 * float(np.percentile(times, 90))
