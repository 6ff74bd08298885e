"""The widgets as a reader meets them: in JupyterLab, in a real browser."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH (on Debian: apt install chromium)")

PATIENCE = 180  # Seconds. The first run compiles the model tree.
NO_NETWORK = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
CELLS = {
    "psi": """
import tidy_lab as tl
from tidy_lab.panels.station import weather_station
from tidy_lab.views.widgets.psi_cut import PsiCut
PsiCut(weather_station(), tl.DBS(agreement_threshold=0.1, trust_threshold=0.1), budget=6)
""",
    "sweep": "from tidy_lab.views.widgets.sweep_explorer import SweepExplorer\nSweepExplorer()",
    "game": "from tidy_lab.views.widgets.game import Game\nGame()",
}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A JupyterLab on loopback that reads none of the user's settings. Gives its folder, address and token."""
    home, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    environment = os.environ | {name: str(home / name) for name in folders} | {"JUPYTER_TOKEN": token}
    settings = home / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false", "checkForUpdates": false}')
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    log = home / "log.txt"
    with (
        log.open("w") as file,
        subprocess.Popen(command, cwd=home, env=environment, stdout=file, stderr=file) as server,
    ):
        try:
            deadline = time.monotonic() + PATIENCE
            while "is running at" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            (details,) = (home / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json")
            yield home, json.loads(details.read_text())["url"], token
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=NO_NETWORK)


@pytest.fixture
def show(lab, browser):
    """Runs one of the cells in a notebook of its own, and gives the cell's output."""
    home, url, token = lab
    page = browser.new_page(viewport={"width": 1300, "height": 1100})
    page.set_default_timeout(PATIENCE * 1000)

    def run(name):
        cells, kernel = [nbformat.v4.new_code_cell(CELLS[name].strip())], {"name": "python3", "display_name": "Python"}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), home / f"{name}.ipynb")
        page.goto(f"{url}lab/workspaces/{name}/tree/{name}.ipynb?token={token}")
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Notebook .cm-content").click()
        page.keyboard.press("Control+Enter")
        output = page.locator(".jp-OutputArea")
        output.locator(
            "img.widget-image, [data-mime-type='application/vnd.jupyter.stderr']:has-text('Error')"
        ).wait_for()
        assert output.locator("img.widget-image").count() == 1, output.inner_text()
        return output

    yield run
    page.close()


def picture_changes(output, action):
    """Whether the pixels on the screen differ, once the action has brought a new image."""
    image = output.locator("img.widget-image")

    def pixels():
        image.evaluate("image => image.decode()")
        return image.screenshot()

    address, before = image.get_attribute("src"), pixels()
    action()
    expect(image).not_to_have_attribute("src", address, timeout=PATIENCE * 1000)
    return pixels() != before


def test_moving_the_psi_slider_changes_the_picture(show):
    output = show("psi")
    track = output.locator(".noUi-base")
    assert picture_changes(output, lambda: track.click(position={"x": track.bounding_box()["width"] * 0.1, "y": 2}))
    expect(output.locator(".widget-readout")).to_have_text("0.10")


def test_running_a_sweep_draws_curves_and_gives_the_code(show):
    output = show("sweep")
    assert picture_changes(output, output.get_by_role("button", name="Run", exact=True).click)
    expect(output).to_contain_text("tl.sweep(", timeout=PATIENCE * 1000)


def test_a_round_of_the_game_can_be_played(show):
    output = show("game")
    for place in range(5):
        output.locator(".widget-toggle-button:visible").nth(place).click()
    assert picture_changes(output, output.get_by_role("button", name="Ask these five").click)
    expect(output).to_contain_text("Round 2 of 8")
