import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from tidy_lab.views.dendrogram import BETWEEN_GROUPS, group_colours, plot_dendrogram

# Sources 0 and 2 merge at similarity 0.9, and source 1 joins them at 0.3.
MERGES = np.array([[0, 2, 0.1, 2], [1, 3, 0.7, 3]])


def draw(merges=MERGES, groups=(0, 1, 0), **options):
    return plot_dendrogram(merges, groups, ax=Figure().subplots(), **options)


def test_bridges_stand_at_their_similarity_above_their_own_leaves():
    ax = draw(labels=["a", "b", "c"])
    assert [label.get_text() for label in ax.get_xticklabels()] == ["b", "a", "c"]
    first, second = ax.collections[0].get_segments()
    assert np.allclose(first, [(1, 1), (1, 0.9), (2, 0.9), (2, 1)])
    assert np.allclose(second, [(0, 1), (0, 0.3), (1.5, 0.3), (1.5, 0.9)])


def test_a_bridge_takes_its_groups_colour_or_is_grey_between_groups():
    branches, leaves = draw().collections
    own, other = (to_hex(colour) for colour in group_colours([0, 1]))
    assert [to_hex(colour) for colour in branches.get_colors()] == [own, BETWEEN_GROUPS]
    assert [to_hex(colour) for colour in leaves.get_facecolors()] == [own, other, own]


def test_the_cut_is_drawn_only_when_psi_is_given():
    (cut,) = draw(psi=0.4).lines
    assert cut.get_visible() and list(cut.get_ydata()) == [0.4, 0.4]
    assert not draw().lines[0].get_visible()


def test_labels_stay_text():
    ax = draw(labels=[r"$\nonsense{$", "b", "c"])
    ax.figure.draw_without_rendering()
    assert ax.get_xticklabels()[1].get_text() == r"\$\nonsense{\$"


def test_one_source_is_one_leaf():
    assert len(draw(np.empty((0, 4)), [0], labels=["only"]).collections[1].get_offsets()) == 1


def test_a_wrong_number_of_groups_is_refused():
    with pytest.raises(ValueError, match="groups needs one entry for each of the 3 sources, not 2"):
        draw(groups=[0, 1])
