import numpy as np
import pytest

from tidy_lab.views.widgets.match import Match


def test_the_reader_has_seen_the_history_and_afterwards_only_what_they_bought():
    match = Match()
    assert match.seen["round"].max() == 30
    chosen = list(match.board().index[:5])
    match.play(chosen)
    assert list(match.seen.query("round > 30")["source"]) == chosen


@pytest.mark.parametrize("rule", ["mean", "median", "trust"])
def test_each_rule_combines_the_five_reports(rule):
    match = Match(seed=1)
    cards = match.board().drop_duplicates("street")
    match.play(list(cards.index), rule)
    values = match.seen.tail(5).set_index("source")["value"][cards.index]
    trust = (cards["good"] + 1) / (cards["good"] + cards["bad"] + 2)
    expected = {"mean": values.sum() / 5, "median": sorted(values)[2], "trust": np.average(values, weights=trust)}
    assert match.results[0]["You"] == pytest.approx(expected[rule])


def test_five_different_sources_are_needed():
    match = Match()
    first = list(match.board().index[:4])
    for chosen in (first, [*first, first[0]], [*first, "nobody"]):
        with pytest.raises(ValueError, match="Choose 5 different sources"):
            match.play(chosen)
    assert not match.results


def wins(seed, by_street):
    match = Match(seed)
    quality = ((match.seen["value"] - match.seen["truth"]).abs() < 0.1).groupby(match.seen["street"]).mean()
    while not match.is_over:
        streets = match.board()["street"].sample(frac=1, random_state=match.round)
        match.play(list((streets.map(quality).nlargest(5) if by_street else streets[:5]).index))
    return sum(match.errors("You")) < sum(match.errors("DBS"))


def test_guessing_loses_and_reading_the_streets_mostly_wins():
    assert sum(wins(seed, by_street=False) for seed in range(10)) <= 1
    assert sum(wins(seed, by_street=True) for seed in range(10)) >= 6
