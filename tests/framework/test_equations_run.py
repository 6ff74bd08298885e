"""What a student edits in the paper's equations is what DBS runs."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tidy_lab as tl

PACKAGE = Path(tl.__file__).parent
ERROR = """
import tidy_lab as tl
dbs = tl.DBS(agreement_threshold=0.1, trust_threshold=0.1)
print(tl.__file__, tl.replay(tl.weather_station(), dbs, warmup=30).mae(skip=30))
"""
EDITS = {
    "evidence.py": ("within(first, second, threshold).astype", "within(first, second, threshold / 2).astype"),
    "fusion.py": ("weights=trust[asked]", "weights=trust[asked] ** 2"),
}


def test_an_edit_to_equation_1_and_then_to_8_changes_dbs_each_time(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "tidy_lab")

    def error():
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        printed = subprocess.check_output([sys.executable, "-c", ERROR], cwd=tmp_path, env=environment, text=True)
        assert printed.startswith(str(copy))
        return float(printed.split()[-1])

    errors = [error()]
    for name, (before, after) in EDITS.items():
        path = copy / "framework" / name
        path.write_text(path.read_text(encoding="utf-8").replace(before, after), encoding="utf-8")
        errors.append(error())
    assert errors[1] != pytest.approx(errors[0], rel=0.01)
    assert errors[2] != pytest.approx(errors[1], rel=0.01)


def test_dbs_calls_every_function_that_the_paper_map_gives_for_a_definition_or_an_equation():
    rows = (PACKAGE.parent / "docs" / "paper-map.md").read_text(encoding="utf-8").splitlines()
    named = set(re.findall(r"`framework\.\w+\.([a-z_]+)`", "".join(r for r in rows if re.match(r"\| (Def|Equ)", r))))
    called = set()
    station = tl.weather_station()
    sys.setprofile(lambda frame, event, argument: called.add(frame.f_code.co_name))
    try:
        tl.replay(station, tl.DBS())
    finally:
        sys.setprofile(None)
    assert len(named) >= 10 and named <= called
