"""`python -m tests.benchmarks.league [PART ...]` prints the tables of docs/adaptive.md. It needs all three panels."""

import sys

import pandas as pd

import tidy_lab as tl
from tidy_lab.experiments.league import against_best_rival, harder_worlds, league, overall_ratio, rivals
from tidy_lab.experiments.paper import paper_dbs
from tidy_lab.experiments.real_tasks import FAMILIES, HALVES, real_tasks
from tidy_lab.strategies.adaptive.strategy import PARTS

SEEDS, BUDGETS, SHARES = 20, (1, 5, 25), (0.6, 0.7, 0.8, 0.9)
PANELS = ("pm25_chamber", "pm10_germany", "pollsters_538")


def contest(worlds, budgets=BUDGETS, warmup=0, **more_rivals):
    strategies = {"Adaptive": tl.Adaptive()} | rivals() | more_rivals
    errors = league(worlds, strategies, budgets=budgets, seeds=SEEDS, warmup=warmup, n_jobs=2)
    return against_best_rival(errors, "Adaptive")


def headline():
    yield contest({name: tl.load_dataset(name) for name in PANELS})
    worlds = {name: [tl.Scenario.named(name, share=share) for share in SHARES] for name in ("malicious", "dependent")}
    for warmup in (0, 30):
        yield contest(worlds, 5, warmup, **{"the paper's DBS": paper_dbs()}).assign(warmup=warmup)


def worlds():
    yield (table := contest(harder_worlds()))
    yield f"Geometric mean: {overall_ratio(table['ratio']):.3f}"


def tasks():
    for half in reversed(HALVES):
        yield (table := contest({family: real_tasks(family, half) for family in FAMILIES}).assign(half=half))
        yield f"Geometric mean: {overall_ratio(table['ratio']):.3f}"


def ablation():
    strategies = {"whole": tl.Adaptive()} | {part: tl.Adaptive(without=part) for part in PARTS}
    groups = {"real panels": {name: tl.load_dataset(name) for name in PANELS}, "harder worlds": harder_worlds()}
    changes = {}
    for name, group in groups.items():
        errors = league(group, strategies, seeds=10, n_jobs=2)
        changes[name] = errors.div(errors["whole"], axis=0).apply(overall_ratio)
    yield pd.DataFrame(changes).rename_axis("error without, against the whole")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (headline, worlds, tasks, ablation)}
    for name in sys.argv[1:] or parts:
        for result in parts[name]():
            print(result if isinstance(result, str) else result.to_string(float_format="{:.4g}".format), flush=True)
