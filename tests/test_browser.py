"""The widgets as a reader meets them: in JupyterLab, in a real browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect

import tidy_lab as tl
from tests.browser import PATIENCE
from tests.course.lessons import LESSONS, read
from tidy_lab.views.saving import NOTE

pytestmark = pytest.mark.xdist_group("browser")
expect.set_options(timeout=PATIENCE * 1000)


WIDGETS = [name for name in tl.views.__all__ if hasattr(getattr(tl.views, name), "_repr_mimebundle_")]


def has_widget(path):
    code = [cell.source for cell in read(path).cells if cell.cell_type == "code"]
    return any(f"{name}(" in source for name in WIDGETS for source in code)


WITH_WIDGETS = list(filter(has_widget, LESSONS))


def test_the_lessons_with_widgets_are_found():
    assert {"00", "02", "03", "04", "05", "08"} <= {path.name[:2] for path in WITH_WIDGETS}


@pytest.mark.parametrize("path", WITH_WIDGETS, ids=lambda path: path.stem)
def test_a_lesson_that_is_run_saved_restarted_and_reopened_shows_pictures(lab, path):
    shutil.copy(path, lab.home)
    notebook = lab.page.locator(".jp-Notebook")
    lab.open(path.name)
    lab.command("notebook:run-all-cells")
    assert notebook.locator("[data-mime-type='application/vnd.jupyter.error']").all_text_contents() == []
    live = notebook.locator("img.widget-image")
    live.first.wait_for(state="attached")
    assert_pictures_after_reopening(lab, live.count())


def test_the_upload_buttons_are_reopened_as_a_picture(lab):
    lab.show("import tidy_lab as tl\ntl.workbench.Upload('report')")
    assert_pictures_after_reopening(lab, 1)


def assert_pictures_after_reopening(lab, n_widgets):
    notebook = lab.page.locator(".jp-Notebook")
    lab.command("docmanager:save")
    lab.page.evaluate("async () => { await jupyterapp.shell.currentWidget.sessionContext.restartKernel() }")
    lab.reload()
    reopened = notebook.locator(".jp-OutputArea", has_text=re.compile(f"{NOTE}|Error displaying widget"))
    expect(reopened.nth(n_widgets - 1)).to_be_attached()
    assert not re.search("Error displaying widget|Loading widget", notebook.text_content())
    assert reopened.locator("img").count() == n_widgets


def picture_changes(output, action):
    """Whether the pixels on the screen differ, once the action has brought a new image."""
    image = output.locator("img.widget-image")

    def pixels():
        image.evaluate("image => image.decode()")
        return image.screenshot()

    address, before = image.get_attribute("src"), pixels()
    action()
    expect(image).not_to_have_attribute("src", address)
    return pixels() != before


def test_a_sweep_with_adaptive_is_stopped_and_a_new_one_started(lab):
    output = lab.show("import tidy_lab as tl\ntl.views.SweepExplorer()")
    run, stop = (output.get_by_role("button", name=name, exact=True) for name in ("Run", "Stop"))
    output.get_by_role("checkbox", name="Adaptive").check()
    output.get_by_label("Seeds").fill("500")
    expect(output).to_contain_text("Runs: 10,000")
    run.dblclick()
    expect(output).to_contain_text("Download these")  # while it is still running
    stop.click()
    expect(output).to_contain_text("Stopped after")
    done = re.search(r"Stopped after (\d+) of 10,000", output.inner_text())[1]
    expect(output).to_contain_text(f"Download these {done} runs")

    output.get_by_label("Seeds").fill("1")
    output.get_by_label("Steps").fill("2")
    expect(output).to_contain_text("Runs: 8 ")
    run.click()
    expect(output).to_contain_text("All 8 runs are done.")
    expect(output).to_contain_text("tl.Adaptive()")
    assert picture_changes(output, lambda: output.get_by_label("Metric").select_option("rmse"))


def test_a_slider_and_the_game_answer_the_mouse(lab):
    output = lab.show("""
import tidy_lab as tl
display(tl.views.PsiCut(tl.weather_station(hours=31), seeds=1), tl.views.Game())
""")
    cut, game = (output.locator(".jp-OutputArea-child:has(img)").nth(place) for place in range(2))
    track = cut.locator(".noUi-base")
    assert picture_changes(cut, lambda: track.click(position={"x": track.bounding_box()["width"] * 0.1, "y": 2}))
    expect(cut.locator(".widget-readout")).to_have_text("0.10")
    for place in range(5):
        game.locator(".widget-toggle-button:visible").nth(place).click()
    assert picture_changes(game, game.get_by_role("button", name="Ask these five").click)
    expect(game).to_contain_text("Round 2 of 8")
    expect(game).to_contain_text("DBS heard")
