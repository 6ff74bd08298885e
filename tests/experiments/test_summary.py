import pandas as pd

from tests.experiments.invented import as_the_paper_hopes, evaluation
from tidy_lab.experiments.conclusions import verdicts
from tidy_lab.experiments.significance import band_tests, beside_published
from tidy_lab.experiments.summary import summarise


def test_the_summary_sets_the_paper_against_the_runs():
    runs = evaluation(as_the_paper_hopes)
    readings = pd.DataFrame(
        {"reading": ["The defaults", "a", "b"] * 2, "strategy": ["DBS"] * 3 + ["OBS"] * 3, "mae": [1, 1, 3, 2, 2, 2]}
    )
    summary = summarise(beside_published(band_tests(runs)), verdicts(runs), readings).set_index("finding")
    assert list(summary.loc["Significant comparisons: same sign"]) == ["28", "27"]
    assert list(summary.loc["Gain over MBS, low malicious share, budgets 5/25/75"]) == [
        "n.s. / n.s. / -0.13",
        "0.41 / 0.41 / 0.41",
    ]
    assert list(summary["ours"][-2:]) == ["13 hold, 0 partly, 0 fail", "1 of 2"]
