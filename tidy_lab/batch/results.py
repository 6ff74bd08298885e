"""Chooses a batch's folder and holds it, so that no other batch's results are overwritten or mixed in."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

RESULTS = Path("results")
MARKER = ".tidy-lab"
LOCK = ".tidy-lab.lock"


@contextmanager
def claim_folder(name: str, output: Path | None, *, resume: bool) -> Iterator[Path]:
    """`output`, or else results/NAME, results/NAME-2 and so on: the next free one or, to resume, the latest."""
    folder = output or _numbered(name, latest=resume)
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        if not (folder / MARKER).exists():
            raise ValueError(f"{folder} holds other files. Choose a new or empty folder with --output.")
        if not resume:
            raise ValueError(f"{folder} holds earlier results. Add --resume, or choose another folder with --output.")
    (folder / MARKER).touch(exist_ok=resume)
    try:
        held = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise ValueError(f"Another batch is running in {folder}. Wait for it, or choose another --output.") from None
    with held:
        yield folder


def _numbered(name: str, *, latest: bool) -> Path:
    taken = {1: RESULTS / name} if (RESULTS / name).exists() else {}
    for path in RESULTS.glob("*-*"):
        stem, _, number = path.name.rpartition("-")
        if stem == name and number.isdecimal():
            taken[int(number)] = path
    if taken and latest:
        return taken[max(taken)]
    return RESULTS / f"{name}-{max(taken) + 1}" if taken else RESULTS / name
