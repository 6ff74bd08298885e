"""The wheel is whole and works outside the checkout, and the lists of dependencies agree."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parent.parent
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
ON_EVERY_PLATFORM = [line for line in PYPROJECT["project"]["dependencies"] if ";" not in line]
CONDA_NAMES = {"jupyter_client": "jupyter-client", "matplotlib-base": "matplotlib"}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    project = folder / "project"
    for name in ("tidy_lab", "data", "notebooks"):
        shutil.copytree(ROOT / name, project / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, project)
    for leftover in (
        "readings.csv",
        "keys/__pycache__/lesson_00.pyc",
        ".ipynb_checkpoints/00-checkpoint.ipynb",
        "study/report.html",
    ):
        (project / "notebooks" / leftover).parent.mkdir(exist_ok=True)
        (project / "notebooks" / leftover).touch()
    (wheel,) = WheelBuilder(str(project)).build(directory=str(folder), versions=["standard"])
    with ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def names(folder, pattern):
    return sorted(path.relative_to(folder) for path in folder.glob(pattern) if path.is_file())


def test_the_wheel_carries_the_notebooks_the_data_and_their_licences_and_no_leftovers(unpacked):
    bundled = unpacked / "tidy_lab/bundled"
    assert names(bundled, "notebooks/**/*") == sorted(
        names(ROOT, "notebooks/*.ipynb") + names(ROOT, "notebooks/keys/*.py")
    )
    assert names(bundled, "data/**/*") == names(ROOT, "data/**/*")
    (metadata,) = unpacked.glob("*.dist-info/METADATA")
    assert "License-Expression: MIT AND GPL-2.0-or-later" in metadata.read_text(encoding="utf-8")
    (licences,) = unpacked.glob("*.dist-info/licenses")
    assert "MIT" in (licences / "LICENSE").read_text(encoding="utf-8")
    for folder in (bundled, licences):
        assert "GNU General Public License" in (folder / "data/NOTICE.md").read_text(encoding="utf-8")
        assert "GNU GENERAL PUBLIC LICENSE" in (folder / "data/pm10_germany/LICENSE").read_text(encoding="utf-8")


def test_init_and_the_bundled_panel_work_from_the_wheel(unpacked, tmp_path):
    code = """
import tidy_lab as tl
from tidy_lab import bundle, cli
print(bundle.NOTEBOOKS, len(tl.load_dataset("pm10_germany").sources), sep="\\n")
raise SystemExit(cli.main(["init", "course"]))
"""
    environment = os.environ | {"PYTHONPATH": str(unpacked)}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True)
    assert printed.splitlines()[:2] == [str(unpacked / "tidy_lab/bundled/notebooks"), "68"]
    assert names(tmp_path / "course", "*") == names(ROOT / "notebooks", "*.ipynb")
    assert names(tmp_path / "course", "keys/*") == names(ROOT / "notebooks", "keys/*.py")


def test_the_wheel_carries_every_file_of_the_package_and_switches_on_the_hook_for_saving(unpacked):
    files = [name for name in names(ROOT, "tidy_lab/**/*") if "__pycache__" not in name.parts]
    assert [name for name in files if not (unpacked / name).exists()] == []
    assert list(unpacked.glob("*.data/data/etc/jupyter/jupyter_server_config.d/tidy_lab.json"))


def test_the_conda_environment_has_the_same_dependencies():
    listed = re.findall(r"^  - ([\w-]+)(>=.+)$", (ROOT / "environment.yml").read_text(encoding="utf-8"), re.MULTILINE)
    project = PYPROJECT["project"]
    expected = {f"python{project['requires-python']}", *ON_EVERY_PLATFORM}
    assert {CONDA_NAMES.get(name, name) + bound for name, bound in listed} == expected


def test_every_direct_dependency_has_a_tested_version():
    direct = ON_EVERY_PLATFORM + sum(PYPROJECT["dependency-groups"].values(), [])
    pins = PYPROJECT["tool"]["uv"]["constraint-dependencies"]
    assert {pin.split("==")[0] for pin in pins} == {requirement.split(">=")[0] for requirement in direct}
