import re
from datetime import date
from html import escape

import numpy as np
import pandas as pd
import pytest
from matplotlib.patches import Rectangle

import tidy_lab as tl
from tests.support import awkward_tables
from tests.workbench.invented import AWKWARD_NAMES, code_of, panel_of, tables, with_items, write_awkward_files
from tidy_lab.strategies import BUILT_IN
from tidy_lab.workbench import Report, Study, open_panel, plots, readings

pytestmark = pytest.mark.filterwarnings("error")


def noise(rounds, sources, seed=0):
    return np.random.default_rng(seed).normal(size=(rounds, sources))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return Report(
        Study(*open_panel(**write_awkward_files(tmp_path_factory.mktemp("files"))), budgets=3, strategies="all")
    )


def test_names_stay_text_in_the_tables_and_in_a_report_that_needs_no_other_file(report, tmp_path):
    page, *files = report.export(tmp_path)
    page = page.read_text(encoding="utf-8")
    assert all(f"<td>{escape(name)}</td>" in page for name in AWKWARD_NAMES) and "<b>x" not in page
    assert re.findall(r'(?:src|href)="(.{5})', page) == ["data:"] * 3
    for table in ("sources", "short_lists", "formula", "features"):
        assert set(pd.read_csv(tmp_path / f"{table}.csv").filter(["source", "feature"]).squeeze()) >= {
            "'=1+1",
            *AWKWARD_NAMES[1:],
        }
    assert not any(re.search('(^|[,"])=', file.read_text(), re.MULTILINE) for file in files)


def test_names_stay_text_in_the_plots(report):
    over_time = plots.plot_sources(report.study, list(range(12))).axes[0].texts
    for labels in (over_time, plots.plot_groups(report.study).axes[0].get_xticklabels()):
        assert {label.get_text() for label in labels} >= {"=1+1", "<b>x</b>", r"\$\frac\$"}


def test_the_report_has_a_date_and_explains_each_method(report):
    page, methods = report.to_html(), set(report.study.errors["strategy"])
    assert methods > set(BUILT_IN) and all(f"<b>{method}</b>" in page for method in methods)
    assert f"Workbench report, {date.today()}" in page


def test_an_export_leaves_earlier_ones_and_the_users_own_files_alone(report, tmp_path):
    (tmp_path / "sources.csv").write_text("mine")
    assert report.export(tmp_path)[0].name == "report-2.html"
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.iterdir()}
    assert all(path.stem.endswith("-3") for path in report.export(tmp_path))
    assert before == {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in before}
    assert (tmp_path / "sources.csv").read_text() == "mine"


def test_bias_and_spread_by_hand():
    errors = np.tile([[1, -2], [2, np.nan], [3, 2]], (4, 1))
    table = Study(panel_of(errors)).sources.sort_values("source")
    expected = [[12, 0, 2, (8 / 11) ** 0.5, 2], [8, 1 / 3, 0, (32 / 7) ** 0.5, 2]]
    assert table[["reports", "missing", "bias", "spread", "mean_gap"]].to_numpy() == pytest.approx(np.array(expected))


def test_a_fault_is_shaded_where_it_happened():
    reports, truth = tables(noise(100, 4))
    reports.loc[(reports["source"] == "s0000") & reports["round"].between(50, 74), "value"] = 20
    patches = plots.plot_sources(Study(tl.Panel(reports, truth)), [0, 1]).axes[0].findobj(Rectangle)
    (shade,) = (patch for patch in patches if patch.get_zorder() == 0)
    start, end = (shade.get_bbox().intervalx - 0.02) / 0.95
    assert 0.5 <= start <= 0.6 and end == pytest.approx(0.75)  # it takes a few rounds to notice


def test_a_panel_past_the_limits_is_cut_and_the_report_says_so(monkeypatch):
    monkeypatch.setattr(readings, "MOST_SOURCES", 3)
    monkeypatch.setattr(readings, "MOST_CELLS", 90)
    errors = noise(50, 4)
    errors[::2, 1] = np.nan
    study = Study(panel_of(errors), strategies=[])
    assert list(study.panel.rounds) == list(range(20, 50)) and "s0001" not in study.panel.ids
    assert "the 3 sources that report most, in the latest 30 rounds" in Report(study).to_html()


def dated_with_sparse_truth():
    reports, truth = tables(noise(120, 6) * [0.1, 1, 1, 1, 1, 1])
    reports, truth = (t.assign(round=pd.to_datetime(t["round"], unit="D")) for t in (reports, truth[::7]))
    return tl.Panel(reports, truth.assign(known_from=truth["round"] + pd.Timedelta(days=3)))


def truth_at_the_end():
    reports, truth = tables(noise(30, 5))
    return tl.Panel(reports, truth.assign(known_from=31))


def all_have_left():
    panel = panel_of(noise(30, 2))
    return tl.Panel(panel.reports, panel.truth, panel.sources.assign(left=25))


def constant():
    reports, truth = tables(noise(30, 3))
    return tl.Panel(reports.assign(value=0.0), truth.assign(truth=0.0))


THIN = {
    "one source": lambda: panel_of(noise(30, 1)),
    "two sources": lambda: panel_of(noise(30, 2)),
    "one round": lambda: panel_of(noise(1, 5)),
    "ten rounds": lambda: panel_of(noise(10, 5)),
    "exact reports": lambda: panel_of(np.zeros((30, 5))),
    "no truth": lambda: panel_of(noise(30, 5), truth=False),
    "constant": constant,
    "all have left": all_have_left,
    "dates and sparse truth": dated_with_sparse_truth,
    "truth at the end": truth_at_the_end,
    "gaps, costs and leavers": lambda: tl.Panel(*awkward_tables(0)),
    "items, one of them brief and one without truth": lambda: with_items(
        {
            "a": panel_of(noise(30, 3) * [0.1, 1, 1] + 3),
            "b": panel_of(noise(3, 2)),
            "c": panel_of(noise(30, 4), truth=False),
        }
    ),
}


@pytest.mark.parametrize("make", THIN.values(), ids=THIN)
def test_a_thin_panel_gets_a_report_and_code_that_runs(make):
    panel = make()
    study = Study(panel, "given", budgets=3)
    page = re.sub("base64,[^>]*", "", Report(study).to_html())
    assert not re.search(r"[ >-](nan|inf|None)\b", page)
    assert ("No advice on accuracy" in page) == (np.isfinite(panel.truths).sum() < 10)
    names = {"given": panel}
    exec(code_of(page), names)
    if study.usable.any() and study.advice:
        assert np.isfinite(names["estimate"].value) and set(names["asked"]) <= set(panel.ids)
    if study.advice and not study.advice.is_plain:
        expected = study.advice.estimate(study.as_read)
        assert names["estimates"].to_numpy() == pytest.approx(expected[np.isfinite(expected)])
