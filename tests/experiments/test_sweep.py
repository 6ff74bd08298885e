import math

import joblib
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import tidy_lab as tl
from tests.support import panel_of

WORLD = tl.Scenario.malicious(0.5, n_sources=30, rounds=40)
GRID = {"share": [0.2, 0.8], "psi": [0.4, 0.9]}


def swept(**options):
    return tl.sweep(WORLD, [tl.DBS(interval=10), tl.RBS()], GRID, budgets=[3, 9], seeds=[4, 7], skip=10, **options)


def test_each_row_is_the_replay_that_it_names():
    runs = swept(warmup=5)
    assert list(runs) == ["strategy", "budget", "seed", "share", "psi", "mae", "cost", "n_scored", "n_missing"]
    assert len(runs.drop_duplicates(list(runs)[:5])) == len(runs) == 32
    for row in runs.itertuples():
        strategy = tl.DBS(interval=10, psi=row.psi) if row.strategy == "DBS" else tl.RBS()
        panel = tl.simulate(WORLD.with_parameters(share=row.share), row.seed)
        assert row.mae == tl.replay(panel, strategy, row.budget, warmup=5, seed=row.seed).mae(skip=10)
        assert (row.cost, row.n_scored, row.n_missing) == (row.budget, 30, 0)


def test_a_dask_cluster_gives_the_same_results():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
        clustered = swept()
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert_frame_equal(clustered, swept(), check_exact=True)


def test_labels():
    strategies = [tl.DBS(), tl.DBS(psi=0.6), tl.OBS(0.1)]
    assert tl.compare(WORLD, strategies, budgets=2, seeds=1)["strategy"].tolist() == ["DBS", "DBS(psi=0.6)", "OBS"]
    with pytest.raises(ValueError, match="share a label"):
        tl.compare(WORLD, [tl.RBS(), tl.RBS()], budgets=2)


def test_progress_counts_every_run():
    calls = []
    swept(progress=lambda done, total: calls.append((done, total)))
    assert len(calls) > 1 and calls == sorted(calls) and calls[-1] == (32, 32)


class Fragile(tl.RBS):
    def fuse(self, context, reports):
        return reports.values if context.seed == 1 else {0: 1.0, 3: 1.0}[context.seed]


def test_a_failed_run_keeps_the_others_and_says_why():
    with pytest.warns(
        RuntimeWarning, match=r"Fragile failed in 2 run\(s\).*Fragile.fuse must return one finite number"
    ):
        runs = tl.compare(WORLD, [Fragile(), tl.RBS()], budgets=2, seeds=4)
    assert runs["mae"].isna().tolist() == runs["failure"].notna().tolist() == [False, True, True] + [False] * 5
    assert "it returned array([" in runs["failure"][1]
    assert runs["failure"][2].startswith("KeyError: 2 (in Fragile.fuse, line ")
    with pytest.raises(ValueError, match="Fragile.fuse must return"):
        tl.compare(WORLD, [Fragile()], budgets=2, seeds=[1])


def test_ctrl_c_hands_over_the_finished_rows():
    def press(done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt, match="3 runs had finished") as caught:
        tl.compare(WORLD, [tl.RBS()], budgets=2, progress=press)
    assert_frame_equal(caught.value.results, tl.compare(WORLD, [tl.RBS()], budgets=2, seeds=3))


def test_the_warm_up_is_not_scored_unless_asked():
    panel = panel_of({"a": [0.0, 0, 0], "b": [2.0, 2, 2]}, [1.0, 1, 1])
    scores = [tl.compare(panel, [tl.RBS()], budgets=1, seeds=1, warmup=2, **skip) for skip in ({}, {"skip": 0})]
    assert [runs["mae"].item() for runs in scores] == pytest.approx([1, 1 / 3])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budgets": 5, "warmup": 40, "skip": 0}, "warmup must be below the number of rounds, 40"),
        ({"budgets": [5, 0.5]}, "A budget of 0.5 buys nothing: the cheapest source costs 1"),
        ({"budgets": 5, "metrics": ["mse"]}, "must be one of 'mae', 'rmse'"),
        ({"budgets": 5, "metrics": [lambda r: 0, lambda r: 1]}, "share a name"),
    ],
)
@pytest.mark.parametrize("world", [WORLD, tl.simulate(WORLD)], ids=["scenario", "panel"])
def test_a_sweep_that_could_tell_nothing_is_refused(world, options, message):
    with pytest.raises(ValueError, match=message):
        tl.compare(world, [tl.RBS()], **options)


def test_metrics_by_hand_with_everyone_asked():
    def worst(rounds):
        return rounds["error"].max()

    panel = panel_of({"a": [9.0, 1, 1, 0], "b": [9.0, 1, 0, 0], "c": [9.0, 0, 0, 0]}, [0.0, 1, 1, 0])
    runs = tl.compare(panel, [tl.RBS()], budgets=math.inf, seeds=1, skip=1, metrics=["rmse", "error_rate", worst])
    expected = {"mae": 1 / 3, "rmse": math.sqrt(5 / 27), "error_rate": 1 / 3, "worst": 2 / 3, "cost": 3}
    assert runs.iloc[0][list(expected)].to_dict() == pytest.approx(expected)


def test_coverage_and_width_are_those_of_the_replay():
    runs = tl.compare(WORLD, [tl.OBS()], budgets=3, seeds=1, warmup=10, metrics=["coverage", "width"])
    rounds = tl.replay(tl.simulate(WORLD), tl.OBS(), budget=3, warmup=10).rounds[10:]
    assert runs["coverage"].item() == rounds["truth"].between(rounds["low"], rounds["high"]).mean()
    assert runs["width"].item() == pytest.approx((rounds["high"] - rounds["low"]).mean())
