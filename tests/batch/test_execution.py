import json
import sys
import tempfile

import nbformat
import pytest

from tests.course.tiny import printed, write_notebook
from tidy_lab.batch.execution import NotebookFailed, execute

SLIDER = "import ipywidgets\nslider = ipywidgets.IntSlider(1)\n"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        (SLIDER + "slider.observe(lambda change: 1 / 0)\nslider.value = 0", "ZeroDivisionError"),
        (SLIDER + "ipywidgets.interact(lambda x: 1 / x, x=slider)\nslider.value = 0\nslider.value = 1", "ZeroDivision"),
        ("import os\nos._exit(1)", "kernel died"),
    ],
    ids=["cell", "observe", "interact", "crash"],
)
def test_a_failure_is_raised_and_the_notebook_is_saved_as_far_as_it_got(code, cause, tmp_path):
    path = write_notebook(tmp_path / "bad.ipynb", "print('so far')", code)
    with pytest.raises(NotebookFailed, match=cause):
        execute(path, tmp_path / "out.ipynb", cwd=tmp_path)
    assert "so far" in printed(nbformat.read(tmp_path / "out.ipynb", as_version=4))


@pytest.mark.parametrize("pauses", [[600], [0.3] * 100], ids=["one long cell", "many short cells"])
def test_the_time_limit_is_for_the_whole_notebook(pauses, tmp_path):
    path = write_notebook(tmp_path / "slow.ipynb", *(f"import time\ntime.sleep({pause})" for pause in pauses))
    with pytest.raises(NotebookFailed, match="time limit of 3 s"):
        execute(path, tmp_path / "out.ipynb", cwd=tmp_path, timeout=3)


def test_the_kernel_is_this_interpreter_even_if_another_is_installed(tmp_path, monkeypatch):
    other = tmp_path / "kernels" / "python3" / "kernel.json"
    other.parent.mkdir(parents=True)
    other.write_text(json.dumps({"argv": ["no-such-python"], "display_name": "Other", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    path = write_notebook(tmp_path / "{odd} name.ipynb", "import sys\nprint(sys.prefix)")
    assert printed(execute(path, tmp_path / "{out}.ipynb", cwd=tmp_path)).strip() == sys.prefix


def test_an_exit_fails_unless_it_is_in_the_last_cell(tmp_path):
    early = write_notebook(tmp_path / "early.ipynb", "import sys\nsys.exit()", "print('never')")
    with pytest.raises(NotebookFailed, match=r"In \[1\] called sys.exit"):
        execute(early, tmp_path / "out.ipynb", cwd=tmp_path)
    last = write_notebook(tmp_path / "last.ipynb", "print('all')", "import sys\nsys.exit(0)", "")
    assert printed(execute(last, tmp_path / "out.ipynb", cwd=tmp_path)).startswith("all")


def test_it_imports_from_beside_itself_and_then_from_the_working_folder(tmp_path):
    code = "import both, typed_here\nprint(both.PLACE, typed_here.PLACE)"
    path = write_notebook(tmp_path / "it's a, [study]" / "a.ipynb", code)
    (path.parent / "both.py").write_text("PLACE = 'beside'")
    (path.parent / "random.py").write_text("raise RuntimeError('the standard library comes first')")
    for name in ("both.py", "typed_here.py"):
        (tmp_path / name).write_text("PLACE = 'here'")
    assert printed(execute(path, tmp_path / "out.ipynb", cwd=tmp_path)) == "beside here\n"


def test_it_runs_with_a_long_temporary_folder(tmp_path, monkeypatch):
    (folder := tmp_path / ("t" * 94)).mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    path = write_notebook(tmp_path / "a.ipynb", "print('ran')")
    assert printed(execute(path, tmp_path / "out.ipynb", cwd=tmp_path)) == "ran\n"
