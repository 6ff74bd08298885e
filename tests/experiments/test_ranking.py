from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from scipy import stats

import tidy_lab as tl


def worked_table():
    rng = np.random.default_rng(0)
    errors = rng.lognormal([0.3, 0, 0.35, 1], 0.25, (14, 4)) * rng.lognormal(0, 3, (14, 1))
    return pd.DataFrame(errors, columns=list("ABCD"))


def test_by_hand():
    # The rank sums are 4, 9 and 11, so χ² = 12 / (4·3·4) × (16 + 81 + 121) − 3·4·4 = 6.5, and p = exp(−6.5 / 2).
    ranking = tl.rank(pd.DataFrame({"C": [30, 9, 2, 50], "A": [10, 1, 1, 7], "B": [20, 3, 5, 8]}))
    assert list(ranking.mean_ranks.items()) == [("A", 1), ("B", 2.25), ("C", 2.75)]
    assert ranking.friedman == pytest.approx(np.exp(-3.25))
    # Four wins in four have p = 2 / 2⁴, which Holm's correction multiplies by three.
    assert ranking.p_values.loc["A", "C"] == pytest.approx(3 * 2 / 16)
    assert not ranking.significant.any(axis=None)


def test_it_agrees_with_scipy_and_scikit_posthocs():
    table = worked_table()
    ranking = tl.rank(table)
    assert ranking.friedman == pytest.approx(stats.friedmanchisquare(*table.to_numpy().T).pvalue)
    expected = scikit_posthocs.posthoc_wilcoxon(np.log(table).melt(), "value", "variable", p_adjust="holm")
    np.testing.assert_allclose(ranking.p_values.loc[expected.index, expected.columns], expected)
    alike = [pair for pair in combinations("ABCD", 2) if not ranking.significant.loc[pair]]
    assert alike == [pair for pair in combinations("ABCD", 2) if expected.loc[pair] >= 0.05]
    assert 0 < len(alike) < 6


def test_ties_are_corrected_for():
    table = pd.DataFrame(np.random.default_rng(0).integers(1, 4, (20, 4)))
    assert tl.rank(table).friedman == pytest.approx(stats.friedmanchisquare(*table.to_numpy().T).pvalue)


def test_copies_of_one_strategy_do_not_differ():
    worlds = {size: tl.Scenario(n_sources=size, rounds=34) for size in range(8, 16)}
    ranking = tl.rank(tl.league(worlds, {name: tl.OBS() for name in "ABC"}, seeds=1))
    assert ranking.mean_ranks.tolist() == [2, 2, 2]
    assert ranking.friedman == 1
    assert (ranking.p_values == 1).all(axis=None)


def test_luck_alone_is_rarely_significant():
    tables = np.random.default_rng(0).lognormal(size=(100, 15, 3))
    assert sum(tl.rank(pd.DataFrame(table)).significant.any(axis=None) for table in tables) <= 8


def test_neither_a_worlds_units_nor_more_budgets_add_evidence():
    table = worked_table()
    rescaled = table.mul(np.geomspace(1e-6, 1e6, len(table)), axis="index")
    repeated = pd.concat(dict.fromkeys([1, 5, 25], table), names=["budget", "world"])
    for other in (rescaled, repeated):
        pd.testing.assert_frame_equal(tl.rank(other).p_values, tl.rank(table).p_values)


def test_a_failure_ranks_last_and_a_world_without_scores_is_left_out():
    ranking = tl.rank(pd.DataFrame({"A": [np.nan, 0, np.nan], "B": [5, 2, np.nan], "C": [9, 3, np.nan]}))
    assert ranking.mean_ranks.to_dict() == {"B": 1.5, "A": 2, "C": 2.5}
    assert ranking.n_worlds == 2


@pytest.mark.parametrize(
    ("table", "message"),
    [({"A": [1, 2]}, "two or more"), ({"A": [], "B": []}, "two or more"), ({"A": [1], "w": ["x"]}, "index")],
)
def test_an_unfit_table_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        tl.rank(pd.DataFrame(table))


def test_scores_that_differ_by_rounding_alone_tie():
    scores = worked_table()["A"]
    ranking = tl.rank(pd.DataFrame({"A": scores, "B": np.nextafter(scores, np.inf)}))
    assert ranking.mean_ranks.tolist() == [1.5, 1.5]
    assert ranking.friedman == 1


@pytest.mark.parametrize("index_col", [None, 0, [0, 1]])
def test_a_league_read_from_its_file_does_not_rank_the_budget(index_col, tmp_path):
    (tmp_path / "league.csv").write_text("world,budget,A,B\nx,1,1,2\nx,5,1,2\ny,1,7,9\ny,5,6,8\n")
    ranking = tl.rank(pd.read_csv(tmp_path / "league.csv", index_col=index_col))
    assert ranking.mean_ranks.to_dict() == {"A": 1, "B": 2}
    assert ranking.n_worlds == 2
