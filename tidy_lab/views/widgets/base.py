"""The base of every widget: controls above one figure, which is reused and shown as an image."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from io import BytesIO
from threading import Lock
from typing import Any

import ipywidgets as ui
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from tidy_lab.views.theme import use_theme

SLIDER_WIDTH = 320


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
    """A subclass adds axes to `self.figure`, writes `_draw`, and ends its constructor with `_assemble`.

    `_draw` may clear and fill the axes. For a fast slider it instead changes only artists that were passed to
    `_move_only`: then the rest of the figure, whose ticks and labels take most of the time, is rendered once.
    """

    def __init__(self, figsize: tuple[float, float] = (7.5, 3.6)):
        use_theme()
        self.figure = Figure(figsize=figsize)
        self.image = ui.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})
        self.box = ui.VBox()
        self._canvas = FigureCanvasAgg(self.figure)
        self._moving: list[Artist] = []
        self._background: Any = None
        self._drawing = Lock()  # a control may change while a background task draws

    def _draw(self) -> None:
        """Bring the figure up to date with the controls."""
        raise NotImplementedError

    def _move_only(self, *artists: Artist) -> None:
        """Name the only artists that `_draw` changes, from back to front."""
        for artist in artists:
            artist.set(animated=True, in_layout=False)
        self._moving += artists

    def _assemble(self, *rows: ui.Widget, watch: Iterable[ui.Widget] = (), below: Iterable[ui.Widget] = ()) -> None:
        """Stack `rows`, the picture and `below`; redraw whenever a control in `watch` changes; and draw once."""
        self.box.children = (*rows, self.image, *below)
        for watched in watch:
            # Unlike `interact`, `observe` lets an exception through, so a broken widget fails its notebook.
            watched.observe(self._redraw, names="value")
        self._redraw()

    def _redraw(self, _change: Any = None) -> None:
        with self._drawing:
            self._draw()
            self.image.value = self._render()

    def _render(self) -> bytes:
        if self._background is None or not self._moving:
            self._canvas.draw()
            self._background = self._canvas.copy_from_bbox(self.figure.bbox)
        self._canvas.restore_region(self._background)
        for artist in self._moving:
            self.figure.draw_artist(artist)
        png = BytesIO()
        pixels = Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")
        pixels.save(png, "png", compress_level=1)
        return png.getvalue()

    def picture(self) -> bytes:
        """The figure as it is now, as a PNG image."""
        return bytes(self.image.value)


def row(*controls: ui.Widget) -> ui.HBox:
    """Controls side by side, wrapping in a narrow window."""
    return ui.HBox(controls, layout={"flex_flow": "row wrap"})


def control(kind: type, label: str, width: int, **traits: Any) -> Any:
    """A control of this width in pixels, whose label is never cut short."""
    return kind(description=label, style={"description_width": "initial"}, layout={"width": f"{width}px"}, **traits)


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> ui.IntSlider | ui.FloatSlider:
    """A whole step gives whole numbers."""
    kind = ui.IntSlider if isinstance(step, int) else ui.FloatSlider
    return control(kind, label, SLIDER_WIDTH, value=value, min=low, max=high, step=step)


def tick(label: str, value: bool) -> ui.Checkbox:
    return ui.Checkbox(value=value, description=label, indent=False, layout={"width": "auto", "margin": "2px 10px"})


def button(label: str, action: Callable[[], object], **traits: Any) -> ui.Button:
    made = ui.Button(description=label, layout={"width": "auto", "min_width": "90px"}, **traits)
    made.on_click(lambda _button: action())
    return made
