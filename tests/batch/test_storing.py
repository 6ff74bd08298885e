import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output

from tests.course.tiny import printed, write_notebook
from tidy_lab.batch.storing import WIDGET, faults, refresh
from tidy_lab.cli import main

NOISY = """
import warnings
from tqdm.auto import tqdm
for _ in tqdm(range(2)):
    print(size)
warnings.warn("careful")
"""


def test_full_size_outputs_are_stored_clean_and_the_default_stays_quick(tmp_path):
    widget = f"display({{'{WIDGET}': {{'model_id': 'a'}}, 'image/png': 'AAAA'}}, raw=True)"
    path = write_notebook(tmp_path / "a.ipynb", NOISY, widget, parameters='size = "quick"')
    (warning,) = refresh(path)
    assert "careful" in warning
    notebook = nbformat.read(path, as_version=4)
    assert [cell.source for cell in notebook.cells] == ['size = "quick"', NOISY, widget]
    assert [cell.metadata for cell in notebook.cells] == [{"tags": ["parameters"]}, {}, {}]
    assert printed(notebook) == "full\nfull\n"
    assert set(notebook.cells[2].outputs[0].data) == {"image/png", "text/plain"}
    assert faults(path) == []


def test_a_notebook_that_fails_is_left_as_it_was(tmp_path, capsys):
    path = write_notebook(tmp_path / "a.ipynb", "1 / 0")
    before = path.read_bytes()
    assert main(["refresh", str(path)]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().out
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("cell", "fault"),
    [
        ({"execution_count": None}, "not run"),
        ({"source": "x = 1\n" * 26}, "over 25 lines"),
        ({"outputs": [new_output("error", ename="E", evalue="", traceback=[])]}, "an error"),
        ({"outputs": [new_output("stream", name="stderr", text="careful")]}, "a warning"),
        ({"outputs": [new_output("stream", text="Saved:\n/home/me/a.csv")]}, "local path"),
        ({"outputs": [new_output("stream", text="x" * 10**6)]}, "over 1 MB"),
        ({"outputs": [new_output("display_data", {WIDGET: {}})]}, "no picture"),
    ],
)
def test_each_fault_is_found(cell, fault, tmp_path):
    (found,) = faults(
        write_notebook(tmp_path / "a.ipynb", new_code_cell(**{"source": "1", "execution_count": 1} | cell))
    )
    assert fault in found


def test_a_notebook_may_set_the_parameters_of_its_stored_outputs(tmp_path):
    path = write_notebook(tmp_path / "a.ipynb", "print(size, data)", parameters='size = "quick"\ndata = "all"')
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata["tidy_lab"] = own = {"stored_parameters": {"data": "bundled"}}
    nbformat.write(notebook, path)
    refresh(path)
    notebook = nbformat.read(path, as_version=4)
    assert printed(notebook) == "full bundled\n"
    assert notebook.metadata["tidy_lab"] == own
