from tidy_lab.views.widgets.game import Game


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


def test_a_whole_game_then_a_new_town():
    game = Game()
    pictures = {game.image.value}
    game.rule.value = "median"
    for _ in range(8):
        assert set(game.cards) == set(game.match.board().index) and not game.chosen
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
