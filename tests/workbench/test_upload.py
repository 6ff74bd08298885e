"""The upload widget and the notebook's tables, in JupyterLab in a real browser."""

import nbformat
import pytest
from playwright.sync_api import expect

from tests import test_browser
from tests.workbench.invented import AWKWARD_NAMES, write_awkward_files
from tidy_lab.bundle import NOTEBOOKS

pytestmark, lab, browser = test_browser.pytestmark, test_browser.lab, test_browser.browser
PATIENCE = test_browser.PATIENCE * 1000


@pytest.fixture(scope="module")
def workbench(lab, browser):
    """The notebook, run in full on files with awkward names: its page, its folder and those files."""
    home, url, token = lab
    files = write_awkward_files(home)
    notebook = nbformat.read(NOTEBOOKS / "workbench.ipynb", as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []
        if "parameters" in cell.metadata.get("tags", []):
            cell.source += "".join(
                f"\n{name} = {value!r}" for name, value in (files | {"budgets": 3, "seeds": 1}).items()
            )
    notebook.cells.append(nbformat.v4.new_code_cell('from IPython.display import HTML\nHTML("$x^2$")'))
    nbformat.write(notebook, home / "workbench.ipynb")
    page = browser.new_page(viewport={"width": 1300, "height": 9000})  # cells out of view are not rendered
    page.set_default_timeout(PATIENCE)
    page.goto(f"{url}lab/tree/workbench.ipynb?token={token}")
    page.get_by_text("| Idle").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()
    page.locator(".jp-OutputArea mjx-container").last.wait_for()
    expect(page.locator(".jp-OutputArea").last.locator("mjx-container")).to_have_count(1, timeout=PATIENCE)
    yield page, home, files
    page.close()


def upload(page, button, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files(path)
    expect(page.locator(".widget-vbox")).to_contain_text(f"{button.lower()}: {path.name}", timeout=PATIENCE)


def assert_names_are_text(area):
    for name in AWKWARD_NAMES:
        assert name in area.locator("td").all_text_contents()
        assert name in area.locator("p", has_text="Which few should you keep?").first.text_content()
    assert area.locator("b").count() == 0


def test_names_stay_text_in_the_notebook_where_mathjax_is_at_work(workbench):
    outputs = workbench[0].locator(".jp-OutputArea")
    assert_names_are_text(outputs)
    assert outputs.locator("mjx-container").count() == 1  # the formula that was added as a control


def test_a_bad_upload_is_explained_and_good_ones_give_a_report(workbench):
    page, home, files = workbench
    widget, start = page.locator(".widget-vbox"), page.get_by_role("button", name="Study these files")
    (bad := home / "bad.csv").write_text("round,source,value\n1,a,2\n2,a,<b>x</b>\n")
    upload(page, "Reports", bad)
    start.click()
    expect(widget).to_contain_text("That did not work. bad.csv, row 3", timeout=PATIENCE)
    expect(widget).to_contain_text("<b>x</b>")
    for kind in files:
        upload(page, kind.capitalize(), home / f"{kind}.csv")
    page.get_by_label("Delay", exact=True).fill("4")
    page.get_by_label("Missing", exact=True).fill("-999")
    start.click()
    expect(widget).to_contain_text("report-2.html", timeout=PATIENCE)
    expect(widget).to_contain_text("tl.read_panel(reports='reports.csv', truth='truth.csv', sources='sources.csv'")
    expect(widget).to_contain_text("known 4 rounds later")
    expect(widget).to_contain_text("missing='-999'")
    assert_names_are_text(widget)
    assert widget.locator("img").count() == 5 and widget.locator("mjx-container").count() == 0
    assert (home / "workbench-results/report-2.html").exists()
