import pytest

from tests.experiments.invented import as_the_paper_hopes, evaluation, the_opposite
from tidy_lab.experiments.conclusions import verdicts


@pytest.mark.parametrize(("error", "verdict"), [(as_the_paper_hopes, "holds"), (the_opposite, "fails")])
def test_every_verdict_follows_the_runs(error, verdict):
    assert list(verdicts(evaluation(error))["verdict"]) == [verdict] * 13


def test_one_strong_baseline_makes_it_partly():
    runs = evaluation(lambda strategy, *rest: 0.01 if strategy == "OBS" else as_the_paper_hopes(strategy, *rest))
    table = verdicts(runs).set_index("conclusion")[["in_paper", "ours", "verdict"]]
    assert list(table.loc["Better when most sources lie"]) == ["9 of 9", "6 of 9", "partly"]
    assert list(table.loc["No worse when few lie"]) == ["8 of 9", "6 of 9", "partly"]
