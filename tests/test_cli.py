import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.course.tiny import write_notebook
from tidy_lab import bundle
from tidy_lab.cli import PAPER, main

STUDY = """
import os, time
from pathlib import Path
import pandas as pd
from tidy_lab.course import record
with open("calls", "a") as calls:
    print(x, file=calls)
if Path(f"hang{x}").exists():
    Path("kernel").write_text(str(os.getpid()))
    time.sleep(600)
assert not Path(f"fail{x}").exists(), "told to fail"
Path(output, "report.txt").write_text(Path(data).read_text())
record("errors", pd.DataFrame({"source": ["007", "=1+1"], "error": [-x, sum(budgets)]}))
"""


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(bundle, "NOTEBOOKS", tmp_path / "bundled")
    Path("data.txt").write_text("readings")
    write_notebook(
        tmp_path / "bundled/study.ipynb", STUDY, parameters="x = 1\nbudgets = [9]\ndata = 'data.txt'\noutput = ''"
    )


def run(line):
    return main(["run", *line.split()])


def lines(path):
    return Path(path).read_text().splitlines()


def test_a_failed_point_spares_the_rest_and_resume_runs_only_that_one(capsys):
    command = "study -p budgets [3,5] -p data data.txt --grid x=10,2,-1 --jobs 2"
    Path("fail2").touch()
    assert run(command) == 1
    assert "x=2" in (error := capsys.readouterr().err) and "told to fail" in error
    first, last = ["x,source,error", "10,007,-10", "10,'=1+1,8"], ["-1,007,1", "-1,'=1+1,8"]
    assert lines("results/study/errors.csv") == first + last
    assert lines("results/study/x=10/report.txt") == ["readings"]
    assert len(list(Path("results/study").glob("*/study.ipynb"))) == 3

    Path("fail2").unlink()
    assert run(f"{command} --resume") == 0
    assert sorted(lines("calls")) == ["-1", "10", "2", "2"]
    assert lines("results/study/errors.csv") == [*first, "2,007,-2", "2,'=1+1,8", *last]

    assert run(command.replace("10,2,-1", "10") + " --resume") == 0
    assert len(lines("results/study/errors.csv")) == 7
    assert run(command.replace("[3,5]", "[4]") + " --resume") == 2
    assert "it ran with parameters" in capsys.readouterr().err
    Path("data.txt").write_text("corrected readings")
    assert run(f"{command} --resume") == 2
    assert "an input file has changed" in capsys.readouterr().err


def test_grid_keys_stay_text_and_never_replace_a_column():
    code = "from tidy_lab.course import record\nrecord('t', {'a': [a], 'b': ['own']})"
    write_notebook(Path("keys.ipynb"), code, parameters="a = 1\nb = ''")
    assert run("keys --grid a=5 --grid b==1+1,up/down -j 2 -o out") == 0
    assert lines("out/t.csv") == ["a,grid_b,b", "5,'=1+1,own", "5,up/down,own"]


def test_earlier_results_are_never_overwritten(capsys):
    assert run("bundled/study.ipynb") == run("study -p x 2") == 0
    assert lines("results/study/errors.csv")[1] == "007,-1"
    assert lines("results/study-2/errors.csv")[1] == "007,-2"
    assert run("study -p x 2 --resume") == 0
    assert run("study --output results/study") == 2
    assert "earlier results" in capsys.readouterr().err
    assert run("study --output bundled --resume") == 2
    assert lines("calls") == ["1", "2"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("study -p budget 3", "no parameter 'budget'. Did you mean 'budgets'?"),
        ("study --grid y=1,2", "no parameter 'y'"),
        ("study --grid x", "NAME=A,B,C"),
        ("study --grid x=", "needs values"),
        ("study --grid x=1,1", "all differ"),
        ("study --grid x=1,2 -p x 3", "more than once"),
        ("study -p output here", "--output"),
        ("study --jobs 0", "--jobs must be"),
        ("study --timeout 0", "--timeout must be"),
        ("stduy", "one of: study"),
        ("data.txt", "not a readable Python notebook"),
        ("--grid x=1,2", "needs a notebook"),
    ],
)
def test_a_wrong_command_is_refused_before_anything_is_written(line, message, capsys):
    assert run(line) == 2
    assert message in capsys.readouterr().err
    assert not Path("results").exists()


def test_a_point_past_the_time_limit_fails(capsys):
    Path("hang1").touch()
    assert run("study --timeout 2") == 1
    assert "time limit of 2 s" in capsys.readouterr().err


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_keeps_what_has_finished_and_leaves_no_kernel():
    Path("hang2").touch()
    # A test run in the background inherits an ignored SIGINT.
    code = "import signal, tidy_lab.cli as c; signal.signal(2, signal.default_int_handler); raise SystemExit(c.main())"
    process = subprocess.Popen([sys.executable, "-c", code, "run", "bundled/study.ipynb", "--grid", "x=1,2,3"])
    try:
        while process.poll() is None and not (Path("kernel").exists() and lines("kernel")):
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    finally:
        process.kill()
    assert lines("calls") == ["1", "2"]
    assert lines("results/study/errors.csv") == ["x,source,error", "1,007,-1", "1,'=1+1,9"]
    with pytest.raises(ProcessLookupError):
        os.kill(int(lines("kernel")[0]), 0)


def test_the_bare_command_runs_the_paper_at_full_size_and_prints_both_summaries(capsys):
    for name in PAPER:
        code = f"from tidy_lab.course import record\nrecord('summary', {{'of': ['-{name}'], 'size': [size]}})"
        write_notebook(bundle.NOTEBOOKS / f"{name}.ipynb", code, parameters="size = 'quick'")
    assert run("--jobs 2") == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines() if line.endswith("full")]
    assert rows == [["-09_what_replicates", "full"], ["-10_real_data", "full"]]
    assert sorted(path.stem for path in Path("results/paper").glob("*/*.ipynb")) == PAPER
