"""The workbench notebook, run headless by papermill."""

import nbformat
import numpy as np
import pandas as pd

from tests.workbench.invented import EXPORTS, grouped_errors, tables
from tidy_lab.batch.execution import execute
from tidy_lab.bundle import NOTEBOOKS
from tidy_lab.course.recording import FOLDER_VARIABLE
from tidy_lab.workbench.upload import OPTIONS


def run(folder, **parameters):
    """The report, after checking that the recorded tables are the exported ones."""
    parameters |= {"output": "out", "seeds": 1, "budgets": "[5]"}
    (recorded := folder / "recorded").mkdir()
    environment = {FOLDER_VARIABLE: str(recorded)}
    execute(NOTEBOOKS / "workbench.ipynb", folder / "ran.ipynb", parameters, cwd=folder, environment=environment)
    exported, recorded = ({p.name: p.read_bytes() for p in place.glob("*.csv")} for place in (folder / "out", recorded))
    assert recorded == exported
    return (folder / "out/report.html").read_text(encoding="utf-8")


def test_the_readers_options_and_the_studys_settings_reach_their_places(tmp_path):
    files = {"reports": "05_hour_late_reports.csv", "truth": "05_hour_late_reference.csv"}
    files = {kind: str(EXPORTS / name) for kind, name in files.items()}
    report = run(tmp_path, **files, truth_shift="-1h", missing="[]", strategies="OBS")
    assert "Keep quick," in report and "missing=[], truth_shift=&#39;-1h&#39;" in report
    errors, lists = (pd.read_csv(tmp_path / f"out/{table}.csv") for table in ("errors", "short_lists"))
    assert set(errors.query("budget == 5")["strategy"]) == {"Formula", "OBS"}
    assert lists[["list", "budget", "source"]].to_numpy().tolist() == [["advised", 5, "quick"], ["tested", 5, "quick"]]


def test_the_notebook_offers_every_option_of_the_reader():
    cells = nbformat.read(NOTEBOOKS / "workbench.ipynb", as_version=4).cells
    assert all(f"\n{name} = " in cells[1].source and f'"{name}": {name}' in cells[2].source for name in OPTIONS)


def test_a_dated_spreadsheet_without_truth_or_features(tmp_path):
    reports, _ = tables(grouped_errors(np.random.default_rng(0), [4, 4, 4], rounds=60, shared=0.9)[0])
    sheet = reports.pivot(index="round", columns="source", values="value")
    sheet.set_axis(pd.date_range("2024-01-01", periods=60, name="Taken")).to_excel(tmp_path / "log.xlsx")
    report = run(tmp_path, reports="log.xlsx", columns="{'round': 'Taken'}")
    assert "12 of 12 sources fall into 3 groups" in report and "from 2024-01-01 to 2024-02-29" in report
    assert "No features were given" in report and "No advice on accuracy" in report
    assert not (tmp_path / "out/errors.csv").exists()
