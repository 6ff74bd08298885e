"""The paper's Figures 4 and 6: DBS against each baseline, by budget and band of shares."""

import numpy as np
import pandas as pd

from tidy_lab.bundle import DATA
from tidy_lab.checks import check_choice
from tidy_lab.experiments.statistics import anova, tukey

BANDS = {"low": (0.0, 0.3), "medium": (0.3, 0.6), "high": (0.6, 0.9)}
BASELINES = ["OBS", "RBS", "MBS"]
KEYS = ["experiment", "budget", "band", "baseline"]
LEVEL = 0.05


def in_band(results: pd.DataFrame, band: str) -> pd.DataFrame:
    """The rows whose share lies in a band. As in the paper, neighbouring bands share an end."""
    check_choice("band", band, BANDS)
    return results[results["share"].round(9).between(*BANDS[band])]


def observations(runs: pd.DataFrame, unit: str = "share") -> pd.DataFrame:
    """What a test counts, with a column per strategy: the mean error at each share, or with `unit="run"` each run's."""
    check_choice("unit", unit, ["share", "run"])
    return runs.pivot_table("mae", ["share"] if unit == "share" else ["share", "seed"], "strategy")


def band_tests(results: pd.DataFrame, unit: str = "share") -> pd.DataFrame:
    """One row per experiment, budget, band and baseline. `gain` is the baseline's mean error less that of DBS.

    Parameters
    ----------
    results : DataFrame
        From `run_experiment` or `run_evaluation`.
    unit : {"share", "run"}
        What the ANOVA and Tukey's test count as one observation: the mean error at a share, or each run's.

    Examples
    --------
    >>> results = tl.experiments.run_experiment("malicious", [tl.DBS(), tl.RBS()], budgets=5, seeds=1)
    >>> tl.experiments.band_tests(results)["band"].tolist()
    ['low', 'medium', 'high']
    """
    methods = results[results["strategy"].isin(["DBS", *BASELINES])]
    rows = []
    for (experiment, budget), runs in methods.groupby(["experiment", "budget"], sort=False):
        for band in BANDS:
            errors = observations(in_band(runs, band), unit)
            samples = dict(errors.items())
            gains = errors.mean() - errors["DBS"].mean()
            anova_p = anova(samples)
            tukey_p = tukey(samples, against="DBS")
            rows += [(experiment, budget, band, b, gains[b], anova_p, tukey_p[b]) for b in BASELINES if b in samples]
    tests = pd.DataFrame(rows, columns=[*KEYS, "gain", "anova_p", "tukey_p"])
    return tests.assign(significant=tests["tukey_p"] < LEVEL)


def published() -> pd.DataFrame:
    """The paper's 54 comparisons, like `band_tests`. Its "24%" is a gain of 0.24; it prints only significant gains."""
    paper = pd.read_csv(DATA / "published.csv")
    gain = paper.pop("dbs_gain_percent") / 100
    return paper.assign(gain=gain, significant=gain.notna())


def beside_published(tests: pd.DataFrame) -> pd.DataFrame:
    """`band_tests` with the paper's columns beside them, prefixed `paper_`. `same_sign` is NA where it has no gain.

    Parameters
    ----------
    tests : DataFrame
        From `band_tests`.

    Examples
    --------
    >>> results = tl.experiments.run_experiment("malicious", [tl.DBS(), tl.RBS()], budgets=5, seeds=1)
    >>> both = tl.experiments.beside_published(tl.experiments.band_tests(results))
    >>> both.query("band == 'high'")["same_sign"].tolist()
    [True]
    """
    both = published().set_index(KEYS).add_prefix("paper_").reset_index().merge(tests, on=KEYS)
    same_sign = np.sign(both["gain"]) == np.sign(both["paper_gain"])
    return both.assign(same_sign=same_sign.astype("boolean").where(both["paper_significant"]))
