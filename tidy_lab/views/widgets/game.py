"""The board on which the reader plays against DBS."""

from typing import Any

import ipywidgets as ui
import numpy as np

from tidy_lab.views.theme import OTHER_COLOURS, STRATEGY_COLOURS
from tidy_lab.views.widgets.base import FigureWidget, row
from tidy_lab.views.widgets.match import BUDGET, ROUNDS, STREETS, Match

COLOURS = {"You": OTHER_COLOURS[0], "DBS": STRATEGY_COLOURS["DBS"]}
RULE_NAMES = [("their mean", "mean"), ("their median", "median"), ("a mean weighted by record", "trust")]
MOST_IN_A_STREET = 7
LISTED = sorted(STREETS)


class Game(FigureWidget):
    """Pick five thermometers a round for eight rounds. The smaller total error wins."""

    def __init__(self, seed: int = 0):
        super().__init__((8.5, 3))
        self._seed, self.match = seed, Match(seed)
        self._evidence, self._race = self.figure.subplots(1, 2, width_ratios=[3, 2])
        self.cards: dict[str, ui.ToggleButton] = {}
        self._slots = {street: [self._card() for _ in range(MOST_IN_A_STREET)] for street in LISTED}
        self.rule = ui.Dropdown(options=RULE_NAMES, description="Combine by", style={"description_width": "initial"})
        self.ask, self.again = ui.Button(button_style="primary"), ui.Button(description="New town")
        self.ask.on_click(self._play)
        self.again.on_click(self._restart)
        self.status = ui.HTML()
        self.streets = ui.VBox([row(ui.Label(name, layout={"width": "55px"}), *self._slots[name]) for name in LISTED])
        self._deal()
        self.assemble(self.status, self.streets, row(self.rule, self.ask, self.again))

    @property
    def chosen(self) -> list[str]:
        return [source for source, card in self.cards.items() if card.value]

    def draw(self) -> None:
        seen, evidence, race = self.match.seen, self._evidence, self._race
        evidence.clear()
        heights = seen["street"].map(LISTED.index) + np.random.default_rng(0).uniform(-0.3, 0.3, len(seen))
        misses, latest = seen["value"] - seen["truth"], slice(-BUDGET, None)
        evidence.scatter(misses, heights, s=12, color="0.3", alpha=0.25, linewidths=0)
        if self.match.results:
            evidence.scatter(misses.iloc[latest], heights.iloc[latest], s=50, color=COLOURS["You"], edgecolor="white")
        evidence.set_yticks(range(len(LISTED)), LISTED)
        evidence.set(xlabel="report − truth (°C)", ylim=(len(LISTED) - 0.5, -0.5), title="Every report you have seen")
        race.clear()
        totals = {player: np.cumsum([0, *self.match.errors(player)]) for player in COLOURS}
        for (player, colour), marker in zip(COLOURS.items(), "os"):
            race.plot(totals[player], marker=marker, color=colour, label=f"{player}: {totals[player][-1]:.2f}")
        top = max(1, 1.4 * max(total[-1] for total in totals.values()))
        race.set(xlim=(0, ROUNDS + 0.3), ylim=(0, top), xlabel="round", ylabel="total error (°C)", title="Lower wins")
        race.legend(loc="upper left")

    def _card(self) -> ui.ToggleButton:
        card = ui.ToggleButton(layout={"width": "92px"})
        card.observe(self._count, names="value")
        return card

    def _count(self, _change: Any = None) -> None:
        for card in self.cards.values():
            card.button_style = "warning" if card.value else ""
        self.ask.disabled = len(self.chosen) != BUDGET
        self.ask.description = f"{len(self.chosen)} of {BUDGET} chosen" if self.ask.disabled else "Ask these five"

    def _deal(self) -> None:
        board, self.cards = self.match.board(), {}
        for street, slots in self._slots.items():
            here = list(board[board["street"] == street].itertuples())
            for place, card in enumerate(slots):
                card.value, card.layout.display = False, None if place < len(here) else "none"
            for card, (source, good, bad, _) in zip(slots, here):
                card.description = f"{good}✓ · {bad}✗" if good + bad else "unknown"
                self.cards[source] = card
        self._count()
        for control in (self.streets, self.rule, self.ask):
            control.layout.display = "none" if self.match.is_over else None
        self.status.value = self._news()

    def _news(self) -> str:
        results, news = self.match.results, ""
        if results:
            news = "It was {truth:.2f} °C. You said {You:.2f}, and DBS said {DBS:.2f}. ".format(**results[-1])
        if not self.match.is_over:
            return f"{news}<b>Round {len(results) + 1} of {ROUNDS}: choose five thermometers.</b>"
        yours, rivals = (sum(self.match.errors(player)) for player in COLOURS)
        return f"{news}<b>{'You win' if yours < rivals else 'DBS wins'}: you {yours:.2f}, DBS {rivals:.2f}.</b>"

    def _play(self, _button: ui.Button) -> None:
        # The second half of a double click arrives after the board has been cleared.
        if len(self.chosen) == BUDGET:
            self.match.play(self.chosen, self.rule.value)
            self._deal()
            self.redraw()

    def _restart(self, _button: ui.Button) -> None:
        self._seed += 1
        self.match = Match(self._seed)
        self._deal()
        self.redraw()
