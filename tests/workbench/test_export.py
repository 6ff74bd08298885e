import re
from html import escape

import pandas as pd
import pytest

from tests.workbench.invented import AWKWARD_NAMES, write_awkward_files
from tidy_lab.workbench import plots
from tidy_lab.workbench.export import export
from tidy_lab.workbench.inputs import open_panel
from tidy_lab.workbench.study import Study


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return Study(*open_panel(**write_awkward_files(tmp_path_factory.mktemp("files"))), budgets=[3], seeds=1)


def test_names_stay_text_in_the_tables_and_in_a_report_that_needs_no_other_file(study, tmp_path):
    report, *tables = export(study, tmp_path)
    page = report.read_text(encoding="utf-8")
    assert all(f"<td>{escape(name)}</td>" in page for name in AWKWARD_NAMES) and "<b>" not in page
    assert re.findall(r'(?:src|href)="(.{5})', page) == ["data:"] * 5
    for table, column in [("sources", "source"), ("short_lists", "source"), ("features", "feature")]:
        assert set(pd.read_csv(tmp_path / f"{table}.csv")[column]) >= {"'=1+1", "<b>x</b>", r"$\frac$"}
    assert not any(re.search('(^|[,"])=', table.read_text(), re.MULTILINE) for table in tables)


def test_names_stay_text_in_the_plots(study):
    features = plots.plot_features(study.grouping.explanation.importance)
    for labels in (plots.plot_sources(study).xaxis, plots.plot_groups(study).xaxis, features.yaxis):
        assert {label.get_text() for label in labels.get_ticklabels()} >= {"=1+1", "<b>x</b>", r"\$\frac\$"}


def test_an_export_leaves_earlier_ones_and_the_users_own_files_alone(study, tmp_path):
    (tmp_path / "sources.csv").write_text("mine")
    assert export(study, tmp_path)[0].name == "report-2.html"
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.iterdir()}
    assert all(path.stem.endswith("-3") for path in export(study, tmp_path))
    assert before == {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in before}
    assert (tmp_path / "sources.csv").read_text() == "mine"
