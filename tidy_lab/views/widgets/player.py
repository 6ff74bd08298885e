"""A replay of DBS, one round at a time: who was asked, and why."""

from html import escape

import ipywidgets as ui
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from tidy_lab.experiments.trace import TracedRound, trace
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies.dbs import DBS
from tidy_lab.text import plot_text
from tidy_lab.views.dendrogram import group_colours
from tidy_lab.views.theme import STRATEGY_COLOURS
from tidy_lab.views.widgets.base import FigureWidget, row, slider

MOST_LISTED = 8
WITHIN_A_GROUP = {"random": "Members are drawn at random.", "trusted": "The most trusted members go first."}


class RoundPlayer(FigureWidget):
    """A row for each group: its members, its trust, and how far its reports fell from the truth."""

    def __init__(self, panel: Panel, strategy: DBS | None = None, *, budget: float = 5, warmup: int = 0, seed: int = 0):
        super().__init__((9, 4.4))
        if np.isnan(panel.truths).all():
            raise ValueError("The player compares reports with the truth, and this panel has none.")
        self._panel, self._warmup, self._strategy = panel, warmup, strategy or DBS()
        self.rounds = trace(panel, self._strategy, budget, warmup, seed)
        self._draw_frame()
        self.round = slider("round", min(warmup + 1, len(self.rounds)), 1, len(self.rounds))
        self.play = ui.Play(value=self.round.value, min=1, max=len(self.rounds), interval=900)
        ui.link((self.round, "value"), (self.play, "value"))
        self.reasons = ui.HTML()
        self.assemble(row(self.play, self.round), watch=(self.round,), below=(self.reasons,))

    def _draw_frame(self) -> None:
        layout = [["members", "trust", "reports"], ["errors"] * 3]
        axes = self.figure.subplot_mosaic(layout, width_ratios=[3, 1.3, 3], height_ratios=[5, 2])  # type: ignore[arg-type]
        n_groups = max(len(played.group_trust) for played in self.rounds)
        largest = max(np.bincount(played.sources["group"], minlength=1).max() for played in self.rounds)
        members, trust, reports, errors = axes.values()
        members.set(xlim=(0, largest + 1), ylabel="group", xlabel="members (solid: asked)")
        members.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        trust.set(xlim=(0, 1), xlabel="group's trust")
        reports.set_xlabel("report − truth (dashed: the estimate)")
        reports.axvline(0, color="0.8")
        misses = np.concatenate([p.sources["report"] - truth for p, truth in zip(self.rounds, self._panel.truths)])
        reports.update_datalim([(miss, 0) for miss in (np.nanmin(misses), np.nanmax(misses))])
        reports.autoscale_view()
        for ax in (members, trust, reports):
            ax.set(ylim=(n_groups - 0.5, -0.5), yticks=range(0, n_groups, -(-n_groups // 12)))
            ax.tick_params(labelleft=ax is members)
        self._misses = np.array([played.estimate for played in self.rounds]) - self._panel.truths
        errors.plot(np.arange(len(self.rounds)) + 1, np.abs(self._misses), color=STRATEGY_COLOURS["DBS"])
        errors.set(xlabel="round", ylabel="error", ylim=(0, None))
        self._members = members.scatter([], [])
        self._member_size = min(60, (160 / largest) ** 2, (140 / n_groups) ** 2)
        self._trust = LineCollection([], linewidths=min(12, 110 / n_groups), capstyle="butt")
        trust.add_collection(self._trust)
        self._reports = reports.scatter([], [], s=40, alpha=0.8, linewidths=0)
        self._estimate = reports.axvline(0, color="black", linestyle="--")
        self._cursor = errors.axvline(1, color="black", linewidth=1)
        self.caption = members.set_title(" ", loc="left")
        self.moving(self._members, self._trust, self._reports, self._estimate, self._cursor, self.caption)

    def draw(self) -> None:
        position = self.round.value - 1
        played, truth = self.rounds[position], self._panel.truths[position]
        groups, reports = played.sources["group"].to_numpy(), played.sources["report"].to_numpy()
        asked, colours = ~np.isnan(reports), np.array(group_colours(groups))
        self._members.set_offsets(np.column_stack([played.sources.groupby("group").cumcount() + 1, groups]))
        self._members.set(edgecolor=colours, facecolor=np.where(asked, colours, "none"))
        self._members.set_sizes(np.where(asked, max(self._member_size, 40), self._member_size))
        self._trust.set_segments([[(0, group), (trust, group)] for group, trust in enumerate(played.group_trust)])
        self._trust.set_color(group_colours(range(len(played.group_trust))))
        self._reports.set(offsets=np.column_stack([reports - truth, groups])[asked], facecolor=colours[asked])
        self._estimate.set_xdata([self._misses[position]] * 2)
        self._cursor.set_xdata([position + 1] * 2)
        rule, reason = self._rule(position, len(set(groups)), len(set(groups[asked])))
        label = plot_text(self._panel.rounds[position])
        self.caption.set_text(f"Round {label}: {rule}. Estimate {_number(played.estimate)}, truth {_number(truth)}")
        within = WITHIN_A_GROUP[self._strategy.pick] if position >= self._warmup and asked.any() else ""
        self.reasons.value = f"<b>Why these?</b> {reason} {within}{_groups_asked(played)}"

    def _rule(self, position: int, n_groups: int, n_asked: int) -> tuple[str, str]:
        if not n_asked:
            return "nobody asked", "No source was both available and affordable."
        if position < self._warmup:
            return "warm-up", "Everyone is asked, to gather evidence."
        if n_groups == 1:
            return "one group", "DBS sees no difference between the sources, so it samples them as one."
        if n_asked == n_groups:
            by = "size" if self._strategy.allocation == "proportional" else "trust, spread and price"
            return (
                "Strategy I",
                f"The budget covers all {n_groups} groups: each gets a share by {by}, and at least one.",
            )
        return "Strategy II", f"The budget cannot cover {n_groups} groups, so the most trusted give one source each."


def _number(value: float) -> str:
    return "none" if np.isnan(value) else f"{value:.2f}"


def _groups_asked(played: TracedRound) -> str:
    asked = played.sources.dropna()
    groups = sorted(set(asked["group"]), key=lambda group: -played.group_trust[group])
    lines = []
    for group in groups[:MOST_LISTED]:
        names = [escape(name) for name in asked.index[asked["group"] == group]]
        listed = ", ".join(names[:MOST_LISTED]) + " …" * (len(names) > MOST_LISTED)
        size, trust = (played.sources["group"] == group).sum(), played.group_trust[group]
        weight = trust / played.group_trust[groups].sum()
        lines.append(
            f"Group {group}: {len(names)} of {size} ({listed}). Trust {trust:.2f}, {weight:.0%} of the weight."
        )
    if len(groups) > MOST_LISTED:
        lines.append(f"… and {len(groups) - MOST_LISTED} less trusted.")
    return "".join(f"<br>{line}" for line in lines)
