from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from tidy_lab import M5Regressor
from tidy_lab.framework.model_tree.tree import fit_tree
from tidy_lab.views.tree import plot_tree

STEP = [[1.0], [2.0], [3.0], [4.0]], [0.0, 0.0, 1.0, 1.0]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def big_tree():
    X = np.random.default_rng(0).random((2000, 3))
    return fit_tree(X, np.sin(9 * X).sum(axis=1), prune=False)


def boxes(ax):
    return [text for text in ax.texts if "n = " in text.get_text()]


def test_draws_the_test_above_its_two_models_with_yes_on_the_left():
    ax = plot_tree(fit_tree(*STEP, prune=False, smoothing=0), ["distance"])
    places = {text.get_text(): text.get_position() for text in ax.texts}
    assert places["distance ≤ 2.5\nn = 4"] == (0.5, 0)
    assert (places["0\nn = 2"], places["1\nn = 2"]) == ((0, 1), (1, 1))
    assert places["yes"][0] < 0.5 < places["no"][0]


def test_a_constant_is_one_box():
    assert [text.get_text() for text in plot_tree(fit_tree(np.empty((2, 0)), [1, 2])).texts] == ["1.5\nn = 2"]


def test_cut_subtrees_account_for_every_leaf(big_tree):
    cut = [text.get_text() for text in boxes(plot_tree(big_tree, max_depth=2)) if "leaves" in text.get_text()]
    assert len(cut) == 4
    assert sum(int(label.split()[0]) for label in cut) == big_tree.n_leaves


@pytest.mark.parametrize("own_axes", [False, True])
def test_boxes_do_not_overlap(own_axes):
    X = np.random.default_rng(0).random((500, 3))
    tree = fit_tree(X, np.sin(9 * X).sum(axis=1), max_depth=3, prune=False)
    ax = plot_tree(tree, ["a rather long name for a feature", "b", "c"], ax=plt.subplots()[1] if own_axes else None)
    ax.figure.canvas.draw()
    frames = [text.get_bbox_patch().get_window_extent() for text in boxes(ax)]
    assert len(frames) == 15
    assert not any(first.overlaps(second) for first, second in combinations(frames, 2))


def test_names_come_from_the_frame_and_stay_text():
    model = M5Regressor(prune=False).fit(pd.DataFrame(STEP[0], columns=[r"$\oops$"]), STEP[1])
    ax = plot_tree(model)
    ax.figure.canvas.draw()
    assert ax.texts[0].get_text().startswith(r"\$\oops\$ ≤ 2.5")


def test_refuses_what_it_cannot_draw(big_tree):
    with pytest.raises(ValueError, match="lower max_depth"):
        plot_tree(big_tree, max_depth=None)
    with pytest.raises(ValueError, match="call fit first"):
        plot_tree(M5Regressor())
