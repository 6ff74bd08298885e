"""A monitor's file on disk: locking it, reading either format, and replacing it safely."""

import glob
import shutil
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock

from tidy_lab.monitor.format_1 import read_format_1
from tidy_lab.monitor.store import PATIENCE, NotADatabaseError, Store, connect


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other writers out, and clear up after one that was killed. The system frees a dead process's lock."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot keep a monitor in {path}: create the folder {path.parent} first.")
    lock = FileLock(path.with_name(f".{path.name}.lock"), is_singleton=True)
    if lock.is_locked:  # by this very thread, which would wait for itself
        raise ValueError(f"{path} is open already. Use the monitor of that `with` block, or leave the block first.")
    with lock.acquire(PATIENCE, poll_interval=0.01):
        for draft in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 32}.tmp"):
            draft.unlink()
        yield


def read(path: Path) -> Store:
    """The file itself or, for format 1, its content in a private database."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no monitor at {path}. Make one first, with Monitor(...).save(path).")
    try:
        return Store(path)
    except NotADatabaseError:
        return read_format_1(path)


def check_replaceable(path: Path, known_revision: str | None) -> None:
    """Refuse to replace anything but what this monitor last read or wrote there."""
    if not path.exists() or not path.stat().st_size:
        return
    if known_revision is None:
        raise FileExistsError(
            f"{path} exists already. Go on with it by Monitor.open(path), or replace it by save(path, overwrite=True)."
        )
    if read(path).setting("revision") != known_revision:
        raise ValueError(
            f"{path} has changed since this monitor read or wrote it, and saving would lose those changes. "
            "Make your calls under `with Monitor.open(path)`, or replace it by save(path, overwrite=True)."
        )


def write(store: Store, path: Path) -> None:
    """Write beside the target and then swap, so that an interruption leaves the previous file whole."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        with closing(connect(draft)) as target:
            if path.exists():
                shutil.copymode(path, draft)
            target.execute("PRAGMA journal_mode = OFF")
            store.connection.backup(target)
        # SQLite would apply what a killed writer left of the old file to the new one.
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
