"""The outputs stored in the course's notebooks: how they are renewed, and what they must not hold."""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode

from tidy_lab.batch.execution import code_cells, execute
from tidy_lab.batch.parameters import declared_parameters
from tidy_lab.course.checking import GRADING_VARIABLE

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
WIDGET = "application/vnd.jupyter.widget-view+json"
PROGRESS_BAR = re.compile(r"\d+%\||\dit \[")
LOCAL_PATH = re.compile(r"(?<![\w.])/(work|root|tmp|home|Users|private|var)/|\b[A-Z]:\\+Users")


def refresh(path: Path, *, size: str = "full") -> list[str]:
    """Execute the notebook, with every check strict, and store clean outputs in it. Returns the warnings left out."""
    notebook = nbformat.read(path, as_version=4)
    own = {key: notebook.metadata[key] for key in ["tidy_lab"] if key in notebook.metadata}
    parameters = {"size": size} if "size" in declared_parameters(notebook) else {}
    parameters |= own.get("tidy_lab", {}).get("stored_parameters", {})  # Such as a data set that needs no download.
    with TemporaryDirectory() as name:
        folder = Path(name)
        executed = execute(path, folder / path.name, parameters, cwd=folder, environment={GRADING_VARIABLE: "validate"})
    outputs = {cell.id: cell.get("outputs", []) for cell in executed.cells}
    for cell in notebook.cells:
        cell.metadata = {key: cell.metadata[key] for key in ("nbgrader", "tags") if cell.metadata.get(key)}
    for count, cell in enumerate(code_cells(notebook), start=1):
        cell.execution_count = count
        cell.outputs = _clean(outputs[cell.id], count)
    notebook.metadata = METADATA | own
    nbformat.write(notebook, path)
    stderr = (output.text for cell in outputs.values() for output in cell if output.get("name") == "stderr")
    return [text.strip() for text in stderr if text.strip() and not PROGRESS_BAR.search(text)]


def _clean(outputs: list[NotebookNode], count: int) -> list[NotebookNode]:
    kept: list[NotebookNode] = []
    for output in outputs:
        bundle = output.get("data", {})
        if output.get("name") == "stderr" or (WIDGET in bundle and PROGRESS_BAR.search(bundle.get("text/plain", ""))):
            continue
        if WIDGET in bundle and "image/png" in bundle:
            # Without its kernel the widget would show as an error, in place of its picture.
            output.data = {"image/png": bundle["image/png"], "text/plain": "<A widget: run the cell to use it>"}
        if "execution_count" in output:
            output.execution_count = count
        if kept and output.output_type == kept[-1].output_type == "stream":
            kept[-1].text += output.text
        else:
            kept.append(output)
    return kept


def faults(path: Path) -> list[str]:
    """What would make the stored notebook read badly, or fail on another machine."""
    notebook = nbformat.read(path, as_version=4)
    cells = code_cells(notebook)
    outputs = [output for cell in cells for output in cell.outputs]
    bundles = [output.get("data", {}) for output in outputs]
    texts = [text for bundle in bundles for kind, text in bundle.items() if kind.startswith("text/")]
    words = "\n".join([json.dumps(notebook.metadata), *texts, *(output.get("text", "") for output in outputs)])
    found = {
        "a cell was not run before saving": any(cell.execution_count is None for cell in cells),
        "it stores an error": any(output.output_type == "error" for output in outputs),
        "it stores a warning or a progress bar": any(output.get("name") == "stderr" for output in outputs),
        "it stores a local path": LOCAL_PATH.search(words),
        "it stores widget state or the metadata of a run": {"widgets", "papermill"} & set(notebook.metadata),
        "its kernel is not python3": notebook.metadata.get("kernelspec", {}).get("name") != "python3",
        "a widget has no picture": any(WIDGET in bundle and "image/png" not in bundle for bundle in bundles),
        "a code cell is over 25 lines": any(cell.source.count("\n") >= 25 for cell in cells),
        "it is over 1 MB": path.stat().st_size > 1e6,
    }
    return [fault for fault, present in found.items() if present]
