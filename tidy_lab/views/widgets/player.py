"""A replay of DBS, one round at a time: who was asked, and why."""

from collections.abc import Mapping
from html import escape
from math import ceil
from textwrap import shorten

import ipywidgets as ui
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from tidy_lab.experiments.trace import TracedRound, trace
from tidy_lab.panels.panel import Panel
from tidy_lab.panels.scenario import Scenario
from tidy_lab.panels.simulation import simulate
from tidy_lab.strategies.dbs import DBS
from tidy_lab.text import plot_text
from tidy_lab.views.dendrogram import group_colours
from tidy_lab.views.theme import STRATEGY_COLOURS
from tidy_lab.views.widgets.base import FigureWidget, button, row, slider

MOST_LISTED = 8
MOST_NAMED = 10
LONGEST_NAME = 30
MILLISECONDS_A_ROUND = 900
DOT_AREA = 50  # in square points
ROOM = 140  # roughly the width and the height of the members' panel, in points
WITHIN_A_GROUP = {"random": "Members are drawn at random.", "trusted": "The most trusted members go first."}


class RoundPlayer(FigureWidget):
    """Step through a replay of DBS. Each group has a row: its members, its trust, and where its reports fell.

    Parameters
    ----------
    panel : Panel or Scenario
        It needs some truths.
    strategy : DBS, optional
        By default, ``tl.DBS()``.
    budget, warmup, seed
        As in ``tl.replay``. The seed also draws a scenario's panel.
    names : mapping or Series, optional
        A name for each source's kind, such as "flat batteries". A group is called after its members. By default,
        the first feature that is text.

    Examples
    --------
    >>> dbs = tl.DBS(agreement_threshold=0.1, trust_threshold=0.1)
    >>> player = tl.views.RoundPlayer(tl.weather_station(hours=32), dbs, budget=6, warmup=30)
    >>> "university: 1 of 3" in player.reasons.value
    True
    """

    def __init__(
        self,
        panel: Panel | Scenario,
        strategy: DBS | None = None,
        *,
        budget: float = 5,
        warmup: int = 0,
        seed: int = 0,
        names: Mapping[str, str] | pd.Series | None = None,
    ):
        super().__init__((9, 4.4))
        self._panel = simulate(panel, seed) if isinstance(panel, Scenario) else panel
        if np.isnan(self._panel.truths).all():
            raise ValueError("The player compares reports with the truth, and this panel has none.")
        self._strategy = strategy or DBS()
        self.rounds = trace(self._panel, self._strategy, budget, warmup, seed)
        self._warmup = int(np.searchsorted(self._panel.round_of, warmup))  # in questions
        self._kinds = _first_text_feature(self._panel) if names is None else dict(names)
        self._draw_frame()
        last = len(self.rounds)
        self.round = slider("question" if len(self._panel.items) else "round", min(self._warmup + 1, last), 1, last)
        self.play = ui.Play(value=self.round.value, min=1, max=last, interval=MILLISECONDS_A_ROUND, show_repeat=False)
        ui.link((self.round, "value"), (self.play, "value"))
        self.back = button("◀ Back", lambda: self._step(-1))
        self.next = button("Next ▶", lambda: self._step(1))
        self.reasons = ui.HTML()
        self._assemble(row(self.back, self.next, self.round, self.play), watch=[self.round], below=[self.reasons])

    def _step(self, rounds: int) -> None:
        self.round.value += rounds  # the slider stops at its ends

    def _draw_frame(self) -> None:
        layout = [["members", "trust", "reports"], ["errors"] * 3]
        axes = self.figure.subplot_mosaic(layout, width_ratios=[3, 1.3, 3], height_ratios=[5, 2])  # type: ignore[arg-type]
        members, trust, reports, errors = axes.values()
        n_groups = max(len(played.group_trust) for played in self.rounds)
        for ax in (members, trust, reports):
            ax.set(ylim=(n_groups - 0.5, -0.5), yticks=[])
        self._frame_members(members, n_groups)

        trust.set(xlim=(0, 1), xlabel="group's trust")
        self._trust = LineCollection([], linewidths=min(12, 0.8 * ROOM / n_groups), capstyle="butt")
        trust.add_collection(self._trust)

        reports.set_xlabel("report − truth (dashed: the estimate)")
        reports.axvline(0, color="0.8")
        misses = np.concatenate([p.sources["report"] - truth for p, truth in zip(self.rounds, self._panel.truths)])
        reports.update_datalim([(np.nanmin(misses), 0), (np.nanmax(misses), 0)])
        reports.autoscale_view()
        self._reports = reports.scatter([], [], s=DOT_AREA, alpha=0.8, linewidths=0)
        self._estimate = reports.axvline(0, color="black", linestyle="--")

        self._misses = np.array([played.estimate for played in self.rounds]) - self._panel.truths
        errors.plot(np.arange(len(self.rounds)) + 1, np.abs(self._misses), color=STRATEGY_COLOURS["DBS"])
        errors.set(xlabel="question" if len(self._panel.items) else "round", ylabel="error", ylim=(0, None))
        self._cursor = errors.axvline(1, color="black", linewidth=1)
        self._move_only(self._trust, self._reports, self._estimate, self._cursor)

    def _frame_members(self, ax: Axes, n_groups: int) -> None:
        largest = max(np.bincount(played.sources["group"], minlength=1).max() for played in self.rounds)
        ax.set(xlim=(0, largest + 1), xlabel="members (solid: asked)")
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        self._members = ax.scatter([], [])
        self._member_area = min(DOT_AREA, (ROOM / max(largest, n_groups)) ** 2)
        self.caption = ax.set_title(" ", loc="left")
        # The names change from round to round, so an unseen tick keeps room for the longest.
        longest = max((name for played in self.rounds for name in self._names(played).values()), key=len, default="")
        ax.set_yticks([0], [plot_text(longest)], alpha=0)
        ax.tick_params(left=False)
        named = range(0, n_groups, ceil(n_groups / MOST_NAMED))
        self._labels = {group: ax.text(0, group, "", ha="right", va="center") for group in named}
        self._move_only(self._members, self.caption, *self._labels.values())

    def _names(self, played: TracedRound) -> dict[int, str]:
        """Each group is called after the kinds in it, with its number if that does not tell it apart."""
        kinds: dict[int, set[str]] = {}
        for source, group in played.sources["group"].items():
            kinds.setdefault(group, set()).add(str(self._kinds.get(source, "group")))
        if len(kinds) == 1:
            return dict.fromkeys(kinds, "everyone")
        names = {group: shorten(" + ".join(sorted(kinds[group])), LONGEST_NAME, placeholder="…") for group in kinds}
        taken = ["group", *names.values()]
        return {group: f"{name} {group}" if taken.count(name) > 1 else name for group, name in names.items()}

    def _draw(self) -> None:
        position = self.round.value - 1
        played = self.rounds[position]
        groups = played.sources["group"].to_numpy()
        misses = played.sources["report"].to_numpy() - self._panel.truths[position]
        asked = played.sources["report"].notna().to_numpy()
        colours = np.array(group_colours(groups))
        names = self._names(played)
        for group, label in self._labels.items():
            label.set_text(plot_text(names.get(group, "")) + " ")
        places = played.sources.groupby("group").cumcount() + 1
        self._members.set_offsets(np.column_stack([places, groups]))
        self._members.set(edgecolor=colours, facecolor=np.where(asked, colours, "none"))
        self._members.set_sizes(np.where(asked, DOT_AREA, self._member_area))
        self._trust.set_segments([[(0, group), (trust, group)] for group, trust in enumerate(played.group_trust)])
        self._trust.set_color(group_colours(range(len(played.group_trust))))
        self._reports.set(offsets=np.column_stack([misses, groups])[asked], facecolor=colours[asked])
        self._estimate.set_xdata([self._misses[position]] * 2)
        self._cursor.set_xdata([position + 1] * 2)

        rule, reason = self._rule(position, len(names), len(set(groups[asked])))
        question = plot_text(", ".join(map(str, self._panel.questions.iloc[position])))
        outcome = f"Estimate {_number(played.estimate)}, truth {_number(self._panel.truths[position])}"
        self.caption.set_text(f"Round {question}: {rule}. {outcome}")
        within = WITHIN_A_GROUP[self._strategy.pick] if position >= self._warmup and asked.any() else ""
        self.reasons.value = "<br>".join([f"<b>Why these?</b> {reason} {within}", *_groups_asked(played, names)])

    def _rule(self, position: int, n_groups: int, n_asked: int) -> tuple[str, str]:
        if not n_asked:
            return "nobody asked", "No source was both available and affordable."
        if position < self._warmup:
            return "warm-up", "Everyone is asked, to gather evidence."
        if n_groups == 1:
            return "one group", "DBS sees no difference between the sources, so it samples them as one."
        if n_asked == n_groups:
            by = "size" if self._strategy.allocation == "proportional" else "trust, spread and price"
            return "Strategy I", f"The budget covers all {n_groups} groups: each gets one or more, by {by}."
        return "Strategy II", f"The budget cannot cover {n_groups} groups, so the most trusted give one source each."


def _first_text_feature(panel: Panel) -> dict[str, str]:
    features = panel.sources.set_index("source").drop(columns="left", errors="ignore")
    texts = features.select_dtypes(include=["object", "string", "category"])
    return {} if texts.empty else texts.iloc[:, 0].dropna().to_dict()


def _number(value: float) -> str:
    return "none" if np.isnan(value) else f"{value:.2f}"


def _groups_asked(played: TracedRound, names: dict[int, str]) -> list[str]:
    asked = played.sources.dropna()
    groups = sorted(set(asked["group"]), key=lambda group: -played.group_trust[group])
    lines = []
    for group in groups[:MOST_LISTED]:
        sources = asked.index[asked["group"] == group]
        listed = ", ".join(sources[:MOST_LISTED]) + (" …" if len(sources) > MOST_LISTED else "")
        size = (played.sources["group"] == group).sum()
        trust = played.group_trust[group]
        weight = trust / played.group_trust[groups].sum()
        line = f"{names[group]}: {len(sources)} of {size} ({listed}). Trust {trust:.2f}, {weight:.0%} of the weight."
        lines.append(escape(line))
    if len(groups) > MOST_LISTED:
        lines.append(f"… and {len(groups) - MOST_LISTED} less trusted.")
    return lines
