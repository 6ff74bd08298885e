"""The board on which the reader plays against DBS."""

from typing import Any

import ipywidgets as ui
import numpy as np
from matplotlib.axes import Axes

from tidy_lab.views.theme import OTHER_COLOURS, STRATEGY_COLOURS
from tidy_lab.views.widgets.base import FigureWidget, button, control, row
from tidy_lab.views.widgets.match import BUDGET, ROUNDS, STREETS, Match

COLOURS = {"You": OTHER_COLOURS[0], "DBS": STRATEGY_COLOURS["DBS"]}
RULE_NAMES = [("their mean", "mean"), ("their median", "median"), ("a mean weighted by record", "trust")]
MOST_IN_A_STREET = 7
LISTED = sorted(STREETS)
JITTER = 0.3  # of a street's row, so that equal reports do not hide each other
HEADROOM = 1.4  # for the legend


class Game(FigureWidget):
    """Pick five thermometers a round for eight rounds, against DBS. The smaller total error wins.

    Parameters
    ----------
    seed : int, default 0
        Draws the first town.

    Examples
    --------
    >>> tl.views.Game(seed=1).status.value
    '<b>Round 1 of 8: choose five thermometers.</b>'
    """

    def __init__(self, seed: int = 0):
        super().__init__((8.5, 3))
        self._seed = seed
        self.match = Match(seed)
        self._evidence, self._race = self.figure.subplots(1, 2, width_ratios=[3, 2])
        self.cards: dict[str, ui.ToggleButton] = {}
        self._slots = {street: [self._card() for _ in range(MOST_IN_A_STREET)] for street in LISTED}
        self.rule = control(ui.Dropdown, "Combine by", 300, options=RULE_NAMES)
        self.ask = button("", self._play, button_style="primary")
        self.again = button("New town", self._restart)
        self.status = ui.HTML()
        self.last_round = ui.HTML()
        self.streets = ui.VBox([row(ui.Label(name, layout={"width": "55px"}), *self._slots[name]) for name in LISTED])
        self._deal()
        self._assemble(self.status, self.streets, row(self.rule, self.ask, self.again), self.last_round)

    def _chosen(self) -> list[str]:
        return [source for source, card in self.cards.items() if card.value]

    def _draw(self) -> None:
        self._draw_evidence(self._evidence)
        self._draw_race(self._race)

    def _draw_evidence(self, ax: Axes) -> None:
        seen = self.match.seen
        jitter = np.random.default_rng(0).uniform(-JITTER, JITTER, len(seen))
        heights = seen["street"].map(LISTED.index) + jitter
        misses = seen["value"] - seen["truth"]
        ax.clear()
        ax.scatter(misses, heights, s=12, color="0.3", alpha=0.25, linewidths=0)
        if self.match.results:
            ax.scatter(misses.tail(BUDGET), heights.tail(BUDGET), s=50, color=COLOURS["You"], edgecolor="white")
        ax.set_yticks(range(len(LISTED)), LISTED)
        ax.set(xlabel="report − truth (°C)", ylim=(len(LISTED) - 0.5, -0.5), title="Every report you have seen")

    def _draw_race(self, ax: Axes) -> None:
        totals = {player: np.cumsum([0, *self.match.errors(player)]) for player in COLOURS}
        ax.clear()
        for (player, colour), marker in zip(COLOURS.items(), "os"):
            ax.plot(totals[player], marker=marker, color=colour, label=f"{player}: {totals[player][-1]:.2f}")
        top = max(1, HEADROOM * max(total[-1] for total in totals.values()))
        ax.set(xlim=(0, ROUNDS + 0.3), ylim=(0, top), xlabel="round", ylabel="total error (°C)", title="Lower wins")
        ax.legend(loc="upper left")

    def _card(self) -> ui.ToggleButton:
        card = ui.ToggleButton(layout={"width": "92px"})
        card.observe(self._count, names="value")
        return card

    def _count(self, _change: Any = None) -> None:
        for card in self.cards.values():
            card.button_style = "warning" if card.value else ""
        count = len(self._chosen())
        self.ask.disabled = count != BUDGET
        self.ask.description = f"{count} of {BUDGET} chosen" if self.ask.disabled else "Ask these five"

    def _deal(self) -> None:
        board = self.match.board()
        self.cards = {}
        for street, slots in self._slots.items():
            here = list(board[board["street"] == street].itertuples())
            for place, card in enumerate(slots):
                card.value = False
                card.layout.display = None if place < len(here) else "none"
            for card, (source, good, bad, _) in zip(slots, here):
                card.description = f"{good}✓ · {bad}✗" if good + bad else "unknown"
                self.cards[source] = card
        self._count()
        for part in (self.streets, self.rule, self.ask):
            part.layout.display = "none" if self.match.is_over else None
        self.status.value = f"<b>{self._news()}</b>"
        self.last_round.value = self._last_round() if self.match.results else ""

    def _news(self) -> str:
        if not self.match.is_over:
            return f"Round {len(self.match.results) + 1} of {ROUNDS}: choose five thermometers."
        yours, rivals = (sum(self.match.errors(player)) for player in COLOURS)
        return f"{'You win' if yours < rivals else 'DBS wins'}: you {yours:.2f}, DBS {rivals:.2f}."

    def _last_round(self) -> str:
        result = self.match.results[-1]
        lines = [f"It was <b>{result['truth']:.2f}</b> °C."]
        for player, bought in self.match.bought.items():
            readings = bought.sort_values("street")[["street", "value"]].to_numpy()
            heard = ", ".join(f"{street} {value:.2f}" for street, value in readings)
            lines.append(f"{player} heard {heard}, and said <b>{result[player]:.2f}</b>.")
        return "<br>".join(lines)

    def _play(self) -> None:
        # The second half of a double click arrives after the board has been cleared.
        if len(self._chosen()) == BUDGET:
            self.match.play(self._chosen(), self.rule.value)
            self._deal()
            self._redraw()

    def _restart(self) -> None:
        self._seed += 1
        self.match = Match(self._seed)
        self._deal()
        self._redraw()
