import pytest

from tests.experiments.invented import evaluation
from tidy_lab.experiments.significance import KEYS, band_tests, beside_published, in_band, published

OFFSETS = {"DBS": 0, "OBS": 0.1, "MBS": -0.5, "RBS": 0.5, "DBS (0.6)": 9}
RUNS = evaluation(lambda strategy, budget, share: 1 + share + OFFSETS[strategy])


def test_neighbouring_bands_share_an_end():
    assert sorted(set(in_band(RUNS, "low")["share"])) == [0, 0.1, 0.2, 0.3]
    assert sorted(set(in_band(RUNS, "medium")["share"])) == [0.3, 0.4, 0.5, 0.6]


def test_gains_and_significance_by_hand():
    # A mean of four shares has the standard error 0.0645, so Tukey's test needs a gap of 4.20 × 0.0645 = 0.27.
    tests = band_tests(RUNS)
    assert len(tests) == 54
    assert list(tests["gain"]) == pytest.approx([0.1, 0.5, -0.5] * 18)
    assert list(tests["significant"]) == [False, True, True] * 18


def test_runs_as_the_unit_give_smaller_p_values():
    assert (band_tests(RUNS, "run")["tukey_p"] < band_tests(RUNS)["tukey_p"]).all()
    with pytest.raises(ValueError, match="unit must be one of 'share', 'run'"):
        band_tests(RUNS, "seed")


def test_the_published_table_is_the_papers():
    paper = published().set_index(KEYS)
    assert (len(paper), paper["significant"].sum()) == (54, 28)
    assert (paper["significant"] == (paper["tukey_p"] < 0.05)).all()
    assert paper["gain"]["malicious", 5, "high", "OBS"] == 0.24


def test_signs_are_compared_only_where_the_paper_gives_one():
    same_sign = beside_published(band_tests(RUNS)).set_index(KEYS)["same_sign"]
    assert same_sign.isna().sum() == 26
    assert same_sign["malicious", 75, "low", "MBS"] and not same_sign["malicious", 75, "high", "MBS"]
