"""The workbench notebook, run headless by papermill."""

import numpy as np
import pandas as pd
import pytest

from tests.support import PANELS
from tests.workbench.invented import grouped_errors, tables
from tidy_lab.batch.execution import execute
from tidy_lab.bundle import NOTEBOOKS
from tidy_lab.course.recording import FOLDER_VARIABLE
from tidy_lab.workbench.contest import RELIABLE


def run(folder, **parameters):
    """The report, after checking that the recorded tables are the exported ones."""
    parameters |= {"output": "out", "seeds": 1, "budgets": "[5]"}
    (recorded := folder / "recorded").mkdir()
    environment = {FOLDER_VARIABLE: str(recorded)}
    execute(NOTEBOOKS / "workbench.ipynb", folder / "ran.ipynb", parameters, cwd=folder, environment=environment)
    exported, recorded = ({p.name: p.read_bytes() for p in place.glob("*.csv")} for place in (folder / "out", recorded))
    assert recorded == exported
    return (folder / "out/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", PANELS[1:])  # tests/test_notebooks.py runs the bundled one
def test_the_real_panels(name, tmp_path):
    report = run(tmp_path, dataset=name)
    errors, sources = (pd.read_csv(tmp_path / f"out/{table}.csv") for table in ("errors", "sources"))
    assert set(errors["strategy"]) >= {"Adaptive", "Bandit", "DBS", "OBS", "MBS", "RBS", "RBS, median", "Mean of all"}
    if name == "pollsters_538":
        significant = (errors["high"][errors["answered"] >= RELIABLE] < 0).any()
        assert ("Yes. The best" in report) == significant == ("Not on this evidence" not in report)
    else:
        models = sources["source"].str.rsplit("-", n=1).str[0]
        assert len(set(zip(models, sources["group"]))) == sources["group"].nunique() == sources["group"].max() == 5


def test_a_dated_spreadsheet_without_truth_or_features(tmp_path):
    reports, _ = tables(grouped_errors(np.random.default_rng(0), [4, 4, 4], rounds=60, shared=0.9)[0])
    sheet = reports.pivot(index="round", columns="source", values="value")
    sheet.set_axis(pd.date_range("2024-01-01", periods=60, name="Taken")).to_excel(tmp_path / "log.xlsx")
    report = run(tmp_path, reports="log.xlsx", columns="{'round': 'Taken'}")
    assert "12 of 12 sources fall into 3 groups" in report and "from 2024-01-01 to 2024-02-29" in report
    assert "No features were given" in report and "What cannot be judged?" in report
    assert not (tmp_path / "out/errors.csv").exists()
