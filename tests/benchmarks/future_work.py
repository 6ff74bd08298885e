"""`python -m tests.benchmarks.future_work`: each option of DBS against plain DBS, for docs/strategies.md."""

import os

import tidy_lab as tl

OPTIONS = {"evidence": {"revision": "evidence"}, "optimum": {"allocation": "optimum"}, "per query": {"per_query": True}}


def print_rows(name, world, dbs):
    strategies = {"plain": dbs} | {label: dbs.with_parameters(**changes) for label, changes in OPTIONS.items()}
    for budget, runs in tl.compare(world, strategies, budgets=[5, 25], seeds=20, skip=30).groupby("budget"):
        errors = runs.pivot(index="seed", columns="strategy", values="mae")
        plain = errors.pop("plain")
        changes = 100 * errors.sub(plain, axis=0) / plain.mean()
        cells = [f"{round(changes[label].mean()):+}% ± {2 * changes[label].sem():.0f}" for label in OPTIONS]
        print(f"| `{name}` | {dbs.trust_threshold or 'learnt'} | {budget} | {plain.mean():.3g} | {' | '.join(cells)} |")


if __name__ == "__main__":
    for name in ("sleepers", "unequal_groups", "two_topics"):
        for threshold in (0.1, None):
            print_rows(name, tl.Scenario.named(name), tl.DBS(agreement_threshold=threshold, trust_threshold=threshold))
    for name in ["pm10_germany", *(["pm25_chamber", "pollsters_538"] if "TIDY_LAB_DATA" in os.environ else [])]:
        print_rows(name, tl.load_dataset(name), tl.DBS())
