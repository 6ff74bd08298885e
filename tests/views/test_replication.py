import matplotlib.pyplot as plt
import pytest

from tests.experiments.invented import as_the_paper_hopes, evaluation
from tidy_lab.experiments.significance import band_tests, beside_published
from tidy_lab.views.replication import plot_band_tests, plot_gains


@pytest.fixture(scope="module")
def comparisons():
    yield beside_published(band_tests(evaluation(as_the_paper_hopes)))
    plt.close("all")


def test_the_papers_cells_stand_above_ours(comparisons):
    axes = plot_band_tests(comparisons.query("experiment == 'malicious'")).axes
    paper, ours = ({text.get_position(): text.get_text() for text in axes[index].texts} for index in (2, 5))
    assert (paper[0, 2], paper[0, 0], paper[2, 0], ours[0, 2]) == ("−0.13", "n.s.", "+0.26", "+0.41")
    assert len({patch.get_facecolor() for patch in axes[2].patches}) == 3


def test_a_gain_that_rounds_to_zero_has_no_sign(comparisons):
    axes = plot_band_tests(comparisons.query("experiment == 'dependent'").assign(gain=-0.001)).axes
    assert {text.get_text() for text in axes[-1].texts} == {"0.00"}


def test_two_experiments_are_not_drawn_over_each_other(comparisons):
    with pytest.raises(ValueError, match="one experiment"):
        plot_band_tests(comparisons)


def test_every_published_gain_is_a_point(comparisons):
    assert [sum(len(dots.get_offsets()) for dots in ax.collections) for ax in plot_gains(comparisons).axes] == [10, 18]
