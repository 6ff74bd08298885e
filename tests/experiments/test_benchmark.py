import shutil
import subprocess

import nbformat
import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.course.tiny import printed
from tidy_lab.cli import main
from tidy_lab.experiments import benchmark
from tidy_lab.experiments.benchmark import latex_table, load_strategy, matching_budgets, panels_at_hand
from tidy_lab.panels.datasets import NAMES

MODULE = """
import numpy as np
import tidy_lab as tl

class Trimmed_Mean(tl.Strategy):
    def select(self, context):
        return context.affordable(context.rng.permutation(context.available))

    def fuse(self, context, reports):
        return np.sort(reports.values)[1:-1].mean() if len(reports) > 2 else reports.values.mean()
"""
AWKWARD = r"[a] 50% & $5_x #1 {b} ~^ <|> \input{secret}"


def test_one_command_gives_a_strategy_in_its_own_module_a_table_and_figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_module.py").write_text(MODULE)
    (tmp_path / "own").mkdir()
    station = tl.weather_station(hours=40)
    station.reports.to_csv("own/reports.csv", index=False)
    station.truth.to_csv("own/truth.csv", index=False)
    settings = {
        "strategy": "my_module:Trimmed_Mean",
        "size": "tiny",
        "worlds": "malicious,many_items",
        "datasets": str(tmp_path / "own"),
        "n_jobs": "1",
    }
    assert main(["run", "benchmark", *(word for pair in settings.items() for word in ("-p", *pair))]) == 0

    results = tmp_path / "results/benchmark"
    table = pd.read_csv(results / "league.csv", index_col="world").drop(columns="budget")
    assert table.index.tolist() == ["own", "malicious", "many_items"]
    assert table.columns.tolist() == [*tl.rivals(), "Adaptive", "Trimmed_Mean"]
    assert table.notna().all(axis=None)
    assert table.loc["own", "OBS"] == pytest.approx(tl.replay(station, tl.OBS()).mae(skip=30))
    ranks = pd.read_csv(results / "ranks.csv", index_col="strategy")["mean rank"]
    assert ranks.to_dict() == table.drop(index="malicious").rank(axis="columns").mean().to_dict()
    latex = (results / "league.tex").read_text()
    assert r"Trimmed\_Mean" in latex
    assert "leaves out malicious," in latex
    assert all((results / f"{stem}.pdf").read_bytes().startswith(b"%PDF") for stem in ("league", "ranks", "budgets"))
    assert "Real panels: own." in printed(nbformat.read(results / "benchmark.ipynb", 4))


@pytest.mark.parametrize("given", ["tidy_lab:OBS", "tidy_lab.strategies.obs.OBS", tl.OBS, tl.OBS()])
def test_a_strategy_is_text_a_class_or_an_instance(given):
    assert repr(load_strategy(given)) == "OBS()"


@pytest.mark.parametrize("given", ["no_such_module:Mine", "tidy_lab:Mine", "folder/mine.py", "tidy_lab:Panel", "math"])
def test_a_wrong_name_shows_the_right_form(given):
    with pytest.raises((ValueError, TypeError), match="my_module:MyStrategy"):
        load_strategy(given)


@pytest.mark.parametrize("failure", [ConnectionError, ValueError])
def test_failed_downloads_are_named_and_passed_over(failure, monkeypatch):
    bundled = tl.weather_station()

    def offline(name):
        if name == "pm10_germany":
            return bundled
        raise failure(f"no {name}")

    monkeypatch.setattr(benchmark, "load_dataset", offline)
    panels, missing = panels_at_hand("all")
    assert panels == {"pm10_germany": bundled}
    assert missing == {name: f"no {name}" for name in NAMES if name != "pm10_germany"}


def test_a_misspelt_data_set_is_refused_and_none_is_allowed():
    with pytest.raises(ValueError, match="pm10_germany.*folder"):
        panels_at_hand("pm10")
    assert panels_at_hand([]) == ({}, {})


def test_a_folder_that_needs_options_is_given_a_remedy_that_works(tmp_path):
    files = [tmp_path / "reports.csv", tmp_path / "truth.csv"]
    files[0].write_text("round,location,source,value\n1,CA,a,900\n1,WY,a,9\n")
    files[1].write_text("round,location,truth\n1,CA,901\n1,WY,8\n")
    with pytest.raises(ValueError, match="location.*without options.*to_csv"):
        panels_at_hand(str(tmp_path))
    panel = tl.read_panel(*files, columns={"item": "location"})
    panel.reports.to_csv(files[0], index=False)
    panel.truth.to_csv(files[1], index=False)
    assert panels_at_hand(str(tmp_path))[0][tmp_path.name].items.tolist() == ["CA", "WY"]


def test_the_matching_budget_is_the_smallest_that_is_good_enough():
    index = pd.MultiIndex.from_product([["y", "x"], [10, 1, 5]], names=["world", "budget"])
    table = pd.DataFrame({"A": [1, 9, 2, 10, 10, 10], "B": [3, 3, np.nan, 5, 50, 30]}, index)
    needed = matching_budgets(table, pd.Series({"x": 20, "y": 2}))
    assert needed.fillna(0).to_dict() == {"y": {"A": 5, "B": 0}, "x": {"A": 1, "B": 10}}


def test_the_latex_rows():
    table = pd.DataFrame({"A": [0.012345, 123.4, np.nan], "B": [2, 123.1, 45678]}, ["x_1", "y", "z"])
    rows = latex_table(table, footer=pd.DataFrame({"B": [1], "A": [2]}, ["Rank"])).splitlines()
    assert rows[8:13] == [
        r"x\_1 & \textbf{0.0123} & 2.00 \\",
        r"y & \textbf{123} & \textbf{123} \\",
        r"z & -- & \textbf{4.57e+04} \\",
        r"\midrule",
        r"Rank & 2.00 & \textbf{1.00} \\",
    ]


def test_users_text_stays_text():
    escaped = (
        r"{[}a{]} 50\% \& \$5\_x \#1 \{b\} \textasciitilde{}\textasciicircum{} \textless{}\textbar{}\textgreater{}"
        r" \textbackslash{}input\{secret\}"
    )
    assert latex_table(pd.DataFrame({AWKWARD: [1]}, [AWKWARD]), AWKWARD).count(escaped) == 3


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_table_compiles_and_fits_the_page(tmp_path):
    table = pd.DataFrame(np.pi, ["first", AWKWARD, "*"], [*tl.rivals(), AWKWARD, "Größe"])
    (tmp_path / "league.tex").write_text(latex_table(table, AWKWARD), encoding="utf-8")
    paper = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{league}\end{document}"
    (tmp_path / "paper.tex").write_text(paper)
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout
    assert b"Overfull" not in done.stdout
