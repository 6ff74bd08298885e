"""The upload widget in JupyterLab, and the report on paper, in a real browser."""

import io
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.browser import PATIENCE
from tests.workbench.invented import AWKWARD_NAMES, EXPORTS, panel_of, write_awkward_files
from tidy_lab.bundle import NOTEBOOKS
from tidy_lab.workbench import Report, Study

pytestmark = pytest.mark.xdist_group("workbench in a browser")
WAIT = {"timeout": PATIENCE * 1000}


@pytest.fixture(scope="module")
def files(lab):
    """The notebook is run in full on these files, whose names are awkward."""
    (folder := lab.home / "elsewhere").mkdir()
    files = write_awkward_files(folder)
    notebook = nbformat.read(NOTEBOOKS / "workbench.ipynb", as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []
    given = files | {"budgets": 3, "strategies": [], "missing": [-999]}
    notebook.cells[1].source += "".join(f"\n{name} = {value!r}" for name, value in given.items())
    notebook.cells.append(nbformat.v4.new_code_cell('from IPython.display import HTML\nHTML("$x^2$")'))
    nbformat.write(notebook, lab.home / "workbench.ipynb")
    lab.open("workbench.ipynb")
    lab.command("notebook:run-all-cells")
    expect(lab.page.locator(".jp-OutputArea").last.locator("mjx-container")).to_have_count(1, **WAIT)
    return files


@pytest.fixture
def widget(lab, files):
    widget = lab.page.locator(".widget-vbox").first
    press(widget, "Clear the files")
    expect(widget).to_contain_text("Upload the reports.", **WAIT)
    return widget


def press(widget, button):
    widget.get_by_role("button", name=button).click()


def upload(widget, button, path, then):
    with widget.page.expect_file_chooser() as chooser:
        press(widget, button)
    chooser.value.set_files(path)
    expect(widget).to_contain_text(then, **WAIT)


def type_in(widget, option, text):
    widget.get_by_label(option, exact=True).fill(text)
    widget.get_by_label(option, exact=True).press("Enter")


def assert_names_are_text(area):
    for name in AWKWARD_NAMES:
        assert name in area.locator("td").all_text_contents()
        assert name in area.locator(".headline").first.text_content()
    assert area.locator("b", has_text="x").filter(has_not_text=" ").count() == 0


def test_names_stay_text_in_the_notebook_where_mathjax_is_at_work(lab, files):
    outputs = lab.page.locator(".jp-OutputArea")
    assert_names_are_text(outputs)
    assert outputs.locator("mjx-container").count() == 1  # the formula that was added as a control


def test_an_upload_is_studied_once_and_its_code_runs_as_shown(lab, files, widget, tmp_path):
    (bad := tmp_path / "bad.csv").write_text("round,source,value\n1,a,2\n2,a,<b>x</b>\n")
    upload(widget, "Reports", bad, then="bad.csv, row 3")
    expect(widget).to_contain_text("<b>x</b>")
    upload(widget, "Reports", files["reports"], then="Truths: none")
    upload(widget, "Truth", files["truth"], then="Truths: 80")
    type_in(widget, "delay", "4")
    expect(widget).to_contain_text("known 4 rounds later", **WAIT)
    before = len(list(lab.home.glob("workbench-results/report*.html")))
    widget.get_by_role("button", name="Study these files").dblclick()
    with lab.page.expect_download() as download:
        widget.get_by_role("link", name="formula").click()
    assert_names_are_text(widget)
    assert download.value.path().read_text(encoding="utf-8-sig").startswith("source,offset,slope,weight")
    code = "\n".join(widget.locator("pre").all_inner_texts())
    assert "missing=[-999]" in code and "delay=4" in code
    ran = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert "Estimate(value=" in ran.stdout, ran.stderr
    type_in(widget, "delay", "")
    expect(widget).to_contain_text("known 1 round later", **WAIT)
    assert len(list(lab.home.glob("workbench-results/report*.html"))) == before + 1


def test_after_an_oversized_file_the_next_one_is_studied(files, widget, tmp_path):
    (large := tmp_path / "large.csv").write_text("round,source,value\n" + "1,a,2\n" * 2_000_000)
    upload(widget, "Reports", files["reports"], then="Sources: 12")
    upload(widget, "Reports", large, then="large.csv is too large: 12.0 MB")
    press(widget, "Study these files")
    upload(widget, "Reports", EXPORTS / "14_gain_error.csv", then="Sources: 2")
    press(widget, "Study these files")
    expect(widget).to_contain_text("Keep double, and use the formula", **WAIT)


def test_menus_map_each_files_own_columns_and_keep_those_that_were_typed(widget, tmp_path):
    (tmp_path / "log.csv").write_text("Taken,Box,PM\n1,a,2\n2,a,3\n")
    (tmp_path / "lab.csv").write_text("Sampled,Result\n1,7.25\n2,8\n")
    type_in(widget, "columns", '{"source": "Box", "value": "PM"}')
    upload(widget, "Reports", tmp_path / "log.csv", then="Taken")
    upload(widget, "Truth", tmp_path / "lab.csv", then="Sampled")
    widget.get_by_label("round", exact=True).first.select_option(label="Taken")
    widget.get_by_label("round", exact=True).last.select_option(label="Sampled")
    expect(widget.locator("tr").nth(1).locator("td")).to_have_text(["1", "7.25", "2"], **WAIT)
    type_in(widget, "columns", "")


def test_printed_on_a4_the_report_has_every_row_and_column(lab, tmp_path):
    names = [f"a_long_name_of_a_sensor_that_has_no_space_{number:03}" for number in range(70)]
    study = Study(panel_of(np.random.default_rng(0).normal(size=(30, 70)), names=names), budgets=[1, 2], strategies=[])
    page = lab.page.context.browser.new_page()
    page.goto(Report(study).export(tmp_path)[0].as_uri())
    rows = ["".join(row.split()) for row in page.locator("tr").all_inner_texts()]
    printed = "".join(sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages)
    page.close()
    printed = "".join(printed.split()).replace("ﬀ", "ff").replace("ﬁ", "fi")
    assert len(rows) > 80 and [row for row in rows if row not in printed] == []
