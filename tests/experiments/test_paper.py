"""The whole evaluation at full size, on two sets of seeds."""

import pandas as pd
import pytest

import tidy_lab as tl
from tidy_lab.experiments.paper import effort, run_evaluation, run_experiment
from tidy_lab.experiments.sharing import SHARED_VARIABLE
from tidy_lab.experiments.significance import KEYS, band_tests, beside_published

SEEDS = {"seeds 0-9": range(10), "seeds 10-19": range(10, 20)}


@pytest.fixture(scope="module", params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in SEEDS])
def evaluation(request):
    return run_evaluation(SEEDS[request.param], progress=False)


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


def test_shared_runs_are_not_repeated_and_give_the_same_table(tmp_path, monkeypatch):
    def run(strategies, experiment="malicious", budgets=5, seeds=1):
        counts = [0]
        options = {"budgets": budgets, "seeds": seeds, "progress": lambda _, total: counts.append(total)}
        return run_experiment(experiment, strategies, **options), counts[-1]

    alone, _ = run([tl.RBS(), tl.MBS()])
    monkeypatch.setenv(SHARED_VARIABLE, str(tmp_path))
    assert run([tl.MBS()])[1] == 10
    shared, count = run([tl.RBS(), tl.MBS()])
    assert count == 10
    pd.testing.assert_frame_equal(shared, alone)
    assert run([tl.RBS()], budgets=[5, 7])[1] == 20
    assert run([tl.RBS()], budgets=7)[1] == 0
    assert run([tl.RBS(fusion="median")])[1] == 10
    assert [run([tl.RBS()], **other)[1] for other in ({"experiment": "dependent"}, {"budgets": 6}, {"seeds": [1]})] == [
        10
    ] * 3
