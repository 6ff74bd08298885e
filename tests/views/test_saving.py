from copy import deepcopy

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tidy_lab.views.saving import WIDGET, widgets_to_pictures


def saved(source="import tidy_lab as tl", **metadata):
    address = {WIDGET: {"model_id": "1"}}
    outputs = [
        new_output("stream", text="kept"),
        new_output("display_data", address | {"text/plain": "0%| | 0/63"}),
        new_output("execute_result", address | {"image/png": "UE5H"}, execution_count=1),
    ]
    cells = [new_markdown_cell("Text"), new_code_cell(source), new_code_cell("widget", outputs=outputs)]
    return {"type": "notebook", "content": new_notebook(cells=cells, metadata=metadata)}


def test_a_widget_is_saved_as_its_picture_and_a_progress_bar_not_at_all():
    model = saved()
    for _ in range(2):
        widgets_to_pictures(model=model, path="lesson.ipynb")
        printed, picture, note = model["content"]["cells"][-1]["outputs"]
    assert printed["text"] == "kept" and picture["data"] == {"image/png": "UE5H"}
    assert "Run this cell again" in note["data"]["text/plain"]
    nbformat.validate(model["content"])


@pytest.mark.parametrize(
    "model",
    [saved("import ipywidgets"), saved(widgets={}), {"type": "file", "content": "tidy_lab"}, {"type": "directory"}, {}],
)
def test_other_files_are_left_alone(model):
    before = deepcopy(model)
    widgets_to_pictures(model=model)
    assert model == before
