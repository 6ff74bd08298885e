from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tidy_lab.experiments.league import rivals
from tidy_lab.views.league import plot_league


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def table(rows, columns="ABC", index=None):
    index = index or [(f"world {number}", 5) for number in range(len(rows))]
    return pd.DataFrame(rows, pd.MultiIndex.from_tuples(index, names=["world", "budget"]), list(columns))


def words(texts):
    return [text.get_text() for text in texts]


def test_each_error_is_divided_by_the_lowest_in_its_own_row():
    (ax,) = plot_league(table([[2, 3, 50], [0.5, 0.125, 0.25]])).axes
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    assert cells == {(0, 0): "1.00", (1, 0): "1.50", (2, 0): "25", (0, 1): "4.00", (1, 1): "1.00", (2, 1): "2.00"}
    assert words(ax.child_axes[0].get_yticklabels()) == ["2", "0.125"]
    assert words(ax.get_xticklabels()) == ["A", "B", "C"]


def test_only_the_best_is_blue_and_a_larger_loss_is_darker():
    (ax,) = plot_league(table([[1, 1.001, 1.2, 2, 6]], "ABCDE")).axes
    colours = np.array([patch.get_facecolor()[:3] for patch in ax.patches])
    assert (colours[:, 2] > colours[:, 0]).tolist() == [True, False, False, False, False]
    assert (np.diff(colours[1:].sum(axis=1)) < 0).all()


def test_a_perfect_score_and_a_missing_one_are_both_shown():
    (ax,) = plot_league(table([[0, 0, 1], [np.nan, 2, 4]])).axes
    assert words(ax.texts) == ["1.00", "1.00", ">999", "–", "1.00", "2.00"]
    assert sum(ax.patches[2].get_facecolor()[:3]) < 1


@pytest.mark.parametrize(
    ("index", "labels"),
    [([("x", 5), ("y", 5)], ["x", "y"]), ([("x", 5.0), ("x", 25.0)], ["x, budget 5", "x, budget 25"])],
)
def test_the_budget_is_named_only_where_it_varies(index, labels):
    (ax,) = plot_league(table([[1, 2, 3]] * 2, index=index)).axes
    assert words(ax.get_yticklabels()) == labels


def test_a_table_indexed_by_world_alone_is_drawn():
    (ax,) = plot_league(pd.DataFrame({"A": [1, 2]}, ["x", "y"])).axes
    assert words(ax.get_yticklabels()) == ["x", "y"]


def test_the_highlight_frames_the_whole_column():
    (ax,) = plot_league(table([[1, 2, 3]] * 2), highlight="B").axes
    assert [patch.get_bbox().bounds for patch in ax.patches if not patch.get_fill()] == [(0.5, -0.5, 1, 2)]


def test_an_unknown_highlight_and_an_empty_table_are_refused():
    with pytest.raises(ValueError, match="highlight"):
        plot_league(table([[1, 2, 3]]), highlight="D")
    with pytest.raises(ValueError, match="at least one"):
        plot_league(pd.DataFrame())


def test_no_labels_overlap_in_a_full_tournament():
    names, worlds = [*rivals(), "Adaptive", "Your entry"], tl.Scenario.names()
    figure = plot_league(table(np.ones((len(worlds), len(names))), names, [(world, 5) for world in worlds]))
    figure.draw_without_rendering()
    (ax,) = figure.axes
    boxes = [text.get_window_extent() for text in [*ax.get_xticklabels(), *ax.get_yticklabels(), *ax.texts]]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_the_budget_curves_show_each_worlds_own_errors_and_target():
    index = [("x", 1), ("x", 5), ("x", np.inf), ("y", 1), ("y", 5)]
    errors = table([[4, 8], [2, 3], [1, 1], [40, 80], [20, 30]], "AB", index)
    axes = tl.views.plot_budgets(errors, pd.Series({"y": 25, "x": 2.5}, name="Target")).axes
    drawn = {ax.get_title(): [list(line.get_ydata()) for line in ax.lines] for ax in axes}
    assert drawn == {"x": [[4, 2], [8, 3], [2.5, 2.5]], "y": [[40, 20], [80, 30], [25, 25]]}
    assert words(axes[1].get_legend().get_texts()) == ["A", "B", "Target"]


def test_names_with_dollar_signs_are_drawn_as_typed():
    figure = plot_league(table([[1, 2]], ["$^$", "B"], [("$_$", 5)]), title="$^$")
    figure.draw_without_rendering()
    assert words(figure.axes[0].get_yticklabels()) == [r"\$_\$"]
