"""Panels whose structure is known because it was put there."""

import re
from html import unescape
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from tidy_lab.panels.panel import Panel
from tidy_lab.workbench import Report, plots

EXPORTS = Path(__file__).parents[1] / "panels" / "exports"


def drifting(rng, shape, memory):
    """Noise of unit variance in which each round keeps the share `memory` of the one before."""
    noise = rng.normal(size=(shape[0] + 200, *shape[1:]))
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise, axis=0)[200:]


def grouped_errors(rng, sizes, rounds=200, shared=0.8, memory=0.0):
    """Errors that correlate at `shared` within each group, and each source's group. A size of 1 is a loner."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    common, own = drifting(rng, (rounds, len(sizes)), memory), drifting(rng, (rounds, len(groups)), memory)
    return np.sqrt(shared) * common[:, groups] + np.sqrt(1 - shared) * own, groups


def tables(errors, *, gains=1.0, names=None, seed=0):
    """Reports and truth, for errors with a row per round and a column per source. NaN is a missing report."""
    truth = 20 + 5 * np.random.default_rng([seed, 1]).normal(size=len(errors))
    names = names or [f"s{number:04}" for number in range(errors.shape[1])]
    wide = pd.DataFrame(truth[:, None] * gains + errors, columns=names).rename_axis("round").reset_index()
    reports = wide.melt("round", var_name="source").dropna()
    return reports, pd.DataFrame({"round": wide["round"], "truth": truth})


def panel_of(errors, *, truth=True, sources=None, **options):
    reports, truths = tables(errors, **options)
    return Panel(reports, truths if truth else None, sources)


AWKWARD_NAMES = ["=1+1", "<b>x</b>", r"$\frac$"]


def write_awkward_files(folder):
    """Files whose three best sources, and whose three features, have names that are not safe to interpret."""
    errors, groups = grouped_errors(np.random.default_rng(0), [4, 4, 4], rounds=80, shared=0.9)
    names = [AWKWARD_NAMES[number // 4] if number % 4 == 0 else f"s{number}" for number in range(12)]
    reports, truth = tables(errors * np.tile([1, 3, 3, 3], 3), names=names)
    sources = pd.DataFrame({"source": names} | {name: groups == group for group, name in enumerate(AWKWARD_NAMES)})
    paths = {kind: str(folder / f"{kind}.csv") for kind in ("reports", "truth", "sources")}
    for path, table in zip(paths.values(), (reports, truth, sources)):
        table.to_csv(path, index=False)
    return paths


def three_precise_among_18(seed, rounds):
    """Reports as a matrix, and truths. The first three err by 0.3 once their gains of 1.3, 0.7 and 1 are undone."""
    rng, makes = np.random.default_rng([seed, rounds]), np.random.default_rng(seed)
    truths = rng.normal(20, 6, rounds)
    spreads = np.append([0.3] * 3, makes.uniform(1.5, 4, 15))
    gains = np.append([1.3, 0.7, 1], np.ones(15))
    return makes.normal(0, 2, 18) + gains * (truths[:, None] + spreads * rng.normal(size=(rounds, 18))), truths


def matrix_panel(values, truths):
    reports, truth = tables(values, gains=0)
    return Panel(reports, truth.assign(truth=truths))


def spreadsheet(formula, wide):
    """SUMPRODUCT(weight, offset + slope * report) / SUMPRODUCT(weight, ISNUMBER(report)), for each row."""
    terms = formula.set_index("source")
    reports = wide[terms.index]
    weighted = terms["weight"] * (terms["offset"] + terms["slope"] * reports)
    return weighted.sum(axis="columns") / (terms["weight"] * reports.notna()).sum(axis="columns")


def words(study, section="decision"):
    """A section's text, without its pictures."""
    with mock.patch.object(plots, "as_png", return_value=b""):
        html = Report(study)._render(section)
    return " ".join(unescape(re.sub(r"</?(b|code)>", "", html)).split())


def code_of(page):
    return "\n".join(unescape(block) for block in re.findall("<pre>(.*?)</pre>", page, re.DOTALL))


def with_items(panels):
    """One panel, whose items are these panels."""
    reports, truth = (
        pd.concat([getattr(panel, table).assign(item=item) for item, panel in panels.items()])
        for table in ("reports", "truth")
    )
    return Panel(reports, truth)


def nothing_to_gain(seed, memory=0.8):
    """Six equal sources with no bias, which share most of an error that is far smaller than the truth's swings."""
    rng = np.random.default_rng(seed)
    return panel_of(0.1 * (drifting(rng, (180, 1), memory) + 0.3 * drifting(rng, (180, 6), memory)), seed=seed)


def a_halved_error(seed, memory=0.8):
    """The first source errs half as much as the mean of all. The other five share theirs, so the median is worse."""
    rng = np.random.default_rng(seed)
    best, others = drifting(rng, (180, 1), memory), drifting(rng, (180, 1), memory)
    return panel_of(0.1 * np.hstack([best, np.sqrt(143) / 5 * others + 0.1 * rng.normal(size=(180, 5))]), seed=seed)
