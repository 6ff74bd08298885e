"""The `tidy-lab` command: run notebooks in batch, and hand out the course."""

import argparse
import os
import re
import shlex
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from subprocess import list2cmdline
from tempfile import TemporaryDirectory

import pandas as pd
from joblib import cpu_count

from tidy_lab import bundle
from tidy_lab.batch.execution import TIME_LIMIT, NotebookFailed
from tidy_lab.batch.grid import Batch, run_points
from tidy_lab.batch.results import claim_folder
from tidy_lab.batch.storing import faults, refresh
from tidy_lab.checks import check_count, check_positive
from tidy_lab.course.handout import hand_out
from tidy_lab.experiments.sharing import SHARED_VARIABLE

# In the order in which they start. Lesson 9 takes over runs from 6 and 7, and lesson 8 from 6 and 9.
PAPER = ["06_malicious_sources", "07_dependent_sources", "09_what_replicates", "10_real_data", "08_sensitivity"]
SUMMARIES = {
    "09_what_replicates": (
        "The paper against ours\n"
        "DBS is the paper's method. OBS asks the most trusted, MBS follows the majority and RBS asks at random.\n"
        "A gain is a baseline's mean absolute error less that of DBS; n.s. is not significant."
    ),
    "10_real_data": "On real data: estimating PM10 at one German air station from the others",
}
FAILED = 1
REFUSED = 2
INTERRUPTED = 130
SHIELD = "\0"  # No argument can hold it.


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(_shield_values(sys.argv[1:] if argv is None else argv))
    try:
        return options.command(options)
    except (ValueError, OSError) as error:
        print(f"tidy-lab: {error}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED


def _shield_values(words: Sequence[str]) -> list[str]:
    """argparse would take the value in `-p missing -200,-999` for an option, so it gets a prefix for the time being."""
    shielded = list(words)
    for place, (flag, value) in enumerate(zip(words, words[2:]), start=2):
        if flag in ("-p", "--parameter") and not re.fullmatch(r"--\w.*|-[hjop]", value):
            shielded[place] = SHIELD + value
    return shielded


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tidy-lab", description="Run notebooks in batch, and hand out the course.")
    parser.add_argument("--version", action="version", version=f"tidy-lab {version('tidy-lab')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser("run", help="rerun the paper, or run one notebook over a grid of parameters")
    run.set_defaults(command=_run)
    add = run.add_argument
    add("notebook", nargs="?", help="a path, or a bundled name such as workbench (default: the paper's evaluation)")
    add("-p", "--parameter", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter")
    add("--grid", action="append", default=[], metavar="NAME=A,B,C", help="run once for each value or combination")
    add("-j", "--jobs", type=int, metavar="N", help="notebooks at a time (default: 1; the paper: one per core)")
    add("--timeout", type=float, default=TIME_LIMIT, metavar="SECONDS", help="per notebook (default: %(default)s)")
    add("-o", "--output", type=Path, metavar="DIR", help="where results go (default: a new folder in results/)")
    add("--resume", action="store_true", help="continue the latest batch, skipping what has finished")

    init = commands.add_parser("init", help="copy the course into a folder")
    init.set_defaults(command=_init)
    init.add_argument("folder", type=Path, metavar="DIR", help="files that are already there are never changed")
    init.add_argument("--student", action="store_true", help="leave out the solutions")
    init.add_argument("--from", dest="source", type=Path, metavar="FOLDER", help="copy your own edited course")

    renew = commands.add_parser("refresh", help="for authors: execute notebooks and store clean outputs in them")
    renew.set_defaults(command=_refresh)
    renew.add_argument("notebooks", nargs="+", type=Path, metavar="NOTEBOOK")
    renew.add_argument("--size", choices=["full", "quick"], default="full", help="for heavy lessons (default: full)")
    return parser


def _run(options: argparse.Namespace) -> int:
    if options.jobs is None:
        options.jobs = 1 if options.notebook else min(cpu_count(), len(PAPER))
    check_count("--jobs", options.jobs)
    check_positive("--timeout", options.timeout)
    name, batches = _batches(options)
    with claim_folder(name, options.output, resume=options.resume) as folder, TemporaryDirectory() as shared:
        environment = {} if options.notebook else _side_by_side(options.jobs, shared)
        return _run_in(folder, {folder / place: batch for place, batch in batches.items()}, environment, options)


def _side_by_side(jobs: int, shared: str) -> dict[str, str]:
    """The paper's lessons divide the cores, and share their runs for this one command, so that none goes stale."""
    workers = max(1, cpu_count() // jobs)
    return {SHARED_VARIABLE: shared, "LOKY_MAX_CPU_COUNT": str(workers), "OMP_NUM_THREADS": "1"}


def _run_in(folder: Path, batches: dict[Path, Batch], environment: dict[str, str], options: argparse.Namespace) -> int:
    for place, batch in batches.items():
        if not batch.check_resumable(place):
            print(f"{batch.path.name} has changed. The points that had finished keep their earlier results.")
    points = [point for place, batch in batches.items() for point in batch.points(place)]
    skipped = sum(point.finished for point in points)
    print(f"Writing to {folder}" + (f", skipping {skipped} finished" if skipped else ""), flush=True)
    try:
        failures = run_points(points, jobs=options.jobs, timeout=options.timeout, environment=environment)
    except KeyboardInterrupt:
        print("Interrupted. What had finished is kept; add --resume to go on.", file=sys.stderr)
        raise
    finally:
        for place, batch in batches.items():
            batch.combine(place)
    if options.notebook is None:
        _print_summaries(folder)
    print(f"{len(points) - len(failures)} of {len(points)} finished. Notebooks and tables are in {folder}", flush=True)
    for point, error in failures.items():
        print(f"Failed: {point.notebook}\n  {error}", file=sys.stderr)
    if failures:
        print("Add --resume to try only these again.", file=sys.stderr)
    return FAILED if failures else 0


def _batches(options: argparse.Namespace) -> tuple[str, dict[str, Batch]]:
    """A name for the results' folder, and the batch for each of its subfolders."""
    fixed = [(name, text.removeprefix(SHIELD)) for name, text in options.parameter]
    if options.notebook is None:
        if options.grid:
            raise ValueError("--grid needs a notebook, as in: tidy-lab run 08_sensitivity --grid NAME=A,B,C")
        fixed = list(({"size": "full"} | dict(fixed)).items())
        return "paper", {name: Batch(_find_notebook(name, bundled_only=True), fixed) for name in PAPER}
    if malformed := [text for text in options.grid if "=" not in text]:
        raise ValueError(f"--grid takes NAME=A,B,C, not {malformed[0]!r}.")
    path = _find_notebook(options.notebook)
    grid = [[part.strip() for part in text.split("=", 1)] for text in options.grid]
    return path.stem, {"": Batch(path, fixed, grid)}


def _find_notebook(name: str, *, bundled_only: bool = False) -> Path:
    own = [] if bundled_only else [Path(name), Path(f"{name}.ipynb")]
    bundled = {path.stem: path for path in sorted(bundle.NOTEBOOKS.glob("*.ipynb"))}
    if path := next(filter(Path.is_file, own), bundled.get(name.removesuffix(".ipynb"))):
        return path
    raise ValueError(f"There is no notebook {name!r}. Give a path, or one of: {', '.join(bundled)}.")


def _print_summaries(folder: Path) -> None:
    for name, title in SUMMARIES.items():
        if (path := folder / name / "summary.csv").exists():
            table = pd.read_csv(path).replace(r"^'(?=[-+=@])", "", regex=True)  # the guard is for spreadsheets only
            table = table.set_index(table.columns[0]).rename_axis(None)  # an index is printed flush left
            print(f"\n{title}\n\n{table.to_string(na_rep='')}")
    print()


def _init(options: argparse.Namespace) -> int:
    written, kept = hand_out(options.source or bundle.NOTEBOOKS, options.folder, student=options.student)
    print(f"Wrote {len(written)} notebooks, {'without' if options.student else 'with'} solutions, to {options.folder}")
    for path in kept:
        print(f"Left as it was: {path}")
    # Naming the interpreter works from any folder, whether or not its environment is active.
    words = [sys.executable, "-m", "jupyterlab", str(options.folder.absolute())]
    print(f"Open them with this command, and begin with {min(written + kept).name}:")
    print(" ", list2cmdline(words) if os.name == "nt" else shlex.join(words))
    return 0


def _refresh(options: argparse.Namespace) -> int:
    status = 0
    for path in options.notebooks:
        try:
            warnings = [f"warning, not stored: {text}" for text in refresh(path, size=options.size)]
            problems = faults(path)
        except NotebookFailed as error:
            warnings, problems = [], [f"left unchanged: {error}"]
        print(path, *warnings, *problems, sep="\n  ")
        status = FAILED if problems else status
    return status
