from base64 import b64decode

import pytest

from tidy_lab.views.widgets.base import FigureWidget, slider


class Level(FigureWidget):
    def __init__(self, fast=False):
        super().__init__((2, 1.5))
        self.level = slider("level", 1, 0, 4)
        ax = self.figure.subplots()
        ax.set_ylim(0, 1.2)
        self.line = ax.axhline(1)
        if fast:
            self._move_only(self.line)
        self._assemble(self.level, watch=(self.level,))

    def _draw(self):
        self.line.set_ydata([1 / self.level.value] * 2)


@pytest.mark.parametrize("fast", [False, True])
def test_the_picture_follows_the_control_and_leaves_no_trail(fast):
    widget, fresh = Level(fast), Level(fast)
    first = widget.image.value
    widget.level.value = 2
    assert widget.image.value != first
    widget.level.value = fresh.level.value = 3
    assert widget.image.value == fresh.image.value


def test_an_error_in_a_callback_is_not_swallowed():
    with pytest.raises(ZeroDivisionError):
        Level().level.value = 0


def test_the_bundle_holds_both_the_widget_and_its_current_picture():
    widget = Level()
    widget.level.value = 2
    bundle = widget._repr_mimebundle_()
    assert bundle["application/vnd.jupyter.widget-view+json"]["model_id"] == widget.box.model_id
    assert b64decode(bundle["image/png"]) == widget.image.value and widget.image.value[1:4] == b"PNG"
