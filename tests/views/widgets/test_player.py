import numpy as np
import pytest

import tidy_lab as tl
from tidy_lab.panels.station import weather_station
from tidy_lab.views.widgets.player import RoundPlayer

STATION = weather_station(hours=35)
DBS = tl.DBS(agreement_threshold=0.1, trust_threshold=0.1)


@pytest.mark.parametrize(("budget", "rule"), [(4, "Strategy I."), (3, "Strategy II.")])
def test_it_names_the_rule_and_exactly_those_who_were_asked(budget, rule):
    player = RoundPlayer(STATION, DBS, budget=budget, warmup=30)
    before = player.image.value
    player.play.value = 33
    asked = tl.replay(STATION, DBS, budget, 30).queries.query("round == 33")["source"]
    assert player.round.value == 33 and player.image.value != before
    assert player.caption.get_text().startswith(f"Round 33: {rule}")
    assert {source for source in STATION.ids if source in player.reasons.value} == set(asked)


def test_the_rounds_before_the_first_revision_are_explained():
    player = RoundPlayer(STATION, DBS, warmup=10)
    assert "one group" in player.caption.get_text()
    player.round.value = 10
    assert "warm-up" in player.caption.get_text() and "20 of 20" in player.reasons.value


def test_names_stay_text_and_rounds_without_a_truth_or_a_report_play():
    reports = STATION.reports.query("round != 2").replace({"source": {"C1": "<b>C1"}})
    truth = STATION.truth.assign(truth=lambda table: np.where(table["round"] == 3, np.nan, table["truth"]))
    player = RoundPlayer(tl.Panel(reports, truth), DBS, budget=20)
    assert "&lt;b&gt;C1" in player.reasons.value
    player.round.value = 2
    assert player.caption.get_text().startswith("Round 2: nobody asked. Estimate none")
    player.round.value = 3
    assert player.caption.get_text().endswith("truth none")


def test_the_buttons_step_one_round_and_stop_at_the_ends():
    player = RoundPlayer(STATION, DBS, warmup=33)
    seen = []
    for button in [player.next, player.next, player.back, player.back]:
        button.click()
        seen.append(player.caption.get_text()[:8])
    assert seen == ["Round 35", "Round 35", "Round 34", "Round 33"]


def groups_listed(player):
    return sorted(line.split(":")[0] for line in player.reasons.value.split("<br>")[1:])


def test_groups_are_called_after_their_members():
    sensors = STATION.sources.set_index("source")
    names = sensors["owner"].mask(sensors["battery"] < 30, "flat batteries")
    player = RoundPlayer(STATION, DBS, warmup=30, names=names)
    assert groups_listed(player) == ["club", "farm", "flat batteries", "university"]
    player.back.click()
    assert groups_listed(player) == ["everyone"]
    club, farm, other_farm, university = groups_listed(RoundPlayer(STATION, DBS, warmup=30))
    assert (club, university) == ("club", "university") and farm[:5] == other_farm[:5] == "farm " and farm != other_farm


def test_a_scenario_with_items_is_played_question_by_question():
    player = RoundPlayer(tl.Scenario.named("many_items", rounds=8), warmup=5)
    assert player.caption.get_text().startswith("Round 6, item 1: one group")
    player.back.click()
    assert player.caption.get_text().startswith("Round 5, item 4: warm-up")


def test_a_panel_without_any_truth_is_refused():
    with pytest.raises(ValueError, match="this panel has none"):
        RoundPlayer(tl.Panel(STATION.reports))
