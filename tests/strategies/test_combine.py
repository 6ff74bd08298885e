import copy

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import tidy_lab as tl
from tests.support import awkward_tables, drive, panel_of
from tidy_lab.strategies import BUILT_IN, built_in

WORLD = tl.Scenario.named("many_items", n_sources=12, rounds=34, items=2, truth_delay=2, churn=0.05, settling_rounds=5)


def test_by_hand():
    # After round 1, OBS trusts a and b, which were exact. It asks them, and RBS takes their plain mean.
    panel = panel_of({"a": [10, 20], "b": [10, 26], "c": [15, 90]}, [10, 20])
    run = tl.replay(panel, tl.Combine(tl.OBS(trust_threshold=1), tl.RBS()), budget=2, warmup=1)
    assert run.rounds["estimate"].tolist() == pytest.approx([35 / 3, 23])
    # The other way round, OBS weighs all three by their trusts of 2/3, 2/3 and 1/3.
    run = tl.replay(panel, tl.Combine(tl.RBS(), tl.OBS(trust_threshold=1)), budget=3)
    assert run.rounds["estimate"].iloc[1] == pytest.approx((2 * 20 + 2 * 26 + 90) / 5)


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_part_does_what_it_would_do_alone(name):
    panel, part = tl.simulate(WORLD), built_in(name)()
    alone = tl.replay(panel, part)
    assert_frame_equal(tl.replay(panel, tl.Combine(part, tl.CATD())).queries, alone.queries)
    assert_frame_equal(tl.replay(panel, tl.Combine(part, part)).rounds, alone.rounds)


def test_a_selector_that_corrects_reports_in_place_does_not_reach_the_fuser():
    class Correcting(tl.RBS):
        def fuse(self, context, reports):
            reports.values -= 5
            return reports.values.mean()

    run = tl.replay(panel_of({"a": [10], "b": [20]}, [0]), tl.Combine(Correcting(), tl.RBS()))
    assert run.rounds["estimate"].tolist() == [15]


def test_copies_and_played_combinations_start_afresh():
    panel, recipe = tl.simulate(WORLD), tl.Combine(tl.Bandit(), tl.Combine(tl.RBS(), tl.CRH()))
    first = tl.replay(panel, recipe)
    assert repr(first.strategy) == "Combine(selector=Bandit(), fuser=Combine(selector=RBS(), fuser=CRH()))"
    for again in (recipe, copy.deepcopy(recipe), first.strategy):
        assert_frame_equal(tl.replay(panel, again).rounds, first.rounds)


def test_a_sweep_varies_a_part_or_its_parameter():
    options = {"budgets": 4, "seeds": 1}
    expected = tl.sweep(WORLD, [tl.RBS()], {"fusion": ["mean", "median"]}, **options)["mae"]
    assert expected.nunique() == 2
    for grid in ({"fusion": ["mean", "median"]}, {"fuser": [tl.RBS(), tl.RBS(fusion="median")]}):
        assert tl.sweep(WORLD, [tl.Combine(tl.RBS(), tl.RBS())], grid, **options)["mae"].equals(expected)


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="two strategies"):
        tl.Combine(tl.DBS, tl.RBS())
    with pytest.raises(TypeError, match="Did you mean 'psi'"):
        tl.Combine(tl.DBS(), tl.RBS()).with_parameters(psy=0.5)


def test_a_saved_monitor_goes_on_with_both_parts(tmp_path):
    panel, recipe = tl.Panel(*awkward_tables(0)), tl.Combine(tl.Bandit(), tl.CATD())
    whole = drive(tl.Monitor(panel.sources, recipe, budget=4), panel)
    monitor = tl.Monitor(panel.sources, recipe, budget=4)
    drive(monitor, panel, panel.rounds[:20])
    monitor.save(tmp_path / "monitor.db")
    rest = drive(tl.Monitor.load(tmp_path / "monitor.db"), panel, panel.rounds[20:])
    np.testing.assert_array_equal(rest, whole[20:])
