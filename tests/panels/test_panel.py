import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl

REPORTS = pd.DataFrame(
    [(2, "WY", "b", 8.0), (1, "WY", "a", 9.0), (1, "CA", "b", 900.0), (2, "WY", "a", 10.0)],
    columns=["round", "item", "source", "value"],
)
TRUTH = pd.DataFrame([(2, "CA", 950.0), (1, "WY", 7.0), (1, "CA", np.nan)], columns=["round", "item", "truth"])


def test_each_item_of_a_round_is_a_question_of_its_own():
    panel = tl.Panel(REPORTS, TRUTH)
    assert panel.questions.to_numpy().tolist() == [[1, "CA"], [1, "WY"], [2, "CA"], [2, "WY"]]
    assert list(panel.ids) == ["b", "a"]
    np.testing.assert_array_equal(panel.report_matrix(), [[900, np.nan], [np.nan, 9], [np.nan, np.nan], [8, 10]])
    run = tl.replay(panel, tl.RBS())
    np.testing.assert_array_equal(run.rounds[["estimate", "truth"]].T, [[900, 9, np.nan, 9], [np.nan, 7, 950, np.nan]])
    assert list(run.queries) == ["round", "item", "source", "value"]
    assert run.score(skip=1) == {"mae": pytest.approx(np.nan, nan_ok=True), "cost": 1, "n_scored": 0, "n_missing": 1}


def test_its_tables_make_the_same_panel_again():
    panel = tl.Panel(REPORTS, TRUTH)
    again = tl.Panel(panel.reports, panel.truth, panel.sources)
    assert again.reports.equals(panel.reports) and again.truth.equals(panel.truth)
    assert panel.reports["value"].tolist() == [900, 9, 10, 8]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ([pd.concat([REPORTS, REPORTS[:1]])], "'b' has two reports in round 2 for item 'WY'"),
        ([REPORTS.drop(columns="item").assign(source="a")], "'a' has two reports in round 1.*column 'item'"),
        ([REPORTS.assign(value=[1, np.nan, 2, 3])], "source 'a' in round 1 for item 'WY' is nan.*dropna"),
        ([REPORTS.assign(value=np.inf)], "is inf, not a finite number"),
        ([REPORTS.assign(value="high")], "'value' of the table reports must hold numbers"),
        ([REPORTS.assign(source=["a", None, "b", "b"])], "Row 1 of the table reports has no source"),
        ([REPORTS.drop(columns="value")], "no column 'value'"),
        ([REPORTS, pd.concat([TRUTH, TRUTH[1:2]])], "two rows for round 1 for item 'WY'"),
        ([REPORTS, TRUTH.drop(columns="item")], "truth has no column 'item'"),
        ([REPORTS[:2].drop(columns="item"), TRUTH], "but the reports have none"),
        ([REPORTS, TRUTH.assign(truth=np.inf)], "is infinite"),
        ([REPORTS, TRUTH.assign(round="x")], "one kind of round"),
        ([REPORTS, None, pd.DataFrame({"source": ["a", "a"]})], "lists 'a' twice"),
        ([REPORTS, None, pd.DataFrame({"source": ["a"], "query_cost": [-1]})], "source 'a' must be above 0"),
        ([REPORTS[:0]], "no reports"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(tables, message):
    with pytest.raises(ValueError, match=message):
        tl.Panel(*tables)


@pytest.mark.parametrize("truth", [None, TRUTH[:0], pd.DataFrame(), TRUTH.assign(truth=np.nan)])
def test_an_empty_truth_is_allowed(truth):
    assert np.isnan(tl.Panel(REPORTS, truth).truths).all()


def test_summaries_keep_text_as_text():
    panel = tl.Panel(REPORTS.assign(source=["<b>", "a", "<b>", "a"]), TRUTH, pd.DataFrame({"source": ["a"], "<i>": 1}))
    assert "2, from 1 to 2" in panel._repr_html_() and "&lt;i&gt;" in panel._repr_html_()
    shown = tl.replay(panel, tl.RBS())._repr_html_()
    assert "2, over 1 questions" in shown and "&lt;b&gt;" in shown
