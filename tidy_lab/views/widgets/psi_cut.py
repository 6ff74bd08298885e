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
from tidy_lab.panels.scenario import Scenario
from tidy_lab.panels.simulation import simulate
from tidy_lab.strategies.dbs import DBS
from tidy_lab.views.dendrogram import Dendrogram, group_colours
from tidy_lab.views.theme import STRATEGY_COLOURS
from tidy_lab.views.widgets.base import FigureWidget, row, slider

STEP = 0.05
PSIS = [round(count * STEP, 2) for count in range(21)]
BAR_OVERHANG = 0.4  # beyond a group's outer leaves, which are 1 apart


class PsiCut(FigureWidget):
    """The dendrogram of DBS's first revision, with a slider for ψ, and the shares and the error that follow from it.

    Parameters
    ----------
    panel : Panel or Scenario
        Of a scenario, the panel that seed 0 draws.
    strategy : DBS, optional
        Its ``interval`` is the length of the warm-up, and its ``psi`` is where the slider starts.
    budget : int, default 5
        How many sources are asked in a round.
    seeds : int, default 3
        The number of replays at each ψ. They differ in whom they draw from a group.

    Attributes
    ----------
    errors : DataFrame
        By ψ, the ``mae`` of whole replays after the warm-up, with its 95% interval from ``low`` to ``high``.

    Examples
    --------
    >>> dbs = tl.DBS(agreement_threshold=0.1, trust_threshold=0.1)
    >>> cut = tl.views.PsiCut(tl.weather_station(hours=31), dbs, seeds=1)
    >>> np.bincount(cut.groups).size
    4
    """

    def __init__(self, panel: Panel | Scenario, strategy: DBS | None = None, *, budget: int = 5, seeds: int = 3):
        super().__init__((9, 4.8))
        panel = simulate(panel) if isinstance(panel, Scenario) else panel
        strategy = strategy or DBS()
        warmup = strategy.interval
        if len(panel.rounds) <= warmup:
            raise ValueError(f"The panel needs more rounds than DBS's interval, {warmup}, not {len(panel.rounds)}.")
        after = trace(panel, strategy, budget, warmup)[np.searchsorted(panel.round_of, warmup)]
        if after.structure is None:
            raise ValueError(f"No two sources report together in the first {warmup} rounds, so there is no dendrogram.")
        ids = panel.ids[after.structure.members]
        self._merges = after.structure.merges
        self._budget = budget
        # A source that has just left has no trust in this round; it is drawn with its group's.
        fallback = after.group_trust[after.structure.groups]
        self._trust = np.where(ids.isin(after.sources.index), after.sources["trust"].reindex(ids), fallback)
        runs = sweep(panel, [strategy], {"psi": PSIS}, budgets=[budget], seeds=seeds, warmup=warmup, skip=warmup)
        self.errors = mean_errors(runs, ["psi"]).set_index("psi")
        self._draw_frame(list(ids))
        self.psi = slider("ψ", _on_grid(strategy.psi), 0, 1, STEP)
        self._assemble(row(self.psi), watch=[self.psi])

    def _draw_frame(self, ids: list[str]) -> None:
        layout = [["tree", "error"], ["trust", "error"], ["asked", "error"]]
        axes = self.figure.subplot_mosaic(layout, width_ratios=[5, 2], height_ratios=[4, 1, 1])  # type: ignore[arg-type]
        self._tree = Dendrogram(self._merges, axes["tree"], ids)
        axes["tree"].set_xlabel("")
        self._trust_bars = PolyCollection([], linewidths=0)
        self._asked_bars = PolyCollection([], linewidths=0)
        for name, bars, top in (("trust", self._trust_bars, 1), ("asked", self._asked_bars, self._budget)):
            axes[name].add_collection(bars)
            axes[name].set(xlim=axes["tree"].get_xlim(), ylim=(0, top), xticks=[], ylabel=name)
        axes["asked"].yaxis.set_major_locator(MaxNLocator(3, integer=True))
        axes["asked"].grid(axis="y", color="0.9")
        axes["asked"].set_xlabel("sources, by group")
        error = axes["error"]
        colour = STRATEGY_COLOURS["DBS"]
        error.fill_between(PSIS, self.errors["low"], self.errors["high"], color=colour, alpha=0.2, linewidth=0)
        error.plot(PSIS, self.errors["mae"], color=colour)
        error.set(xlabel="ψ", ylabel="mean absolute error", ylim=(0, None))
        (self._dot,) = error.plot([], [], "o", color="black", clip_on=False)
        self.caption = axes["tree"].set_title(" ", loc="left")
        self._move_only(self._tree.branches, self._tree.leaves, self._tree.cut, self._tree.cut_label)
        self._move_only(self._trust_bars, self._asked_bars, self._dot, self.caption)

    def _draw(self) -> None:
        psi = _on_grid(self.psi.value)
        self.groups = cut_groups(self._merges, psi)
        sizes = np.bincount(self.groups)
        trust = group_trust(self._trust, self.groups)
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
        corners = []
        for group, top in enumerate(heights):
            leaves = self._tree.places[self.groups == group]
            left = leaves.min() - BAR_OVERHANG
            right = leaves.max() + BAR_OVERHANG
            corners.append([(left, 0), (left, top), (right, top), (right, 0)])
        bars.set_verts(corners)
        bars.set_facecolor(group_colours(range(len(heights))))


def _on_grid(psi: float) -> float:
    return PSIS[round(psi / STEP)]
