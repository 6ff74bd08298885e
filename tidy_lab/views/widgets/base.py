"""The base of every widget: controls above one figure, which is reused and shown as an image."""

from base64 import b64encode
from io import BytesIO
from typing import Any

import ipywidgets as ui
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from tidy_lab.views.theme import use_theme


class Widget:
    """Controls in `self.box`, and a picture that stands for them where there is no kernel, as in a saved notebook."""

    box: ui.Box

    def picture(self) -> bytes:
        """The widget as a PNG image."""
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        still = {"image/png": b64encode(self.picture()).decode(), "text/plain": f"<{type(self).__name__}>"}
        return self.box._repr_mimebundle_(**options) | still


class FigureWidget(Widget):
    """A subclass adds axes to `self.figure`, writes `draw`, and ends its constructor with `self.assemble(...)`.

    `draw` may clear and fill the axes. For a fast slider it instead changes only artists that were passed to
    `self.moving`: then the rest of the figure, whose ticks and labels take most of the time, is rendered once.
    """

    def __init__(self, figsize: tuple[float, float] = (7.5, 3.6)):
        use_theme()
        self.figure = Figure(figsize=figsize)
        self.image = ui.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})
        self.box = ui.VBox()
        self._canvas = FigureCanvasAgg(self.figure)
        self._moving: list[Artist] = []
        self._background: Any = None

    def draw(self) -> None:
        """Bring the figure up to date with the controls."""
        raise NotImplementedError

    def moving(self, *artists: Artist) -> None:
        """Name the only artists that `draw` changes, from back to front."""
        for artist in artists:
            artist.set(animated=True, in_layout=False)
        self._moving += artists

    def assemble(self, *rows: ui.Widget, watch: tuple[ui.Widget, ...] = (), below: tuple[ui.Widget, ...] = ()) -> None:
        """Stack `rows`, the picture and `below`; redraw whenever a control in `watch` changes; and draw once."""
        self.box.children = (*rows, self.image, *below)
        for control in watch:
            # Unlike `interact`, `observe` lets an exception through, so a broken widget fails its notebook.
            control.observe(self.redraw, names="value")
        self.redraw()

    def redraw(self, _change: Any = None) -> None:
        self.draw()
        if self._background is None or not self._moving:
            self._canvas.draw()
            self._background = self._canvas.copy_from_bbox(self.figure.bbox)
        self._canvas.restore_region(self._background)
        for artist in self._moving:
            self.figure.draw_artist(artist)
        png = BytesIO()
        Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB").save(png, "png", compress_level=1)
        self.image.value = png.getvalue()

    def picture(self) -> bytes:
        return bytes(self.image.value)


def row(*controls: ui.Widget) -> ui.HBox:
    """Controls side by side, wrapping in a narrow window."""
    return ui.HBox(controls, layout={"flex_flow": "row wrap"})


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> ui.IntSlider | ui.FloatSlider:
    """A slider whose label is never cut short. A whole step gives whole numbers."""
    kind = ui.IntSlider if isinstance(step, int) else ui.FloatSlider
    style = {"description_width": "initial"}
    return kind(value=value, min=low, max=high, step=step, description=label, style=style, layout={"width": "320px"})
