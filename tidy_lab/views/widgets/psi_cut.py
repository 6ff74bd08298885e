"""The cut at ψ, with the groups, the shares of the budget and the error that follow from it."""

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator

from tidy_lab.experiments.statistics import mean_errors
from tidy_lab.experiments.sweep import sweep
from tidy_lab.experiments.trace import trace
from tidy_lab.framework.arrays import Floats
from tidy_lab.framework.diversity import cut_groups
from tidy_lab.framework.evidence import group_trust
from tidy_lab.framework.sampling import allocate
from tidy_lab.panels.panel import Panel
from tidy_lab.strategies.dbs import DBS
from tidy_lab.views.dendrogram import Dendrogram, group_colours
from tidy_lab.views.theme import STRATEGY_COLOURS
from tidy_lab.views.widgets.base import FigureWidget, row, slider

STEP = 0.05
PSIS = [round(count * STEP, 2) for count in range(21)]


class PsiCut(FigureWidget):
    """The dendrogram of DBS's first revision, after a warm-up of that length, with a slider for ψ.

    The error is that of whole replays at each ψ, after the warm-up, with a 95% interval over `seeds` sampling seeds.
    """

    def __init__(self, panel: Panel, strategy: DBS | None = None, *, budget: int = 5, seeds: int = 3):
        super().__init__((9, 4.8))
        strategy = strategy or DBS()
        warmup, self._budget = strategy.interval, budget
        if len(panel.rounds) <= warmup:
            raise ValueError(f"The panel needs more rounds than DBS's interval, {warmup}, not {len(panel.rounds)}.")
        after = trace(panel, strategy, budget, warmup)[warmup]
        if after.structure is None:
            raise ValueError(f"No two sources report together in the first {warmup} rounds, so there is no dendrogram.")
        ids, self._merges = panel.ids[after.structure.members], after.structure.merges
        # A source that has just left has no trust in this round; it is drawn with its group's.
        fallback = after.group_trust[after.structure.groups]
        self._trust = np.where(ids.isin(after.sources.index), after.sources["trust"].reindex(ids), fallback)
        runs = sweep(panel, [strategy], {"psi": PSIS}, budgets=[budget], seeds=seeds, warmup=warmup, skip=warmup)
        self.errors = mean_errors(runs, ["psi"]).set_index("psi")

        layout = [["tree", "error"], ["trust", "error"], ["asked", "error"]]
        axes = self.figure.subplot_mosaic(layout, width_ratios=[5, 2], height_ratios=[4, 1, 1])  # type: ignore[arg-type]
        self._tree = Dendrogram(self._merges, axes["tree"], list(ids))
        axes["tree"].set_xlabel("")
        self._trust_bars, self._asked_bars = PolyCollection([], linewidths=0), PolyCollection([], linewidths=0)
        for name, bars, top in (("trust", self._trust_bars, 1), ("asked", self._asked_bars, budget)):
            axes[name].add_collection(bars)
            axes[name].set(xlim=axes["tree"].get_xlim(), ylim=(0, top), xticks=[], ylabel=name)
        axes["asked"].yaxis.set_major_locator(MaxNLocator(3, integer=True))
        axes["asked"].grid(axis="y", color="0.9")
        axes["asked"].set_xlabel("sources, by group")
        error, colour = axes["error"], STRATEGY_COLOURS["DBS"]
        error.fill_between(PSIS, self.errors["low"], self.errors["high"], color=colour, alpha=0.2, linewidth=0)
        error.plot(PSIS, self.errors["mae"], color=colour)
        error.set(xlabel="ψ", ylabel="mean absolute error", ylim=(0, None))
        (self._dot,) = error.plot([], [], "o", color="black", clip_on=False)
        self.caption = axes["tree"].set_title(" ", loc="left")
        self.moving(self._tree.branches, self._tree.leaves, self._tree.cut, self._tree.cut_label)
        self.moving(self._trust_bars, self._asked_bars, self._dot, self.caption)
        self.psi = slider("ψ", _on_grid(strategy.psi), 0, 1, STEP)
        self.assemble(row(self.psi), watch=(self.psi,))

    def draw(self) -> None:
        psi = _on_grid(self.psi.value)
        self.groups = cut_groups(self._merges, psi)
        sizes, trust = np.bincount(self.groups), group_trust(self._trust, self.groups)
        self.quotas = allocate(sizes, trust, self._budget, np.random.default_rng(0))
        self._tree.colour(self.groups, psi)
        self._fill(self._trust_bars, trust)
        self._fill(self._asked_bars, self.quotas.astype(float))
        error = self.errors["mae"][psi]
        self._dot.set_data([psi], [error])
        rule = "Strategy I" if self._budget >= len(sizes) else "Strategy II"
        self.caption.set_text(f"groups: {len(sizes)}; budget: {self._budget} ({rule}); error: {error:.3f}")

    def _fill(self, bars: PolyCollection, heights: Floats) -> None:
        """One bar under the leaves of each group."""
        spans = [self._tree.places[self.groups == group] for group in range(len(heights))]
        edges = [(span.min() - 0.4, span.max() + 0.4) for span in spans]
        bars.set_verts(
            [[(left, 0), (left, top), (right, top), (right, 0)] for (left, right), top in zip(edges, heights)]
        )
        bars.set_facecolor(group_colours(range(len(heights))))


def _on_grid(psi: float) -> float:
    return PSIS[round(psi / STEP)]
