"""What is advised, on panels whose right answer is known."""

import os

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.workbench.invented import (
    a_halved_error,
    grouped_errors,
    matrix_panel,
    nothing_to_gain,
    panel_of,
    spreadsheet,
    tables,
    three_precise_among_18,
    with_items,
    words,
)
from tidy_lab.workbench import Study

pytestmark = pytest.mark.filterwarnings("error")


def noise(rounds, sources, seed=0):
    return np.random.default_rng(seed).normal(size=(rounds, sources))


def studied(panel, **settings):
    return Study(panel, strategies=[], **settings)


def kept(study):
    return sorted(study.panel.ids[study.advice.keep])


def wide(values):
    return pd.DataFrame(values).rename(columns="s{:04}".format)


@pytest.mark.parametrize("typos", [(), (30, 50), (170, 150), (40, 160)], ids=["clean", "early", "late", "both"])
@pytest.mark.parametrize("seed", range(3))
def test_three_precise_sources_among_18_give_nearly_the_best_possible(seed, typos):
    values, truths = three_precise_among_18(seed, 200)
    if typos:
        truths[typos[0]] *= 100
        values[typos[1], 0] *= 100
    study = studied(matrix_panel(values, truths))
    formula = study.advice.formula.table(study.panel)
    fresh, fresh_truths = three_precise_among_18(seed, 1000)
    error = (spreadsheet(formula, wide(fresh)) - fresh_truths).abs().mean()
    # Even if the other 15 all had the lowest spread that they can have, 1.5.
    best_possible = np.sqrt(2 / np.pi / (3 / 0.3**2 + 15 / 1.5**2))
    assert len(formula) <= 4 and error <= 1.15 * best_possible
    assert study.advice.outcome == "gain" and study.advice.split.error == pytest.approx(error, rel=0.25)
    assert set(zip(study.suspects["round"], study.suspects["source"])) == set(zip(typos, ["(reference)", "s0000"]))


def test_a_spreadsheet_on_formula_csv_gives_the_stated_error(tmp_path):
    values, truths = three_precise_among_18(0, 200)
    values[np.random.default_rng(0).random(values.shape) < 0.1] = np.nan
    report, *_ = tl.workbench.Report(studied(matrix_panel(values, truths), budgets=9)).export(tmp_path)
    error = (spreadsheet(pd.read_csv(tmp_path / "formula.csv"), wide(values)) - truths)[100:].abs().mean()
    assert f"<b>off by {error:.3g}</b> on average, over 100 rounds" in report.read_text(encoding="utf-8")
    assert pd.read_csv(tmp_path / "errors.csv").set_index("strategy")["mae"]["Formula"] == pytest.approx(error)


def test_a_slip_is_left_out_of_the_stated_error_but_frequent_spikes_are_not():
    errors = noise(200, 4) * [0.1, 2, 2, 2]
    errors[150, 0] = 1000
    text = words(studied(panel_of(errors)))
    assert "Keep s0000," in text and "off by 0.08" in text and "If they are real, the advice is off by 10.1" in text
    errors[::10, 0] = 1000
    study = studied(panel_of(errors))
    assert study.suspects.empty and 0 not in study.advice.split.formula.sources


def test_where_only_luck_could_beat_the_mean_a_gain_is_seldom_claimed():
    """tests/benchmarks/workbench.py does this and the next on 200 panels each."""
    advice = [studied(nothing_to_gain(seed)).advice for seed in range(20)]
    assert sum(each.outcome == "gain" for each in advice) <= 1
    assert sum(each.comparison.difference < 0 for each in advice) >= 3


def test_a_halved_error_is_found():
    assert sum(studied(a_halved_error(seed)).advice.outcome == "gain" for seed in range(10)) >= 9


def test_no_source_is_kept_that_does_not_help():
    assert kept(studied(panel_of(noise(300, 20) * ([0.3] * 5 + [3] * 15)))) == [f"s000{n}" for n in range(5)]


def test_if_nothing_beats_the_plain_mean_the_headline_says_so_and_the_formula_is_the_mean():
    errors = noise(120, 12)
    study = studied(panel_of(errors))
    assert "Nothing beats the plain mean of all sources" in words(study)
    later = errors[study.advice.split.later.rounds]
    assert f"was off by {np.abs(later.mean(axis=1)).mean():.3g} on average, over the last {len(later)}" in words(study)
    assert study.tables()["formula"][["offset", "slope", "weight"]].to_numpy().tolist() == [[0, 1, 1 / 12]] * 12
    assert "No list within your budget beats the plain mean" in words(studied(panel_of(errors), budgets=2))


def test_where_the_median_is_the_advice_there_is_no_formula():
    study = studied(panel_of(np.random.default_rng(0).standard_t(1.5, (200, 15))))
    assert "beats the plain median" in words(study) and "formula" not in study.tables()


def test_one_of_many_copies_is_a_saving_and_no_gain():
    study = studied(panel_of(noise(100, 1) * 0.1 + 1e-4 * noise(100, 8, seed=1)))
    assert len(kept(study)) == 1 and "you can do as well for less" in words(study) and "saves 88%" in words(study)
    assert "1 of the 8 sources in service" in words(study) and "No prices were given" in words(study)


def test_a_short_list_spreads_over_groups():
    errors, _ = grouped_errors(np.random.default_rng(0), [5, 5, 5], shared=0.9)
    assert [int(name[1:]) // 5 for name in kept(studied(panel_of(errors), budgets=3))] == [0, 1, 2]


def test_a_formula_is_blind_to_the_truths_that_judge_it():
    values, truths = three_precise_among_18(0, 120)
    other = truths + np.where(np.arange(120) >= 60, noise(120, 1)[:, 0], 0)
    first, second = (studied(matrix_panel(values, each)).advice for each in (truths, other))
    assert np.array_equal(first.formula.weight, second.formula.weight) and second.split.error > 3 * first.split.error


def test_truths_that_come_after_the_split_choose_nothing():
    reports, truth = tables(noise(40, 5))
    split = studied(tl.Panel(reports, truth.assign(known_from=truth["round"] + 7))).advice.split
    assert (split.earlier.rounds[-1], split.later.rounds[0]) == (13, 20)


@pytest.mark.parametrize("last_reports", [np.nan, 20.0], ids=["silent", "stuck"])
def test_a_source_that_broke_of_late_is_neither_kept_nor_a_stand_in(last_reports):
    errors, _ = grouped_errors(np.random.default_rng(0), [4, 4, 4], shared=0.9)
    reports, truth = tables(errors * ([0.01] + [1] * 11))
    reports.loc[(reports["source"] == "s0000") & (reports["round"] >= 175), "value"] = last_reports
    study = studied(tl.Panel(reports.dropna(), truth), budgets=3)
    assert list(study.sources.query("not in_service")["source"]) == ["s0000"] and "s0000" not in kept(study)
    assert "instead of 11" in words(study) and "silent or drifting: s0000." in words(study)


@pytest.mark.parametrize("joins", [50, 110])
def test_a_precise_late_joiner_is_kept_alone(joins):
    errors = noise(200, 6) * [0.05, 1, 1, 1, 1, 1]
    errors[:joins, 0] = np.nan
    study = studied(panel_of(errors))
    assert kept(study) == ["s0000"] and study.advice.outcome == "gain"


def test_a_late_joiner_gets_no_credit_for_calm_rounds():
    errors = noise(200, 4) * [1, 3, 3, 3] * np.where(np.arange(200) < 60, 1, 0.02)[:, None]
    errors[:60, 1] = np.nan
    study = studied(panel_of(errors))
    assert study.sources["source"].iloc[0] == study.advice.formula.table(study.panel)["source"][0] == "s0000"
    assert study.sources.set_index("source")["mean_gap"].idxmin() == "s0001"


@pytest.mark.parametrize(("budget", "expected"), [(2, ["s0001", "s0002"]), (10, ["s0000"])])
def test_a_budget_is_money(budget, expected):
    sources = pd.DataFrame({"source": ["s0000", "s0001", "s0002", "s0003"], "query_cost": [10, 1, 1, 1]})
    study = studied(panel_of(noise(80, 4) * [0.01, 1, 1, 9], sources=sources), budgets=budget)
    assert kept(study) == expected and f"costs {budget} a round instead of 13" in words(study)


def test_of_two_equal_sources_the_cheaper_is_kept():
    sources = pd.DataFrame({"source": ["s0000", "s0001", "s0002"], "query_cost": [10, 1, 1]})
    errors = 0.1 * noise(80, 1) + noise(80, 3, seed=1) * [0, 0.003, 5]
    assert kept(studied(panel_of(errors, sources=sources))) == ["s0001"]


def test_no_fixed_list_is_advised_where_sources_seldom_answer():
    errors = np.where(np.random.default_rng(1).random((120, 30)) < 0.2, noise(120, 30), np.nan)
    assert "No fixed list is safe" in words(studied(panel_of(errors), budgets=3))


def test_one_list_covers_every_item_each_with_its_own_line_and_units():
    dust = panel_of(noise(80, 4) * [0.1, 2, 2, 2] + 3)
    heat = panel_of(noise(80, 4, seed=1) * [np.nan, 2, 0.1, 2] - 5, seed=1)
    large = tl.Panel(heat.reports.eval("value = value * 1000"), heat.truth.eval("truth = truth * 1000"))
    small, large = (studied(with_items({"dust": dust, "heat": each})) for each in (heat, large))
    formula = small.advice.formula.table(small.panel).set_index(["item", "source"])
    assert kept(small) == kept(large) == ["s0000", "s0002"] and ("heat", "s0000") not in formula.index
    assert formula["offset"][[("dust", "s0000"), ("heat", "s0002")]].tolist() == pytest.approx([-3, 5], abs=0.3)
    assert small.advice.split.error == pytest.approx(large.advice.split.error)


def test_yes_or_no_is_judged_by_the_share_of_wrong_answers():
    rng = np.random.default_rng(0)
    truths = rng.integers(2, size=300)
    votes = (truths[:, None] ^ (rng.random((300, 15)) < [0.08] * 3 + [0.45] * 12)).astype(float)
    study = studied(matrix_panel(votes, truths))
    majority = np.mean((votes.mean(axis=1) > 0.5)[150:] != truths[150:])
    assert set(kept(study)) >= {"s0000", "s0001", "s0002"} and study.advice.outcome == "gain"
    assert f"The majority of all was wrong in {majority:.0%} of the answers" in words(study)


def test_the_gain_on_the_bundled_panel_is_found():
    assert studied(tl.load_dataset("pm10_germany")).advice.outcome == "gain"


@pytest.mark.skipif("TIDY_LAB_DATA" not in os.environ, reason="TIDY_LAB_DATA is not set")
def test_no_gain_is_claimed_among_the_pollsters():
    study = Study(tl.load_dataset("pollsters_538"))
    assert "Nothing beats the plain mean" in words(study) and "better" not in set(study.errors["against_mean"])


@pytest.mark.parametrize(
    ("spell", "value", "is_real", "left_out"),
    [(slice(120, 200), 20, False, 80), (slice(30, 80), 0, False, 50), (slice(30, 80), 0, True, 0)],
)
def test_a_reference_that_stands_still_is_left_out_unless_the_sources_do_too(spell, value, is_real, left_out):
    truths = np.random.default_rng(0).normal(20, 5, 200)
    reference = truths.copy()
    reference[spell] = value
    reports = (reference if is_real else truths)[:, None] * [1, 2, 0.5] + 0.2 * noise(200, 3, seed=1)
    study = tl.workbench.Study(
        tl.read_panel(pd.DataFrame(reports).assign(round=range(200), truth=reference), missing=[])
    )
    assert study.suspects["source"].tolist() == ["(reference)"] * left_out
    assert study.advice.split.error < 0.15
