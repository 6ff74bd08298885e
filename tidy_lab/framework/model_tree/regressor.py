"""The model tree as a scikit-learn estimator."""

from collections.abc import Iterable
from functools import wraps
from inspect import signature
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from tidy_lab.checks import check_names
from tidy_lab.framework.arrays import Floats
from tidy_lab.framework.model_tree.tree import fit_tree

_AS_FLOATS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class M5Regressor(RegressorMixin, BaseEstimator):
    """Quinlan's M5 model tree. With its defaults it predicts what Weka's M5P predicts.

    Parameters
    ----------
    max_depth : int or None
        The most tests on the way to a leaf. None sets no limit.
    smoothing : float
        How many rows a parent's model counts for when it is blended with its child's. 0 turns smoothing off.
    prune : bool
        Whether a subtree gives way to one linear model that is expected to do as well.

    Attributes
    ----------
    tree_ : ModelTree
        The fitted tree.
    feature_importances_ : array
        Each feature's share of the variance that the tree explains.

    Examples
    --------
    >>> model = tl.M5Regressor().fit([[1], [2], [3], [4]], [3, 1, -1, -3])
    >>> model.predict([[0], [5]]).round(3)
    array([ 5., -5.])
    >>> print(model.to_text(["km"]))
    y = 5 - 2 × km  (n = 4)
    """

    def __init__(self, *, max_depth: int | None = None, smoothing: float = 15.0, prune: bool = True) -> None:
        self.max_depth = max_depth
        self.smoothing = smoothing
        self.prune = prune

    @wraps(__init__)  # type: ignore[misc]  # scikit-learn reads the parameters from the signature.
    def __new__(cls, *args: object, **parameters: object) -> Self:
        if parameters and cls is M5Regressor:
            check_names(cls.__name__, parameters, signature(cls).parameters)
        return super().__new__(cls)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the tree.

        Parameters
        ----------
        X : array-like
            A row of features for each target, in any units. The column's mean stands in for a NaN.
        y : array-like
            The targets.
        """
        X, y = validate_data(
            self, X, y, skip_check_array=_is_plain(X, 2) and _is_plain(y, 1), y_numeric=True, **_AS_FLOATS
        )
        self.tree_ = fit_tree(X, y, max_depth=self.max_depth, smoothing=self.smoothing, prune=self.prune)
        self.feature_importances_ = self.tree_.feature_importances
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """One prediction per row. The leaves are linear, so it can lie outside the range of the training targets.

        Parameters
        ----------
        X : array-like
            Rows with the columns that the tree was fitted on.
        """
        check_is_fitted(self)
        return self.tree_.predict(validate_data(self, X, skip_check_array=_is_plain(X, 2), reset=False, **_AS_FLOATS))

    def to_text(self, feature_names: Iterable[object] | None = None, max_depth: int | None = None) -> str:
        """The tree as nested rules.

        Parameters
        ----------
        feature_names : list of str, optional
            By default, the columns of the DataFrame that it was fitted on.
        max_depth : int, optional
            Subtrees below this many tests are only counted.
        """
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", None) if feature_names is None else feature_names
        return self.tree_.to_text(names, max_depth)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _is_plain(values: ArrayLike, ndim: int) -> bool:
    """The tree checks an array of floats itself, in a fraction of the time that scikit-learn takes."""
    return type(values) is np.ndarray and values.dtype == np.float64 and values.ndim == ndim and values.size > 0
