import re

import tidy_lab as tl
from tidy_lab.views.widgets.game import Game
from tidy_lab.views.widgets.match import TOWN


def choose(game, count):
    for card in list(game.cards.values())[:count]:
        card.value = True


def test_only_a_choice_of_five_can_be_asked():
    game = Game()
    for count, disabled in [(4, True), (5, False), (6, True)]:
        choose(game, count)
        assert game.ask.disabled is disabled
    game.ask.click()
    assert not game.match.results


def test_the_readings_of_both_players_are_shown():
    game = Game()
    choose(game, 5)
    chosen = list(game.cards)[:5]
    game.ask.click()
    truth, yours, rivals = game.last_round.value.split("<br>")
    reports = tl.simulate(TOWN, 0).reports.query("round == 31").set_index("source")["value"]
    heard = {source: f"{game.match.streets[source]} {value:.2f}" for source, value in reports.items()}
    assert all(heard[source] in yours for source in chosen)
    picks = re.findall(r"[A-Z][a-z]+ -?\d+\.\d\d", rivals)
    assert rivals.startswith("DBS heard") and len(picks) == 5 and set(picks) <= set(heard.values())
    game.again.click()
    assert game.last_round.value == ""


def test_a_whole_game_then_a_new_town():
    game = Game()
    pictures = {game.image.value}
    game.rule.value = "median"
    for _ in range(8):
        assert set(game.cards) == set(game.match.board().index) and not any(card.value for card in game.cards.values())
        choose(game, 5)
        game.ask.click()
        pictures.add(game.image.value)
    assert game.match.results[-1]["You"] == game.match.seen["value"].tail(5).median()
    yours, rivals = (sum(game.match.errors(player)) for player in ("You", "DBS"))
    assert ("You win" if yours < rivals else "DBS wins") in game.status.value
    assert game.ask.disabled and not game.cards and game.streets.layout.display == "none"
    game.again.click()
    assert game.streets.layout.display is None and game.ask.layout.display is None
    assert "Round 1 of 8" in game.status.value and len(pictures | {game.image.value}) == 10
