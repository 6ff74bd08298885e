"""What an operator sees: health, queries, the plot and the summary."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.monitor.driving import readings

FIRST_FAULT, GRACE = 61, 20


def watch(world, strategy, seed, last_round):
    """For each broken source, how often it was asked in its first 20 rounds and whether it was named by then.
    And the share of its asked rounds in which a sound source stood accused."""
    panel = tl.simulate(world, seed=seed)
    broken = set(tl.hidden_roles(world, seed=seed).query("faulty")["source"])
    values = panel.reports.pivot(index="round", columns="source", values="value").to_dict("index")
    truths = panel.truth.set_index("round")["truth"][: world.truth_until]
    monitor = tl.Monitor(panel.sources, strategy, budget=5, seed=seed)
    times_asked, named, accused = dict.fromkeys(broken, 0), set(), []
    for round in range(1, last_round + 1):
        asked = monitor.ask(round)
        monitor.tell(round, {source: values[round][source] for source in asked})
        if round in truths:
            monitor.reveal(round, truths[round])
        health = monitor.health()
        unsound = set(health["source"][health["state"] != "sound"])
        accused += [source in unsound for source in asked if round < FIRST_FAULT or source not in broken]
        if FIRST_FAULT <= round < FIRST_FAULT + GRACE:
            named |= unsound
            for source in broken.intersection(asked):
                times_asked[source] += 1
    return [(times, source in named) for source, times in times_asked.items()], np.mean(accused)


@pytest.mark.parametrize("world", ["stuck_sources", "zeroed_sources"])
def test_broken_sources_that_are_being_asked_are_named_and_sound_ones_are_not(world):
    runs = [watch(tl.Scenario.named(world), tl.Adaptive(), seed, FIRST_FAULT + GRACE) for seed in range(4)]
    named = [is_named for broken, _ in runs for times_asked, is_named in broken if times_asked]
    assert len(named) >= 6 and np.mean(named) >= 0.95
    assert np.mean([accused for _, accused in runs]) < 0.01


@pytest.fixture(scope="module")
def ailing():
    """Forty hours. From the 21st on, `a` repeats itself and `<b>$b$` is silent."""
    names = {"a": "a", "b": "<b>$b$", "c": "c", "d": "d", "e": "e"}
    monitor = tl.Monitor([*names.values(), "gone"], tl.RBS(), budget=5)
    monitor.remove_sources(["gone"])
    for hour, time in enumerate(pd.date_range("2024-03-01", periods=40, freq="h", tz="Europe/Berlin")):
        truth, said = readings(3 * hour)
        said |= {"a": 12.5, "b": None} if hour >= 20 else {}
        monitor.ask(time)
        monitor.tell(time, {name: said[key] for key, name in names.items()})
        if hour < 15:
            monitor.reveal(time, truth)
    return monitor


def test_health_says_what_since_when_and_why_also_after_loading(ailing, tmp_path):
    health = ailing.health().set_index("source")
    assert health["state"].to_dict() == {"a": "stuck", "<b>$b$": "silent", "c": "sound", "d": "sound", "e": "sound"}
    assert health.loc[["a", "<b>$b$"], "since"].between("2024-03-01 20:00", "2024-03-02 06:00").all()
    assert "12.5" in health.loc["a", "why"] and pd.isna(health.loc["c", "since"])
    ailing.save(tmp_path / "ailing.db")
    pd.testing.assert_frame_equal(tl.Monitor.load(tmp_path / "ailing.db").health(), ailing.health())


def test_queries_hold_every_answer_and_every_silence(ailing):
    queries = ailing.queries
    assert list(queries) == ["round", "source", "value"] and len(queries) == 5 * 40
    assert (
        queries.query("source == 'a'")["value"].tolist() == [readings(3 * h)[1]["a"] for h in range(20)] + [12.5] * 20
    )
    assert queries["value"].isna().sum() == 20


def test_the_plot_shows_estimates_intervals_truths_and_faults(ailing):
    figure = ailing.plot()
    figure.canvas.draw()
    above, below = figure.axes
    estimates, truths = (line.get_ydata() for line in above.lines)
    np.testing.assert_array_equal([estimates, truths], ailing.rounds[["estimate", "truth"]].T)
    assert {text.get_text() for text in figure.legends[0].texts} > {"90% interval", "stuck", "silent"}
    assert {label.get_text() for label in below.get_yticklabels()} == {"a", "<b>$b$"}
    assert len(ailing.plot(last=7).axes[0].lines[0].get_ydata()) == 7
    plt.close("all")


def test_the_plot_marks_a_fault_while_the_source_is_not_asked_until_it_is_removed():
    monitor = tl.Monitor(["a", "b"], tl.RBS(), budget=2)
    for round in range(1, 9):
        monitor.ask(round, available=None if round <= 3 else ["a"])
        monitor.tell(round, {"a": 20.0})
        if round == 6:
            monitor.remove_sources(["b"])
    assert list(monitor.plot().axes[1].lines[0].get_xdata()) == [3, 4, 5, 6]
    plt.close("all")


def test_the_plot_shows_one_item():
    monitor = tl.Monitor(["a"], tl.RBS(), budget=1)
    with pytest.raises(ValueError, match="nothing to plot"):
        monitor.plot()
    for item, value in {"York": 2.0, "Leeds": 1.0}.items():
        monitor.tell(1, dict.fromkeys(monitor.ask(1, item=item), value), item=item)
    shown = [monitor.plot(item=item).axes[0] for item in (None, "York")]
    assert [(ax.get_title(), *ax.lines[0].get_ydata()) for ax in shown] == [("Leeds", 1), ("York", 2)]
    with pytest.raises(ValueError, match="item must be one of"):
        monitor.plot(item="Hull")
    plt.close("all")


def test_the_summary_names_the_faults_as_text(ailing):
    html = ailing._repr_html_()
    assert "2024-03-02 15:00:00+01:00" in html and "stuck" in html and "&lt;b&gt;" in html and "<b>" not in html


def test_a_new_monitor_has_empty_tables():
    monitor = tl.Monitor(["a"], budget=1)
    assert monitor.rounds.empty and monitor.queries.empty and "rounds told" in monitor._repr_html_()
    assert monitor.health()["state"].tolist() == ["sound"]
    monitor.ask("2024-03-01 00:00+01:00")
    assert monitor.rounds.empty and monitor.queries.empty
