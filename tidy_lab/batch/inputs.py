"""The files that a notebook's parameters name, so that a batch is not resumed after one has changed."""

import glob
import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Any


def named_files(value: Any) -> dict[str, str]:
    """A digest of each file that the value names: by its path, its folder or a pattern, or inside a list or dict."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return {name: digest for item in value for name, digest in named_files(item).items()}
    if not (isinstance(value, str) and value):
        return {}
    # Any text may come here, and `Path` raises on one that is too long to be a name.
    text = os.path.expanduser(value)  # noqa: PTH111
    patterns = [glob.escape(text), f"{glob.escape(text)}/*"]
    if any(map(str.isalnum, text)):  # A bare ** is more likely an operator than every file below this folder.
        patterns.append(text)
    names = {name for pattern in patterns for name in glob.glob(pattern, recursive=True)}  # noqa: PTH207
    return {name: _digest(Path(name).absolute(), _stamp(Path(name))) for name in names if _is_data(Path(name))}


def _is_data(path: Path) -> bool:
    """A notebook in a folder of data is no input: mending it is the usual reason to resume."""
    return path.is_file() and path.suffix != ".ipynb" and os.access(path, os.R_OK)


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@cache
def _digest(path: Path, stamp: tuple[int, ...]) -> str:
    """Read once for all the points of a grid, and again when the stamp changes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
