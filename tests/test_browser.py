"""The widgets as a reader meets them: in JupyterLab, in a real browser."""

from playwright.sync_api import expect

from tests.browser import PATIENCE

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


def test_moving_the_psi_slider_changes_the_picture(lab):
    output = lab.show(CELLS["psi"])
    track = output.locator(".noUi-base")
    assert picture_changes(output, lambda: track.click(position={"x": track.bounding_box()["width"] * 0.1, "y": 2}))
    expect(output.locator(".widget-readout")).to_have_text("0.10")


def test_running_a_sweep_draws_curves_and_gives_the_code(lab):
    output = lab.show(CELLS["sweep"])
    assert picture_changes(output, output.get_by_role("button", name="Run", exact=True).click)
    expect(output).to_contain_text("tl.sweep(", timeout=PATIENCE * 1000)


def test_a_round_of_the_game_can_be_played(lab):
    output = lab.show(CELLS["game"])
    for place in range(5):
        output.locator(".widget-toggle-button:visible").nth(place).click()
    assert picture_changes(output, output.get_by_role("button", name="Ask these five").click)
    expect(output).to_contain_text("Round 2 of 8")
