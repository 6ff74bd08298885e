"""What depth, smoothing and pruning do to a model tree."""

import numpy as np

from tidy_lab.framework.arrays import Floats
from tidy_lab.framework.evidence import beta_mean
from tidy_lab.framework.model_tree.tree import ModelTree, fit_tree
from tidy_lab.views.theme import GROUP_COLOURS
from tidy_lab.views.widgets.base import FigureWidget, row, slider, tick

DEPTHS = range(11)
KILOMETRES = np.linspace(0, 10, 600)
ROUNDS_TOGETHER = 12
TRAINING_PAIRS = 150
NEW_PAIRS = 2000
RIDGE_KM = 4


def chance_of_agreeing(kilometres: Floats) -> Floats:
    """A made-up valley: agreement fades with distance, and drops where a ridge comes between two sensors."""
    same_side = 0.95 - 0.08 * kilometres
    across_the_ridge = 0.2
    return np.where(kilometres <= RIDGE_KM, same_side, across_the_ridge)


def valley_pairs(count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """For pairs of sensors that have reported together twelve times: a column of distances, and the agreements."""
    kilometres = rng.uniform(0, KILOMETRES[-1], count)
    agreed = rng.binomial(ROUNDS_TOGETHER, chance_of_agreeing(kilometres))
    return kilometres[:, None], beta_mean(agreed, ROUNDS_TOGETHER - agreed)


class TreeFit(FigureWidget):
    """A tree fitted to 150 noisy pairs, beside its error on those and on 2,000 others at every depth.

    Parameters
    ----------
    seed : int, default 0
        Draws the pairs.

    Examples
    --------
    >>> tl.views.TreeFit().tree.n_leaves
    2
    """

    def __init__(self, seed: int = 0):
        super().__init__((8.5, 3.4))
        rng = np.random.default_rng(seed)
        self._seen = valley_pairs(TRAINING_PAIRS, rng)
        self._unseen = valley_pairs(NEW_PAIRS, rng)
        self.depth = slider("depth", 1, DEPTHS[0], DEPTHS[-1])
        self.smoothing = slider("smoothing", 0, 0, 60)
        self.prune = tick("prune", False)
        fit, errors = self.figure.subplots(1, 2, width_ratios=[3, 2])
        fit.scatter(*self._seen, s=10, color="0.7", linewidths=0)
        fit.set(xlabel="distance between the two sensors (km)", ylabel="agreement σ", ylim=(0, 1.05))
        errors.set(xlabel="depth", ylabel="root mean square error", xlim=(-0.4, DEPTHS[-1] + 0.4), ylim=(0, 0.32))
        (self._fit,) = fit.plot([], [], color=GROUP_COLOURS[0], linewidth=2)
        (self._seen_curve,) = errors.plot([], [], "o-", color="0.6", markersize=4, label="training pairs")
        (self._unseen_curve,) = errors.plot([], [], "s-", color=GROUP_COLOURS[1], markersize=4, label="new pairs")
        errors.legend()
        self._cursor = errors.axvline(0, ymax=0.75, color="black", linestyle="--", linewidth=1)
        self.caption = fit.set_title(" ", loc="left")
        self._move_only(self._fit, self._seen_curve, self._unseen_curve, self._cursor, self.caption)
        controls = (self.depth, self.smoothing, self.prune)
        self._assemble(row(*controls), watch=controls)

    def _draw(self) -> None:
        settings = {"smoothing": self.smoothing.value, "prune": self.prune.value}
        trees = [fit_tree(*self._seen, max_depth=depth, **settings) for depth in DEPTHS]
        seen = [_error(tree, *self._seen) for tree in trees]
        unseen = [_error(tree, *self._unseen) for tree in trees]
        depth = self.depth.value
        self.tree = trees[depth]
        self.training_error = seen[depth]
        self.new_error = unseen[depth]
        self._fit.set_data(KILOMETRES, self.tree.predict(KILOMETRES[:, None]))
        self._seen_curve.set_data(DEPTHS, seen)
        self._unseen_curve.set_data(DEPTHS, unseen)
        self._cursor.set_xdata([depth, depth])
        self.caption.set_text(f"leaves: {self.tree.n_leaves}; error on new pairs: {self.new_error:.3f}")


def _error(tree: ModelTree, distances: Floats, agreement: Floats) -> float:
    return float(np.sqrt(np.mean((tree.predict(distances) - agreement) ** 2)))
