from itertools import combinations, product

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from tidy_lab.views.curves import plot_errors, plot_errors_by_budget
from tidy_lab.views.theme import STRATEGY_COLOURS


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def runs(labels=("DBS", "OBS"), shares=(0.5, 0.1), budgets=(5,)):
    rows = [(*point, 10 * point[2] + point[3]) for point in product(labels, budgets, shares, range(3))]
    return pd.DataFrame(rows, columns=["strategy", "budget", "share", "seed", "mae"])


def test_curves_show_means_in_order_with_their_intervals():
    ax = plot_errors(runs(), "share")
    assert ax.lines[0].get_xydata().tolist() == [[0.1, 2], [0.5, 6]]
    assert ax.lines[0].get_color() == STRATEGY_COLOURS["DBS"]
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == pytest.approx((0, 6 + 2.484), abs=1e-3)


@pytest.mark.parametrize(("x", "shares"), [("share", [0.1, 0.5]), ("strategy", [0.1])])
def test_no_axis_shows_a_negative_error(x, shares):
    """Student's interval for the errors 1, 2 and 3 would start at −0.48."""
    assert plot_errors(runs(shares=shares), x).get_ylim()[0] == 0
    assert plot_errors_by_budget(runs(shares=shares, budgets=(5, 25)), x).axes[1].get_ylim()[0] == 0


def test_any_metric_can_be_drawn_and_may_be_negative():
    ax = plot_errors(runs().assign(signed_bias=lambda table: -table["mae"]), "share", metric="signed_bias")
    assert ax.lines[0].get_xydata().tolist() == [[0.1, -2], [0.5, -6]]
    assert ax.get_ylabel() == "Signed bias" and ax.get_ylim()[0] < -6 - 2.484


def test_an_unlimited_budget_is_drawn():
    ax = plot_errors(runs(shares=[0.1], budgets=(5, float("inf"))), "budget")
    assert [label.get_text() for label in ax.get_xticklabels()] == ["5.0", "inf"]


@pytest.mark.parametrize(("x", "shares"), [("share", [0.1, 0.5]), ("strategy", [0.5])])
def test_a_strategy_keeps_its_marker_in_any_company(x, shares):
    alone, last = (plot_errors(runs(labels, shares), x).lines[-1] for labels in (["RBS"], ["DBS", "OBS", "RBS"]))
    assert alone.get_marker() == last.get_marker()


def test_references_are_labelled_lines_and_missing_ones_are_left_out():
    ax = plot_errors(runs(), "share", references={"Mean of all": 3.0, "Last known truth": float("nan")})
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["DBS", "OBS", "Mean of all"]
    assert list(ax.lines[-1].get_ydata()) == [3, 3]


def test_labels_stay_text():
    ax = plot_errors(runs([r"$\oops$", "_mine"]), "share", references={"$^$": 1.0}, title="$_$")
    ax.figure.canvas.draw()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [r"\$\oops\$", "_mine", r"\$^\$"]


def test_a_few_names_on_the_axis_do_not_overlap():
    ax = plot_errors(runs(["DBS", "OBS", "Adaptive"], shares=[0.5]), "strategy")
    ax.figure.canvas.draw()
    assert not any(a.overlaps(b) for a, b in combinations([t.get_window_extent() for t in ax.get_xticklabels()], 2))


def test_many_names_are_slanted():
    ax = plot_errors(runs([f"A long name, number {n}" for n in range(8)], shares=[0.5]), "strategy")
    assert all(label.get_rotation() > 0 for label in ax.get_xticklabels())


def test_each_budget_gets_a_panel():
    figure = plot_errors_by_budget(runs(budgets=(5, 75)), "share")
    assert [ax.get_title() for ax in figure.axes] == ["Budget 5", "Budget 75"]
    assert [ax.get_legend() is not None for ax in figure.axes] == [False, True]
