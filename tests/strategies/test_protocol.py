import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import tidy_lab as tl
from tests.support import panel_of

PANEL = panel_of({"a": [1.0, 1], "b": [2.0, 2], "c": [3.0, 3]}, [0.0, 0])


class Scripted(tl.Strategy):
    def __init__(self, ask=(0,), say=0.0):
        self.ask, self.say = ask, say

    def select(self, context):
        return self.ask

    def fuse(self, context, reports):
        return self.say


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (Scripted([0, 0]), "a source twice"),
        (Scripted([7]), "not available"),
        (Scripted([-1]), "not available"),
        (Scripted([0, 1, 2]), "more than the budget"),
        (Scripted(["a"]), "must return numbers"),
        (Scripted(None), "must return numbers"),
        (Scripted(say=np.nan), "finite number"),
        (Scripted(say=None), "finite number"),
        (Scripted(say=np.ones(2)), r"fuse must return one finite number.*it returned array\(\[1., 1.\]\)"),
        (Scripted(say="3"), "finite number.*it returned '3'"),
        (Scripted([[0], [1, 2]]), "must return numbers"),
    ],
)
def test_a_strategy_that_breaks_the_rules_is_told_so(strategy, message):
    with pytest.raises(ValueError, match=f"Scripted.*{message}"):
        tl.replay(PANEL, strategy, budget=2)


class Spending(tl.RBS):
    def select(self, context):
        context.budget -= 2
        return [0, 1]


def test_a_strategy_may_count_its_budget_down_but_cannot_raise_it():
    class Rich(tl.RBS):
        def select(self, context):
            context.budget = 3
            return context.available

    assert tl.replay(PANEL, Spending(), budget=2).rounds["cost"].tolist() == [2, 2]
    with pytest.raises(ValueError, match="more than the budget of 2"):
        tl.replay(PANEL, Rich(), budget=2)


def test_reports_that_are_changed_in_place_stay_true_elsewhere():
    class Correcting(tl.RBS):
        def fuse(self, context, reports):
            reports.values += 10
            return reports.values.mean()

        def learn(self, context, reports, truth):
            self.learnt = reports.values.tolist()
            reports.values += 10

    run = tl.replay(PANEL, Correcting(), budget=3)
    assert run.strategy.learnt == [1, 2, 3]
    assert run.queries["value"].tolist() == [1, 2, 3] * 2


def test_one_strategy_cannot_change_the_prices_for_the_next():
    class Rescaling(tl.RBS):
        def begin_round(self, context):
            context.costs /= 10

    with pytest.warns(RuntimeWarning, match="read-only.*Rescaling.begin_round"):
        runs = tl.compare(PANEL, [Rescaling(), tl.RBS()], budgets=2, seeds=1)
    assert runs["cost"].iloc[1] == 2


def test_a_strategy_is_a_recipe():
    recipe, panel = tl.OBS(), tl.simulate(tl.Scenario.malicious(0.5, rounds=20))
    first = tl.replay(panel, recipe)
    assert_frame_equal(first.rounds, tl.replay(panel, recipe).rounds)
    assert_frame_equal(first.rounds, tl.replay(panel, first.strategy).rounds)


def test_a_class_defined_on_the_spot_runs_in_parallel_and_in_a_sweep():
    class Offset(tl.Strategy):
        def __init__(self, by=0):
            self.shift = by

        def select(self, context):
            context.rng.shuffle(context.available)
            return context.affordable(context.available)

        def fuse(self, context, reports):
            return reports.values.mean() + self.shift

    runs = tl.sweep(PANEL, [Offset()], {"by": [-2, 1]}, budgets=3, seeds=2, n_jobs=2)
    assert runs["mae"].tolist() == [0, 0, 3, 3]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tl.DBS(psi=1.2), "psi must be a number from 0 to 1, not 1.2"),
        (lambda: tl.DBS(pis=0.4), "no parameter 'pis'. Did you mean 'psi'.*Allowed: psi, interval"),
        (lambda: tl.DBS(interval=2.5), "interval must be a whole number of at least 1"),
        (lambda: tl.DBS(linkage="ward"), "linkage must be one of 'average'"),
        (lambda: tl.OBS(trust_threshold=-1), "trust_threshold must be a number of at least 0"),
        (lambda: tl.MBS(psi=0.4), "MBS has no parameter 'psi'. Allowed: none"),
        (lambda: tl.replay(PANEL, tl.RBS(), budget=0), "budget must be a number above 0, not 0"),
        (lambda: tl.replay(PANEL, tl.RBS), r"instance of tl.Strategy, such as tl.DBS\(\)"),
        (lambda: tl.Scenario.malicious(80), "share must be a number from 0 to 1, not 80"),
        (lambda: tl.Scenario.dependent(0.8, n_source=5), "Did you mean 'n_sources'"),
        (lambda: tl.Scenario.named("sleeper"), "must be one of .*'sleepers'"),
        (lambda: tl.sweep(PANEL, [tl.DBS()], {"spi": [0.1]}, budgets=1), "no parameter 'spi'.*Allowed: psi"),
        (lambda: tl.sweep(PANEL, [tl.DBS()], {"psi": [0.1, 1.2]}, budgets=1), "psi must be"),
        (lambda: tl.compare(PANEL, [tl.DBS()], budgets=[]), "budgets needs at least one"),
        (lambda: tl.compare(PANEL, [tl.DBS()], budgets=1, skip=30), "skip must be below the number of rounds, 2"),
    ],
)
def test_a_bad_parameter_is_named_with_what_is_allowed(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_items_are_asked_in_order_and_no_truth_of_a_round_reaches_it():
    class Spy(tl.RBS):
        def __init__(self):
            super().__init__()
            self.calls = []

        def begin_round(self, context):
            self.calls.append(("ask", context.index, context.item))

        def learn(self, context, reports, truth):
            self.calls.append(("learn", context.index, context.item))

    reports, truth = (pd.concat(t.assign(item=item) for item in "yx") for t in (PANEL.reports, PANEL.truth))
    calls = tl.replay(tl.Panel(reports, truth.assign(known_from=1)), Spy()).strategy.calls
    assert calls == [(call, index, item) for call, index in [("ask", 0), ("learn", 0), ("ask", 1)] for item in "xy"]
