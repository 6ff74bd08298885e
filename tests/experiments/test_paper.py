"""The whole evaluation at full size, on two sets of seeds."""

import pytest

from tidy_lab.experiments.paper import effort, run_evaluation, run_experiment
from tidy_lab.experiments.significance import KEYS, band_tests, beside_published


@pytest.fixture(scope="module", params=[range(10), range(10, 20)], ids=["seeds 0-9", "seeds 10-19"])
def evaluation(request):
    return run_evaluation(request.param, progress=False)


def test_it_is_the_papers_2700_runs(evaluation):
    sizes = evaluation.groupby(["experiment", "strategy", "budget", "share"]).size()
    assert len(sizes) == 270 and (sizes == 10).all()
    assert (evaluation["n_scored"] == 70).all()
    assert (evaluation["cost"] == evaluation["budget"]).all()


def test_the_significant_comparisons_have_the_papers_sign(evaluation):
    same_sign = beside_published(band_tests(evaluation)).set_index(KEYS)["same_sign"].dropna()
    assert len(same_sign) == 28
    assert same_sign.sum() >= 27
    assert same_sign["malicious", 75, "low", "MBS"]


def test_random_sampling_errs_as_often_as_a_report_lies(evaluation):
    errors = (
        evaluation.query("experiment == 'malicious' & strategy == 'RBS'").groupby(["budget", "share"])["mae"].mean()
    )
    assert list(errors) == pytest.approx([0.1 + 0.8 * share for _, share in errors.index], abs=0.03)


def test_a_size_sets_the_effort_unless_it_is_given():
    assert effort("quick") == {"seeds": 3, "n_jobs": 1}
    assert effort("full") == {"seeds": 10, "n_jobs": -1}
    assert effort("full", [4, 5], 1) == {"seeds": [4, 5], "n_jobs": 1}


def test_unknown_names_are_refused():
    with pytest.raises(ValueError, match="size must be one of 'quick', 'full'"):
        effort("large")
    with pytest.raises(ValueError, match="experiment must be one of"):
        run_experiment("sleepers")
