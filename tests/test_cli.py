import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest

from tests.course.tiny import printed, write_notebook
from tidy_lab import bundle
from tidy_lab.batch.results import claim_folder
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
    return Path(path).read_text(encoding="utf-8-sig").splitlines()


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
        ("study -p x -1,2", "x is a number"),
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
def test_a_running_batch_is_not_joined_and_ctrl_c_keeps_what_has_finished_and_leaves_no_kernel(capsys):
    Path("hang2").touch()
    # A test run in the background inherits an ignored SIGINT.
    code = "import signal, tidy_lab.cli as c; signal.signal(2, signal.default_int_handler); raise SystemExit(c.main())"
    process = subprocess.Popen([sys.executable, "-c", code, "run", "bundled/study.ipynb", "--grid", "x=1,2,3"])
    try:
        while process.poll() is None and not (Path("kernel").exists() and lines("kernel")):
            time.sleep(0.1)
        assert run("study -p budgets 4 --resume --output results/study") == 2
        assert "Another batch is running" in capsys.readouterr().err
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
    assert run("") == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines() if line.endswith("full")]
    assert rows == [["-09_what_replicates", "full"], ["-10_real_data", "full"]]
    assert sorted(path.stem for path in Path("results/paper").glob("*/*.ipynb")) == sorted(PAPER)


def test_a_batch_that_has_finished_no_point_yet_is_not_joined(capsys):
    with claim_folder("study", Path("out"), resume=False):
        assert run("study -p x 2 --resume --output out") == 2
    assert "Another batch is running" in capsys.readouterr().err
    assert run("study -p x 2 --resume --output out") == 0


def test_resuming_is_refused_after_a_change_to_a_file_named_in_any_way(capsys):
    inputs = ["a.csv", "b.csv", "logs/c.csv", "day1.txt", "default.csv"]
    Path("logs").mkdir()
    for name in inputs:
        Path(name).write_text("old")
    parameters = "files = []\nnamed = {}\nfolder = ''\npattern = ''\nunset = 'default.csv'\nlog = 'run.log'"
    write_notebook(Path("files.ipynb"), "print('ran', file=open(log, 'a'))", parameters=parameters)
    Path("run.log").touch()
    command = "files -p files [a.csv] -p named {'truth':'b.csv'} -p folder logs -p pattern day*.txt --resume"
    assert run(command) == 0
    for name in inputs:
        Path(name).write_text("changed")
        assert run(command) == 2
        assert f"an input file has changed ({name})" in capsys.readouterr().err
        Path(name).write_text("old")
    Path("logs/mended.ipynb").touch()
    assert run(command) == 0
    Path("day2.txt").touch()
    assert run(command) == 2


def test_values_that_look_like_options_arrive():
    parameters = "missing = None\nv = 1\nw = 1\nz = 1\nshift = ''"
    write_notebook(Path("values.ipynb"), "print([missing, v, w, z, shift])", parameters=parameters)
    assert run("values -p missing -200,-999 -p v -1e-3 -p w inf --parameter z -inf -p shift -1h -o out") == 0
    assert printed(nbformat.read("out/values.ipynb", as_version=4)) == "[[-200, -999], -0.001, inf, -inf, '-1h']\n"


def test_a_forgotten_value_does_not_swallow_an_option(capsys):
    with pytest.raises(SystemExit):
        run("study -p x --resume")
    assert "expected 2 arguments" in capsys.readouterr().err


def test_init_advises_a_command_that_works_with_nothing_on_the_path(capsys):
    write_notebook(Path("mine/00_first.ipynb"), "1")
    assert main(["init", "my course", "--from", "mine"]) == 0
    advice = shlex.split(capsys.readouterr().out.splitlines()[-1])
    assert Path(advice[-1], "00_first.ipynb").exists()
    assert subprocess.run([*advice, "--version"], env=os.environ | {"PATH": ""}, capture_output=True).returncode == 0
