import numpy as np

import tidy_lab as tl
from tests.support import every_strategy


def rounds_asked(monitor, is_silent, rounds):
    asked = []
    for round in range(rounds):
        asked.append(monitor.ask(round))
        monitor.tell(round, {name: 10.0 + ord(name) % 3 for name in asked[-1] if not is_silent(name, round)})
        monitor.reveal(round, 10.0)
    return asked


class First(tl.RBS):
    def select(self, context):
        return context.affordable(context.available)


def test_rests_double_and_end_with_an_answer():
    asked = rounds_asked(tl.Monitor(list("ab"), First(), budget=1), lambda name, round: name == "a" and round < 15, 22)
    assert [round for round, names in enumerate(asked) if names == ["a"]] == [0, 1, 2, 5, 10, 19, 20, 21]


def test_nobody_rests_while_there_is_budget_to_spare():
    asked = rounds_asked(tl.Monitor(list("ab"), First(), budget=2), lambda name, _: name == "a", 10)
    assert asked == [["a", "b"]] * 10


@every_strategy
def test_estimates_go_on_after_the_best_sources_die(make, tmp_path):
    monitor = tl.Monitor(list("abcdefghi"), make(), budget=3)
    rounds_asked(monitor, lambda name, round: ord(name) % 3 == 0 and round >= 50, 150)
    assert np.isnan(monitor.rounds["estimate"][50:]).sum() <= 10
    monitor.save(tmp_path / "saved.json")
    assert tl.Monitor.load(tmp_path / "saved.json").ask(150) == monitor.ask(150)
