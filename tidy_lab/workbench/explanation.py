"""Which features explain agreement, and whether that holds for sources that were not learnt from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from tidy_lab.framework.arrays import Floats
from tidy_lab.framework.features import Features
from tidy_lab.framework.similarity import feature_distances
from tidy_lab.workbench.agreement import Agreement

FOLDS = 5
FEWEST_PAIRS = 15
MOST_PAIRS = 15_000
WORTH_SPLITTING, WORTH_TELLING = 0.005, 0.05  # shares of the variance in agreement


@dataclass(frozen=True)
class Explanation:
    tree: DecisionTreeRegressor
    explained: float  # the share of the variance in agreement that is predicted for held-out sources
    importance: pd.Series  # that share, divided among the features

    @property
    def leading(self) -> list[str]:
        """The features that matter, the strongest first."""
        return list(self.importance.index[self.importance >= WORTH_TELLING])

    def predicted_similarity(self, features: Features) -> Floats:
        """For every pair, in SciPy's condensed order."""
        return self.tree.predict(feature_distances(features, *np.triu_indices(len(features), k=1)))


def explain_agreement(features: Features, agreement: Agreement) -> Explanation | None:
    """None without features, or with too few pairs to learn from."""
    first, second = np.nonzero(np.triu(agreement.evidence))
    if not features.names or len(first) < FEWEST_PAIRS:
        return None
    rng = np.random.default_rng(0)
    sample = np.sort(rng.permutation(len(first))[:MOST_PAIRS])
    first, second = first[sample], second[sample]
    distances = feature_distances(features, first, second)
    similarity = np.maximum(agreement.correlation[first, second], 0).round(9)
    folds, misses, baseline = rng.permutation(len(features)) % FOLDS, 0.0, 0.0
    for fold in range(FOLDS):
        held_out = (folds[first] == fold) | (folds[second] == fold)
        if held_out.any() and not held_out.all():
            tree = _fit(distances[~held_out], similarity[~held_out])
            misses += _squares(similarity[held_out] - tree.predict(distances[held_out]))
            baseline += _squares(similarity[held_out] - similarity.mean())
    explained = max(1 - misses / baseline, 0) if baseline else 0.0
    tree = _fit(distances, similarity)
    importance = pd.Series(tree.feature_importances_ * explained, pd.Index(features.names, name="feature"))
    return Explanation(tree, explained, importance.sort_values(ascending=False, kind="stable").rename("explained"))


def _fit(distances: Floats, similarity: Floats) -> DecisionTreeRegressor:
    # Not M5: it never splits off less than a fifth of the rows, and with five groups or more, fewer pairs are alike.
    least_gain = WORTH_SPLITTING * similarity.var()
    tree = DecisionTreeRegressor(min_samples_leaf=3, min_impurity_decrease=least_gain, random_state=0)
    return tree.fit(distances, similarity)


def _squares(values: Floats) -> float:
    return float(values @ values)
