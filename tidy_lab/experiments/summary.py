"""The replication in a dozen lines."""

import pandas as pd


def summarise(comparisons: pd.DataFrame, verdicts: pd.DataFrame, readings: pd.DataFrame) -> pd.DataFrame:
    """The paper against ours, as a table of text.

    Parameters
    ----------
    comparisons, verdicts, readings : DataFrame
        From `beside_published`, `verdicts` and `run_readings`.

    Examples
    --------
    >>> from tidy_lab.experiments import band_tests, beside_published, run_evaluation, run_readings, verdicts
    >>> runs = run_evaluation(seeds=1)
    >>> tables = beside_published(band_tests(runs)), verdicts(runs), run_readings(seeds=1)
    >>> list(tl.experiments.summarise(*tables))
    ['finding', 'paper', 'ours']
    """
    claimed = comparisons[comparisons["paper_significant"]]
    confirmed = claimed["same_sign"] & claimed["significant"]
    rows = [
        ("Significant comparisons: same sign", f"{len(claimed)}", f"{claimed['same_sign'].sum()}"),
        ("Significant comparisons: significant here too", f"{len(claimed)}", f"{confirmed.sum()}"),
    ]
    shown = comparisons.query("band == 'high' | (experiment == 'malicious' & band == 'low' & baseline == 'MBS')")
    for (experiment, band, baseline), cells in shown.groupby(["experiment", "band", "baseline"], sort=False):
        finding = f"Gain over {baseline}, {band} {experiment} share, budgets {'/'.join(map(str, cells['budget']))}"
        rows.append((finding, _gains(cells["paper_gain"]), _gains(cells["gain"])))
    counts = verdicts["verdict"].value_counts().reindex(["holds", "partly", "fails"], fill_value=0)
    rows.append(("Conclusions", f"{len(verdicts)}", "{} hold, {} partly, {} fail".format(*counts)))
    errors = readings.pivot_table("mae", "reading", "strategy").drop("The defaults")
    ahead = (errors["DBS"] < errors["OBS"]).sum()
    rows.append(("Other readings in which DBS still beats OBS", "not tried", f"{ahead} of {len(errors)}"))
    return pd.DataFrame(rows, columns=["finding", "paper", "ours"])


def _gains(gains: pd.Series) -> str:
    return " / ".join("n.s." if pd.isna(gain) else f"{gain:.2f}" for gain in gains)
