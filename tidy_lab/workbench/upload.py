"""The whole workbench behind three upload buttons."""

from collections.abc import Callable
from hashlib import sha256
from inspect import signature
from pathlib import Path
from typing import Any

import ipywidgets as ui
from traitlets import List

from tidy_lab.checks import parse_value
from tidy_lab.panels.panel import Panel
from tidy_lab.panels.reading import list_columns, read_panel
from tidy_lab.panels.reading.options import ROLES, Options
from tidy_lab.views.widgets.base import Widget, row
from tidy_lab.workbench.inputs import open_panel
from tidy_lab.workbench.inventory import first_rows
from tidy_lab.workbench.plots import as_png, blank_figure
from tidy_lab.workbench.report import Report, render
from tidy_lab.workbench.study import Study

MOST_BYTES = 10_000_000  # a larger message makes Jupyter's server drop the connection
LABELS = {"reports": "Reports", "truth": "Truth (optional)", "sources": "Sources (optional)"}
OPTIONS = [name for name in signature(read_panel).parameters if name not in LABELS]
WIDTH = {"width": "17em"}


class _Sizes(ui.Label):
    """The browser copies the chosen files' names and sizes here, so they arrive even if the files do not."""

    files: List = List().tag(sync=True)


class _Table:
    """One table's upload button, and menus that say which of its columns is which."""

    def __init__(self, kind: str, folder: Path, changed: Callable[..., None]):
        self.kind = kind
        self.paths: list[Path] = []
        self.refusal = ""
        self.menus = {role: ui.Dropdown(description=role, layout=WIDTH) for role in ROLES[kind]}
        self.box = ui.VBox()
        self._folder = folder
        self._changed = changed
        for menu in self.menus.values():
            menu.observe(changed, names="value")
        self.clear()

    def clear(self, refusal: str = "") -> None:
        """A button whose file was lost on the way never sends again, so a new one takes its place."""
        self.paths = []
        self.refusal = refusal
        self.button = ui.FileUpload(description=LABELS[self.kind], multiple=self.kind == "reports", layout=WIDTH)
        self.button.observe(self._receive, names="value")
        self.sizes = _Sizes()
        self.sizes.observe(self._check_size, names="files")
        self._link = ui.jsdlink((self.button, "value"), (self.sizes, "files"))
        self.box.children = [row(self.button, self.sizes)]

    def offer_columns(self, options: dict[str, Any]) -> None:
        names = list_columns(self.paths[0], self.kind, **options)
        for menu in self.menus.values():
            if [value for _, value in menu.options[1:]] != names:
                menu.options = [("as found", ""), *zip(names, names)]
                menu.value = ""
        self.box.children = [self.box.children[0], row(*self.menus.values())]

    def columns(self, typed: Any) -> dict[str, Any]:
        """Those that were typed and, over them, those that were picked."""
        picked = {role: menu.value for role, menu in self.menus.items() if menu.value}
        return Options(self.kind, columns=typed).columns | picked

    def _check_size(self, change: Any) -> None:
        if (size := sum(file["size"] for file in change.new)) > MOST_BYTES:
            names = ", ".join(file["name"] for file in change.new)
            self.clear(
                f"{names} is too large: {size / 1e6:.1f} MB, and an upload may have {MOST_BYTES / 1e6:.0f} MB. "
                "Give its path in the notebook's first cell, or upload a smaller file."
            )
            self._changed()

    def _receive(self, change: Any) -> None:
        if change.owner is not self.button:
            return
        self.refusal = ""
        self.paths = [self._save(file) for file in change.new]
        self.sizes.value = ", ".join(path.name for path in self.paths)
        self._changed()

    def _save(self, file: Any) -> Path:
        """The report's code reads the file again, so it stays, and no later file of that name replaces it."""
        path = self._folder / sha256(file["content"]).hexdigest()[:8] / Path(file["name"]).name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file["content"])
        return path


class Upload(Widget):
    """Takes files from the browser, previews what will be read, and shows and saves their report.

    Parameters
    ----------
    output : path
        The folder for the results. The files are kept in `uploads` inside it.
    **settings
        Those of `Study`, and the options of `read_panel` with which the boxes start.

    Examples
    --------
    >>> tl.workbench.Upload("results", budgets=[3], delay="5 days").study is None
    True
    """

    def __init__(self, output: str | Path, **settings: Any):
        self.study: Study | None = None
        self._output = Path(str(output)).expanduser()
        self._busy = False
        self._read: tuple[Panel, str] | None = None
        self.boxes = {name: _option_box(name, settings.pop(name, None)) for name in OPTIONS}
        self.trust_clock = ui.Checkbox(settings.pop("trust_clock", False), description="trust_clock", layout=WIDTH)
        self._settings = settings
        self.tables = {kind: _Table(kind, self._output.resolve() / "uploads", self._preview) for kind in LABELS}
        self.start = ui.Button(description="Study these files", button_style="primary", layout=WIDTH)
        self.start.on_click(self._run)
        clear = ui.Button(description="Clear the files")
        clear.on_click(self._clear)
        self.preview = ui.HTML()
        self.result = ui.HTML()
        controls = [*self.boxes.values(), self.trust_clock]
        for control in controls:
            control.observe(self._preview, names="value")
        advice = ui.Label('If a message advises an option, such as every="1h", type its value in that box.')
        files = [table.box for table in self.tables.values()]
        self.box = ui.VBox([*files, advice, row(*controls), self.preview, row(self.start, clear), self.result])

    def picture(self) -> bytes:
        """The buttons as a PNG image, for viewers without a kernel."""
        figure = blank_figure(0.8)
        labels = [*LABELS.values(), self.start.description]
        for place, label in enumerate(labels):
            figure.text(0.02 + place / len(labels), 0.6, f"  {label}  ", bbox={"facecolor": "0.93", "linewidth": 0})
        figure.text(0.02, 0.1, "Run this cell in JupyterLab to use the buttons.", color="0.35")
        return as_png(figure)

    def _clear(self, _button: Any) -> None:
        for table in self.tables.values():
            table.clear()
        self._preview()

    def _preview(self, _change: Any = None) -> None:
        if self._busy:  # filling the menus changes them
            return
        self._busy = True
        self.study = self._read = None
        self.result.value = ""
        try:
            self._read = self._open()
            self.preview.value = _say(panel=self._read[0], rows=first_rows(self._read[0]))
        except (ValueError, OSError) as error:
            self.preview.value = _say(problem=self._without_folders(error))
        finally:
            self._busy = False

    def _open(self) -> tuple[Panel, str]:
        for table in self.tables.values():
            if table.refusal:
                raise ValueError(table.refusal)
        if not self.tables["reports"].paths:
            raise ValueError("Upload the reports.")
        options = {name: parse_value(box.value) for name, box in self.boxes.items() if box.value.strip()}
        given = {kind: table for kind, table in self.tables.items() if table.paths}
        for table in given.values():
            table.offer_columns(options)
        columns = {kind: table.columns(options.get("columns")) for kind, table in given.items()}
        options["columns"] = columns if any(columns.values()) else None
        files = {kind: table.paths if len(table.paths) > 1 else table.paths[0] for kind, table in given.items()}
        return open_panel(files["reports"], files.get("truth"), files.get("sources"), **options)

    def _run(self, _button: Any) -> None:
        if self.study is not None:  # the second half of a double click
            return
        self._preview()
        if self._read is None:
            return
        self.result.value = _say(news="Studying…")
        try:
            study = Study(*self._read, trust_clock=self.trust_clock.value, **self._settings)
            report = Report(study)
            self.result.value = _say(paths=report.export(self._output)) + report.to_html()
            self.study = study
        except Exception as error:  # JupyterLab would show it only in its log
            self.result.value = _say(problem=str(error))
            if not isinstance(error, ValueError | OSError):
                raise

    def _without_folders(self, error: Exception) -> str:
        """The user knows the files by their own names."""
        message = str(error)
        for table in self.tables.values():
            for path in table.paths:
                message = message.replace(str(path), path.name)
        return message


def _option_box(name: str, value: Any) -> ui.Text:
    text = "" if value is None else value if isinstance(value, str) else repr(value)
    return ui.Text(text, description=name, continuous_update=False, layout=WIDTH)


def _say(**values: Any) -> str:
    return render("frame", body=render("upload", **values))
