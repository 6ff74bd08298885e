import joblib
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import tidy_lab as tl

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
