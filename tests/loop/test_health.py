import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import tidy_lab as tl
from tests.support import panel_of
from tidy_lab.experiments.replay import Run
from tidy_lab.loop.faults import check_panel

ROUNDS = 200
BREAK = 100  # the position of the first broken report, in round 101


def sensors(truths=None, noise=0.5, n_sources=5):
    rng = np.random.default_rng(0)
    truths = rng.normal(20, 5, ROUNDS) if truths is None else truths
    return truths, truths[:, None] + rng.normal(0, noise, (ROUNDS, n_sources))


def panel(reports, truths=()):
    reports = np.where(np.isnan(reports), None, reports)
    return panel_of(dict(zip("abcdefghi", reports.T.tolist())), list(truths))


class Heeding(tl.RBS):
    heeds_health = True

    def __init__(self):
        super().__init__()
        self.seen, self.truths = [], []

    def end_round(self, context, reports):
        self.seen.append(context.faulty.tolist())

    def learn(self, context, reports, truth):
        self.truths.append(truth)


@pytest.mark.parametrize(
    ("broken", "state", "latest"),
    [
        (lambda values: values[0], "stuck", 110),
        (lambda values: 0, "stuck", 110),
        (lambda values: values + 10, "drifting", 110),
        (lambda values: values + np.linspace(0, 10, len(values)), "drifting", 150),
    ],
)
@pytest.mark.parametrize("n_sources", [3, 9])
def test_a_broken_source_is_named_without_a_truth(broken, state, latest, n_sources):
    _, reports = sensors(n_sources=n_sources)
    reports[BREAK:, 1] = broken(reports[BREAK:, 1])
    faults = tl.replay(panel(reports), tl.RBS(), budget=9).health
    assert set(faults["source"]) == {"b"}
    last = faults.iloc[-1]
    assert last["state"] == state and BREAK < last["since"] <= latest and pd.isna(last["until"])


def test_two_of_three_that_fall_to_zero_do_not_outvote_the_third():
    _, reports = sensors(n_sources=3)
    reports[BREAK:, :2] = 0
    faults = check_panel(panel(reports))
    assert faults[["source", "state"]].to_numpy().tolist() == [["a", "stuck"], ["b", "stuck"]]


def test_a_source_that_read_zero_is_sound_from_its_first_good_report():
    _, reports = sensors()
    reports[BREAK:130, 0] = 0
    assert check_panel(panel(reports))[["state", "until"]].iloc[-1].tolist() == ["stuck", 131]


def test_a_dead_source_that_flickers_is_not_cleared():
    _, reports = sensors()
    reports[BREAK:, 0] = 0
    reports[130::20, 0] = 0.1
    faults = check_panel(panel(reports))
    assert faults["until"][:-1].tolist() == faults["since"][1:].tolist() and pd.isna(faults["until"].iloc[-1])


def test_a_repaired_source_is_sound_again():
    _, reports = sensors()
    reports[BREAK:130, 0] = reports[BREAK - 1, 0]
    assert check_panel(panel(reports))["until"].max() in range(131, 140)


def test_a_source_that_stops_answering_is_silent():
    _, reports = sensors()
    reports[BREAK:150, 2] = np.nan
    faults = check_panel(panel(reports))
    assert faults[["source", "state", "since", "until"]].to_numpy().tolist() == [["c", "silent", 103, 151]]


def dry_spells():
    rng = np.random.default_rng(1)
    rain = rng.exponential(5, ROUNDS) * (np.arange(ROUNDS) % 50 < 10)
    return (rain[:, None] * rng.lognormal(0, 0.2, (ROUNDS, 5))).round(1)


def steady_with_one_exact():
    _, reports = sensors(np.full(ROUNDS, 20.5))
    reports[:, 0] = 20.5
    return reports


@pytest.mark.parametrize(
    "reports",
    [
        dry_spells(),
        steady_with_one_exact(),
        np.full((ROUNDS, 5), 20.5),
        sensors(20 + 3 * np.sin(np.arange(ROUNDS) / 30), noise=0.1)[1].round() + [0, 0, 1, 1, 2],
        sensors()[1] * [1, 1, 2, 0.8, 1] + [0, 30, 0, 0, -5],
        np.geomspace(1000, 1, ROUNDS)[:, None] * sensors(np.ones(ROUNDS), noise=0.05)[1],
    ],
    ids=["no rain", "one exact", "constant", "coarse", "biased", "falling"],
)
def test_sound_sources_are_not_accused(reports):
    assert check_panel(panel(reports)).empty


def test_the_truth_acquits_the_one_source_that_is_right():
    truths, reports = sensors()
    reports[BREAK:, 1:] += 10
    assert "a" in set(check_panel(panel(reports))["source"])
    assert "a" not in set(tl.replay(panel(reports, truths), tl.RBS()).health["source"])


def test_a_strategy_that_heeds_health_is_told_and_spared_a_frozen_reference():
    truths, reports = sensors()
    reports[BREAK:, 4] = 0
    truths[150:] = truths[149]
    strategy = tl.replay(panel(reports, truths), Heeding()).strategy
    assert strategy.seen[BREAK - 1] == [False] * 5 and strategy.seen[-1] == [False] * 4 + [True]
    assert 150 <= len(strategy.truths) <= 155


def test_a_constant_truth_is_believed_where_the_reports_are_steady():
    truths, reports = sensors(np.full(ROUNDS, 20.5))
    assert len(tl.replay(panel(reports, truths), Heeding()).strategy.truths) == ROUNDS - 1


@pytest.mark.parametrize("strategy", [tl.DBS(), tl.OBS(), tl.MBS()], ids=repr)
def test_the_checks_only_report_for_the_papers_strategies(strategy):
    world = tl.simulate(tl.Scenario.named("zeroed_sources"))
    watched, unwatched = (Run(world, strategy, 10, 0, 0, watch=watch) for watch in (True, False))
    assert_frame_equal(watched.queries, unwatched.queries)
    assert watched.mae() == unwatched.mae()


def test_with_one_query_a_round_adaptive_leaves_a_source_that_goes_dead():
    truths, reports = sensors()
    reports[:, 0] = truths + (reports[:, 0] - truths) / 5
    reports[BREAK:, 0] = 0
    run = tl.replay(panel(reports, truths[:80]), tl.Adaptive(), budget=1, warmup=80)
    assert (run.queries["source"][-100:] == "a").mean() < 0.15 and run.queries["source"].iloc[-101] == "a"
    assert run.health.empty
