"""Calibrate beside a reference for the first half of a panel, then go on without it while the best source breaks."""

import numpy as np
import pandas as pd

import tidy_lab as tl

FAULTS = ("none", "stuck", "zero", "drift")
GRACE = 10  # rounds between the last truth and the fault
DRIFT = 20  # times the source's error, by the last round


def deploy(panel, fault, budget, seed=0):
    """Adaptive's error as a multiple of the plain method's, and its coverage, from the start of the fault."""
    reports, truths = panel.report_matrix().copy(), panel.truths
    half = len(truths) // 2
    start = half + GRACE
    slopes, offsets, errors = _ordinary_lines(reports[:half], truths[:half])
    ranking = errors.argsort()
    best = reports[:, ranking[0]]
    if fault == "stuck":
        best[start:] = best[:start][np.isfinite(best[:start])][-1] + 0 * best[start:]
    elif fault == "zero":
        best[start:] *= 0
    elif fault == "drift":
        best[start:] += np.linspace(0, DRIFT * errors.min(), len(truths) - start)
    corrected = (offsets + slopes * reports)[start:, ranking]
    plain = [np.median(row[np.isfinite(row)][:budget]) for row in corrected]

    rounds, sources = np.nonzero(np.isfinite(reports))
    table = {"round": panel.rounds[rounds], "source": panel.ids[sources], "value": reports[rounds, sources]}
    known = panel.truth[panel.truth["round"] < panel.rounds[half]]
    unknown = panel.truth[panel.truth["round"] >= panel.rounds[half]].assign(truth=np.nan)
    deployed = tl.Panel(pd.DataFrame(table), pd.concat([known, unknown]), panel.sources)
    run = tl.replay(deployed, tl.Adaptive(), budget, warmup=half, seed=seed).rounds[start:]
    later = truths[start:]
    ratio = np.nanmean(np.abs(run["estimate"] - later)) / np.nanmean(np.abs(plain - later))
    return ratio, ((run["low"] <= later) & (later <= run["high"]))[np.isfinite(later)].mean()


def _ordinary_lines(reports, truths):
    """By source: the least-squares line from report to truth, and its mean error. A rare source is ranked last."""
    lines = []
    for values in reports.T:
        seen = np.isfinite(values + truths)
        if seen.sum() < GRACE:
            lines.append((1, 0, np.inf))
            continue
        slope, offset = np.polyfit(values[seen], truths[seen], 1)
        lines.append((slope, offset, np.abs(offset + slope * values - truths)[seen].mean()))
    return np.array(lines).T
