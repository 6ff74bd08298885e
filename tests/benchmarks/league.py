"""`python -m tests.benchmarks.league [PART ...]` prints the tables of docs/adaptive.md.

The parts are panels, coverage, deployment, worlds, liars and ablation. TIDY_LAB_DATA names the folder of real panels.
"""

import os
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import tidy_lab as tl
from tests.strategies.adaptive.deployment import FAULTS, deploy
from tidy_lab.experiments import against_best_rival
from tidy_lab.strategies.adaptive import PARTS

# The lowest score of Bandit, DBS, OBS, two medians and four textbook methods, as docs/adaptive.md describes them.
TO_BEAT = {
    "pm25_chamber": 4.11,
    "pm10_germany": 2.90,
    "pollsters_538": 3.17,
    "flu_states": 0.982,
    "weather_sites": 0.483,
    "ozone_midwest": 8.52,
    "dft_barriers": 1.08,
    "m3_competition": 8.95,
    "gefs_innsbruck": 0.660,
}
SMALL = ["pm25_chamber", "pm10_germany", "pollsters_538", "ozone_midwest", "dft_barriers"]
SHORT = 400  # questions; a shorter panel gets more seeds
WORLD_SEEDS = 5
ADAPTIVE = {"Adaptive": tl.Adaptive()}


@cache
def real(name):
    folder = Path(os.environ["TIDY_LAB_DATA"], name)
    return tl.Panel(*(pd.read_csv(folder / f"{table}.csv") for table in ("reports", "truth", "sources")))


def on_panels(strategies, names=TO_BEAT, seeds=(12, 3), **options):
    tables = []
    for name in names:
        is_long = len(real(name).questions) > SHORT
        tables.append(tl.league({name: real(name)}, strategies, seeds=seeds[is_long], **options))
    return pd.concat(tables).droplevel("budget")


def named_worlds():
    return {name: tl.Scenario.named(name) for name in tl.Scenario.names()}


def geometric_mean(ratios):
    return np.exp(np.log(ratios).mean())


def panels():
    table = against_best_rival(on_panels(ADAPTIVE | tl.rivals()), "Adaptive")
    table["against the textbook"] = table["error"] / pd.Series(TO_BEAT)
    yield table
    yield geometric_mean(table[["ratio", "against the textbook"]])
    yield on_panels(ADAPTIVE | tl.rivals(), ["bluebirds"], metric="error_rate")


def coverage():
    """Overall, and in the lowest and highest fifth of each item's estimates."""
    shares = {}
    for name in TO_BEAT:
        rounds = tl.replay(real(name), tl.Adaptive()).rounds[real(name).round_of >= 30].dropna(subset="error")
        covered = rounds["truth"].between(rounds["low"], rounds["high"])
        rank = rounds["estimate"].groupby(rounds.get("item", np.zeros(len(rounds)))).rank(pct=True)
        shares[name] = [covered.mean(), covered[rank <= 0.2].mean(), covered[rank > 0.8].mean()]
    yield pd.DataFrame(shares, ["all", "lowest fifth", "highest fifth"]).T


def deployment():
    names = ["pm25_chamber", "pm10_germany", "dft_barriers"]
    cases = pd.MultiIndex.from_product([names, [3, 5], FAULTS])
    results = [deploy(real(name), fault, budget) for name, budget, fault in cases]
    table = pd.DataFrame(results, cases, ["ratio", "coverage"])
    yield table.unstack()
    yield table.agg(["min", "max", geometric_mean])


def worlds():
    errors = tl.league(named_worlds(), ADAPTIVE | tl.rivals(), budgets=[1, 5, 25], seeds=WORLD_SEEDS)
    ratios = against_best_rival(errors, "Adaptive")["ratio"].unstack(sort=False)
    yield ratios
    yield geometric_mean(ratios.loc[[name for name, world in named_worlds().items() if not world.lies_one_way]])


def liars():
    yield tl.league({"malicious": [tl.Scenario.malicious(share) for share in (0.6, 0.7, 0.8, 0.9)]}, ADAPTIVE, seeds=10)


def ablation():
    strategies = {"whole": tl.Adaptive()} | {part: tl.Adaptive(without=part) for part in PARTS}
    fair = {name: world for name, world in named_worlds().items() if not world.lies_one_way}
    for errors in (on_panels(strategies, SMALL, seeds=(2, 1)), tl.league(fair, strategies, seeds=1)):
        yield geometric_mean(errors.div(errors["whole"], axis=0))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (panels, coverage, deployment, worlds, liars, ablation)}
    for part in sys.argv[1:] or parts:
        for result in parts[part]():
            print(result.to_string(float_format="{:.4g}".format), flush=True)
