import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.support import awkward_tables
from tests.workbench.invented import grouped_errors, panel_of, tables
from tidy_lab.workbench.advice import advise, live_code
from tidy_lab.workbench.contest import LIST, LIST_RULES
from tidy_lab.workbench.inventory import bias_and_spread, in_service, what_is_missing
from tidy_lab.workbench.sections import all_sections
from tidy_lab.workbench.study import Study

pytestmark = pytest.mark.filterwarnings("error")
KEEP, ACCURACY = "Which few should you keep?", "What does that cost in accuracy?"
CLEVER = "Does any method beat the plain mean?"


def noise(rounds, sources, seed=0):
    return np.random.default_rng(seed).normal(size=(rounds, sources))


def test_bias_and_spread_by_hand():
    table = bias_and_spread(panel_of(np.array([[1, -2], [2, np.nan], [3, 2]])), against_truth=True)
    expected = [[3, 0, 2, 1, 2], [2, 1 / 3, 0, 8**0.5, 2]]
    assert table[["reports", "missing", "bias", "spread", "mean_gap"]].to_numpy() == pytest.approx(np.array(expected))


def test_gaps_are_named():
    errors = noise(100, 4)
    errors[60:, 0] = errors[5:, 1] = errors[7] = np.nan
    reports, truth = tables(errors, names=["dead", "rare", "stuck", "fine"])
    reports.loc[(reports["source"] == "stuck") & (reports["round"] > 70), "value"] = 0
    sources = pd.DataFrame({"source": ["absent", "fine"], "age": [1, 2]})
    assert what_is_missing(tl.Panel(reports, truth[::2], sources)) == [
        "Listed, but without any report: absent.",
        "With fewer than 10 reports: rare.",
        "Silent in the last tenth of the rounds, after reporting regularly: dead.",
        "Stuck at one value of late: stuck.",
        "Features that some sources lack: age.",
        "No truth in 49 of 99 rounds.",
        "Each truth counts as known in the next round. If yours come later, give the delay or a known_from column, "
        "or methods that learn will look too good.",
    ]


@pytest.mark.parametrize(("scale", "suspected"), [(1, True), (1000, False)])
def test_a_code_for_no_reading_is_questioned_first_unless_it_is_a_likely_value(scale, suspected):
    reports, _ = tables(noise(30, 5) * scale)
    reports.loc[[3, 40], "value"] = -999
    question, answer = next(iter(advise(Study(tl.Panel(reports))).items()))
    assert (question == "Are all the readings real?") == suspected
    assert ("-999 (2 times)" in answer and "missing=[-999]" in answer) == suspected


def test_the_precise_sources_are_kept_by_name_even_if_biased():
    errors = noise(160, 12) * ([0.1, 0.1] + [3] * 10) + ([4, 0] + [0] * 10)
    study = Study(panel_of(errors), budgets=[2], seeds=1)
    assert sorted(study.keep) == ["s0000", "s0001"]
    assert "2 of 12 sources" in advise(study)[KEEP] and "saves 83%" in advise(study)[KEEP]
    results = study.contest.results.set_index("strategy")["mae"]
    assert results["Mean of all"] == pytest.approx(np.abs(errors[80:].mean(axis=1)).mean())
    assert results["Short list, mean"] == pytest.approx(np.abs(errors[80:, :2].mean(axis=1)).mean())


def test_the_list_spreads_over_groups_and_says_when_it_repeats_one():
    errors, _ = grouped_errors(np.random.default_rng(0), [5, 5, 5], shared=0.9)
    short, long = (Study(panel_of(errors), budgets=budget, seeds=1) for budget in (3, 9))
    assert [int(name[1:]) // 5 for name in short.keep] == [0, 1, 2]
    assert ["a smaller budget" in advise(study)[KEEP] for study in (short, long)] == [False, True]


def test_the_tested_list_is_blind_to_the_later_rounds_and_the_advised_one_is_not(monkeypatch):
    monkeypatch.setitem(LIST_RULES, LIST, tl.RBS())  # so that the list's errors are its source's own
    errors = noise(120, 10) * ([0.1] + [1] * 9)
    spoilt = errors.copy()
    spoilt[60:, 0] *= 300
    before, after = (Study(panel_of(each), budgets=[1], seeds=1) for each in (errors, spoilt))
    assert after.contest.tested == before.contest.tested and after.contest.tested[1] == ["s0000"]
    assert "s0000" in before.keep and "s0000" not in after.keep
    assert "more accurate" in advise(before)[ACCURACY] and "less accurate" in advise(after)[ACCURACY]
    assert advise(before)[CLEVER].startswith("Yes")


@pytest.mark.parametrize("last_reports", [np.nan, 20.0], ids=["silent", "stuck"])
def test_a_source_that_broke_of_late_is_neither_kept_nor_a_stand_in(last_reports):
    errors, _ = grouped_errors(np.random.default_rng(0), [4, 4, 4], shared=0.9)
    reports, truth = tables(errors * ([0.01] + [10] * 11))
    reports.loc[(reports["source"] == "s0000") & (reports["round"] >= 175), "value"] = last_reports
    panel = tl.Panel(reports.dropna(), truth)
    study = Study(panel, budgets=[3], seeds=1)
    assert in_service(panel, 175).all() and list(panel.ids[~in_service(panel, 200)]) == ["s0000"]
    assert "s0000" in study.contest.tested[3] and "s0000" not in study.keep
    assert "costs 3 a round instead of 11" in advise(study)[KEEP] and advise(study)[KEEP].endswith(": s0000.")
    assert "s0000" not in advise(study)["Which sources are redundant?"]


def test_sources_are_not_stuck_when_nothing_changes():
    reports, truth = tables(noise(100, 4))
    reports.loc[reports["round"] > 70, "value"] = 0
    assert in_service(tl.Panel(reports, truth), 100).all()


def test_truths_that_come_after_the_split_choose_nothing():
    reports, truth = tables(noise(40, 5))
    study = Study(tl.Panel(reports, truth.assign(known_from=truth["round"] + 7)), budgets=[2], seeds=1)
    assert (study.contest.earlier[-1], study.contest.later[0]) == (13, 20)


@pytest.mark.parametrize(("budget", "expected"), [(2, ["s0001", "s0002"]), (10, ["s0000"])])
def test_a_budget_is_money(budget, expected):
    sources = pd.DataFrame({"source": ["s0000", "s0001", "s0002", "s0003"], "query_cost": [10, 1, 1, 1]})
    study = Study(panel_of(noise(80, 4) * [0.01, 1, 1, 9], sources=sources), budgets=budget, seeds=1)
    assert sorted(study.keep) == expected
    assert f"costs {budget} a round instead of 13" in advise(study)[KEEP]


def test_no_fixed_list_is_advised_where_sources_seldom_answer():
    errors = np.where(np.random.default_rng(1).random((120, 30)) < 0.2, noise(120, 30), np.nan)
    study = Study(panel_of(errors), budgets=[3], seeds=1)
    assert study.keep == [] and advise(study)[KEEP].startswith("No fixed list is safe")


def test_where_only_luck_could_beat_the_mean_no_method_is_said_to():
    studies = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        # Far smaller than the truth's swings, so that leaning on past truths gains nothing either.
        errors = 0.003 * rng.normal(size=(80, 8)) + rng.normal(0, 0.03, (80, 1))
        studies.append(Study(panel_of(errors, seed=seed), budgets=[4], seeds=1))
    assert all(advise(study)[CLEVER].startswith("Not on this evidence") for study in studies)
    assert any((study.contest.results["difference"] < 0).any() for study in studies)


def dated_with_sparse_truth():
    reports, truth = tables(noise(120, 6))
    reports, truth = (t.assign(round=pd.to_datetime(t["round"], unit="D")) for t in (reports, truth[::7]))
    return tl.Panel(reports, truth.assign(known_from=truth["round"] + pd.Timedelta(days=3)))


def truth_at_the_end():
    reports, truth = tables(noise(30, 5))
    return tl.Panel(reports, truth.assign(known_from=31))


THIN = {
    "one source": lambda: panel_of(noise(30, 1)),
    "two sources": lambda: panel_of(noise(30, 2)),
    "one round": lambda: panel_of(noise(1, 5)),
    "ten rounds": lambda: panel_of(noise(10, 5)),
    "exact reports": lambda: panel_of(np.zeros((30, 5))),
    "no truth": lambda: panel_of(noise(30, 5), truth=False),
    "dates and sparse truth": dated_with_sparse_truth,
    "truth at the end": truth_at_the_end,
    "gaps, costs and leavers": lambda: tl.Panel(*awkward_tables(0)),
}


@pytest.mark.parametrize("make", THIN.values(), ids=THIN)
def test_a_thin_panel_gets_a_report_and_code_that_runs(make):
    panel = make()
    study = Study(panel, "given", budgets=[3], seeds=1)
    page = "".join(section.to_html() for section in all_sections(study))
    assert not any(f"{edge}{word}" in page for edge in " >-" for word in ("nan", "inf"))
    assert ("What cannot be judged?" in page) == (np.isfinite(panel.truths).sum() < 10)
    step = pd.Timedelta(days=9) if isinstance(panel.rounds, pd.DatetimeIndex) else 9
    names = {"given": panel, "now": panel.rounds[-1] + step, "read": lambda source: 20.0, "reference": 20.0}
    exec(live_code(study), names)
    assert np.isfinite(names["estimate"].value) and names["monitor"].rounds["truth"].iloc[-1] == 20
    assert set(names["asked"]) <= set(study.keep or panel.ids)
