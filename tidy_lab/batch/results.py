"""Chooses a batch's folder, so that nothing written earlier is overwritten."""

from pathlib import Path

RESULTS = Path("results")
MARKER = ".tidy-lab"


def claim_folder(name: str, output: Path | None, *, resume: bool) -> Path:
    """`output`, or else results/NAME, results/NAME-2 and so on: the next free one or, to resume, the latest."""
    folder = output or _numbered(name, latest=resume)
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        if not (folder / MARKER).exists():
            raise ValueError(f"{folder} holds other files. Choose a new or empty folder with --output.")
        if not resume:
            raise ValueError(f"{folder} holds earlier results. Add --resume, or choose another folder with --output.")
    (folder / MARKER).touch(exist_ok=resume)
    return folder


def _numbered(name: str, *, latest: bool) -> Path:
    taken = {1: RESULTS / name} if (RESULTS / name).exists() else {}
    for path in RESULTS.glob("*-*"):
        stem, _, number = path.name.rpartition("-")
        if stem == name and number.isdecimal():
            taken[int(number)] = path
    if not taken:
        return RESULTS / name
    return taken[max(taken)] if latest else RESULTS / f"{name}-{max(taken) + 1}"
