"""The whole workbench behind three upload buttons."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ipywidgets as ui

from tidy_lab.views.widgets.base import row
from tidy_lab.workbench.export import export, report_html
from tidy_lab.workbench.inputs import open_panel
from tidy_lab.workbench.page import Answer, Picture, to_html
from tidy_lab.workbench.plots import plot_buttons
from tidy_lab.workbench.study import Study

KINDS = {"reports": "Reports", "truth": "Truth (optional)", "sources": "Sources (optional)"}
TOO_LARGE = "A file over 10 MB does not arrive: give its path in the first cell instead."
COLUMNS = ("round", "source", "value", "truth", "known_from", "query_cost")
WIDTH = {"width": "17em"}
CHOICES = {
    "dayfirst": ("Dates", {"as found": "", "day first": True, "month first": False}),
    "decimal": ("Decimals", {"as found": "", "point": ".", "comma": ","}),
}


class Upload:
    """Takes files from the browser, shows their report, and exports it to `output`. `options` are `read_panel`'s."""

    def __init__(self, output: str | Path, *, budgets: Any = None, seeds: Any = 3, **options: Any):
        self.study: Study | None = None
        self._output, self._budgets, self._seeds, self._options = output, budgets, seeds, options
        self.files = {kind: ui.FileUpload(description=label, layout=WIDTH) for kind, label in KINDS.items()}
        self.sheets = {kind: _text_box("Sheet", f"of the {kind}") for kind in KINDS}
        self.columns = {role: _text_box(role, "its name") for role in COLUMNS}
        self.delay = _text_box("Delay", "of the truth: 5 days")
        self.missing = _text_box("Missing", "a code such as -999")
        self.choices = {
            name: ui.Dropdown(description=label, options=choices, layout=WIDTH)
            for name, (label, choices) in CHOICES.items()
        }
        self.start = ui.Button(description="Study these files", button_style="primary", layout=WIDTH)
        self.clear = ui.Button(description="Clear the files")
        self.bar = ui.FloatProgress(max=1, layout={"visibility": "hidden"})
        self.received, self.status, self.report = ui.HTML(), ui.HTML(), ui.HTML()
        self.box = ui.VBox(
            [
                row(*self.files.values()),
                row(*self.sheets.values()),
                self.received,
                ui.HTML("If your columns have other names, give them here:"),
                row(*list(self.columns.values())[:3]),
                row(*list(self.columns.values())[3:]),
                row(self.delay, *self.choices.values()),
                row(self.missing),
                row(self.start, self.clear, self.bar),
                self.status,
                self.report,
            ]
        )
        for button in self.files.values():
            button.observe(self._list_files, names="value")
        self.start.on_click(self._run)
        self.clear.on_click(self._clear)
        self._list_files()

    def _chosen(self) -> dict[str, Any]:
        return {kind: button.value[0] for kind, button in self.files.items() if button.value}

    def _list_files(self, _change: Any = None) -> None:
        names = "; ".join(f"{kind}: {file['name']}" for kind, file in self._chosen().items())
        self.received.value = to_html(Answer("Received:", f"{names or 'nothing yet'}. {TOO_LARGE}"))
        self.status.value, self.report.value, self.study = "", "", None

    def _clear(self, _button: Any) -> None:
        for button in self.files.values():
            button.value = ()

    def _run(self, _button: Any) -> None:
        self._list_files()
        self.start.disabled, self.bar.value, self.bar.layout.visibility = True, 0, "visible"
        try:
            self.study = self._read()
            self.report.value = report_html(self.study)
            self.status.value = to_html(f"Saved as {export(self.study, self._output)[0]}, with its tables beside it.")
        except Exception as error:  # JupyterLab would show it only in its log
            self.status.value = to_html(Answer("That did not work.", str(error)))
            if not isinstance(error, ValueError | OSError):
                raise
        finally:
            self.start.disabled, self.bar.layout.visibility = False, "hidden"

    def _read(self) -> Study:
        if "reports" not in (chosen := self._chosen()):
            raise ValueError("Upload the reports first.")
        options = self._options | {name: box.value for name, box in self.choices.items() if box.value != ""}
        typed = {"columns": _filled(self.columns), "sheet": _filled(self.sheets), "delay": self.delay.value.strip()}
        typed["missing"] = self.missing.value.strip()
        options |= {name: value for name, value in typed.items() if value}
        with TemporaryDirectory() as folder:
            paths = {kind: Path(folder, kind, Path(file["name"]).name) for kind, file in chosen.items()}
            for kind, path in paths.items():
                path.parent.mkdir()
                path.write_bytes(chosen[kind]["content"])
            try:
                panel, origin = open_panel(paths["reports"], paths.get("truth"), paths.get("sources"), **options)
            except ValueError as error:
                raise ValueError(_without_folders(str(error), paths)) from None
        origin = _without_folders(origin, paths)
        return Study(panel, origin, budgets=self._budgets, seeds=self._seeds, progress=self._advance)

    def _advance(self, done: int, total: int) -> None:
        self.bar.value = done / total

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """The live widget and, for viewers without a kernel such as GitHub, a picture of its buttons."""
        picture = Picture.of(plot_buttons([*KINDS.values(), self.start.description]), "<Upload buttons>")
        return self.box._repr_mimebundle_(**options) | {"image/png": picture.png, "text/plain": picture.description}


def _text_box(label: str, hint: str) -> ui.Text:
    return ui.Text(description=label, placeholder=hint, layout=WIDTH)


def _filled(boxes: dict[str, ui.Text]) -> dict[str, str]:
    return {name: box.value for name, box in boxes.items() if box.value.strip()}


def _without_folders(text: str, paths: dict[str, Path]) -> str:
    """The user knows the files by their own names."""
    for path in paths.values():
        folder = f"{path.parent}{os.sep}"
        text = text.replace(repr(folder)[1:-1], "").replace(folder, "")
    return text
