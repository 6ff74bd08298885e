from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import tidy_lab as tl


def drawn(table):
    figure = tl.views.plot_ranks(tl.rank(table))
    figure.draw_without_rendering()
    plt.close(figure)
    return figure.axes[0]


def test_a_bar_joins_only_those_that_do_not_differ():
    swing = np.tile([0.1, -0.1], 8)
    ax = drawn(pd.DataFrame({"A": 1 + swing, "B": 1 - swing, "C": 3, "$D$": 5 + swing, "E": 5 - swing}))
    bars = [list(line.get_xdata()) for line in ax.lines if line.get_color() == "black"]
    assert bars == [[1.5, 1.5], [4.5, 4.5]]
    assert [text.get_text().strip() for text in ax.texts] == [
        "A (1.5)",
        "B (1.5)",
        "C (3.0)",
        r"\$D\$ (4.5)",
        "E (4.5)",
    ]


def test_no_labels_overlap_or_leave_the_figure():
    names = [*tl.rivals(), "A rather long name for my method"]
    ax = drawn(pd.DataFrame(np.random.default_rng(0).random((20, len(names))), columns=names))
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(ax.figure.bbox.containsx(box.x0) and ax.figure.bbox.containsx(box.x1) for box in boxes)
