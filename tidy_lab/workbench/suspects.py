"""Cells that look wrong: far beyond the other errors of their column and alone in their round, or a frozen truth."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tidy_lab.framework.arrays import Floats
from tidy_lab.loop.intervals import ROUNDING
from tidy_lab.strategies.calibration import fit_lines
from tidy_lab.workbench.readings import FEWEST_TRUTHS, Readings

FAR = 5  # times the largest of the usual errors
RARE = 0.01  # the share of a column that may be slips. More than that is how the source behaves
FEW = 2  # a short column may have this many more
REFERENCE = "(reference)"


def without_suspects(readings: Readings) -> tuple[Readings, pd.DataFrame]:
    """The readings with such cells blank, and a table of those cells."""
    cells = np.column_stack([readings.values, readings.truths])
    expected = np.full(cells.shape, np.nan)
    if not readings.yes_or_no:
        for _, of_item in readings.by_item():
            item = readings[of_item]
            frozen = _expected_of_frozen_truths(item)
            found = _expected_of_suspects(replace(item, truths=np.where(np.isnan(frozen), item.truths, np.nan)))
            found[:, -1] = np.fmax(found[:, -1], frozen)
            expected[of_item] = found
    rows, columns = np.nonzero(np.isfinite(expected))
    table = readings.panel.questions.iloc[readings.questions[rows]].reset_index(drop=True)
    table["source"] = np.append(readings.panel.ids, REFERENCE)[columns]
    table["value"] = cells[rows, columns]
    table["expected"] = expected[rows, columns]
    cells[rows, columns] = np.nan
    clean = replace(readings, values=cells[:, :-1], truths=cells[:, -1])
    return clean[np.isfinite(clean.values).any(axis=1)], table


def _expected_of_frozen_truths(item: Readings) -> Floats:
    """Where the reference long repeats one value, far from sources that match it elsewhere: their consensus."""
    truths = pd.Series(item.truths).dropna()
    spells = (truths.diff() != 0).cumsum()
    is_still = truths.groupby(spells).transform("size") >= FEWEST_TRUTHS
    moving = truths.index[~is_still]
    if not is_still.any() or len(moving) < FEWEST_TRUTHS:
        return np.full(len(item), np.nan)
    lines = fit_lines(item.values[moving], item.truths[moving])
    consensus = pd.DataFrame(lines.offset + lines.slope * item.values).median(axis="columns")
    misses = (consensus[truths.index] - truths).abs()
    limit = FAR * max(misses[moving].mean(), ROUNDING * truths.abs().max())
    is_frozen = is_still & (misses.groupby(spells).transform("median") > limit)
    return consensus[truths.index[is_frozen]].reindex(consensus.index).to_numpy()


def _expected_of_suspects(item: Readings) -> Floats:
    """For each source and then the truth: what a suspect cell should have held, and NaN elsewhere."""
    lines = fit_lines(item.values, item.truths if len(item.judged) >= FEWEST_TRUTHS else item.median)
    corrected = pd.DataFrame(lines.offset + lines.slope * item.values)
    consensus = corrected.median(axis="columns")
    # Among exact sources every error is far beyond the usual, so a slip must also be large enough to matter.
    least = (consensus.quantile(0.75) - consensus.quantile(0.25)) / FAR or np.inf
    nearest = corrected.sub(item.truths, axis="index").abs().min(axis="columns")
    wrong_truth = nearest > max(_limit((consensus - item.truths).abs()), least)
    level = consensus.where(wrong_truth | np.isnan(item.truths), item.truths)
    misses = corrected.sub(level, axis="index").abs()
    in_the_round = np.sort(misses, axis=1)[misses.index, (misses.count(axis=1) - 1) // 2]
    wrong_report = misses.gt(misses.apply(_limit).clip(lower=least)) & misses.gt(FAR * in_the_round, axis="index")
    as_reported = (level.to_numpy()[:, None] - lines.offset) / lines.slope
    return np.column_stack([np.where(wrong_report, as_reported, np.nan), consensus.where(wrong_truth)])


def _limit(misses: pd.Series) -> float:
    known = np.sort(misses.to_numpy()[misses.notna()])
    if len(known) < FEWEST_TRUTHS:
        return np.inf
    return FAR * known[-1 - FEW - int(RARE * len(known))]
