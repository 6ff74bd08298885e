"""A saved monitor: its log as JSON, with a format version and a checksum. docs/monitor.md has the format."""

import hashlib
import json
import os
import uuid
from pathlib import Path
from typing import Any

from tidy_lab.monitor.labels import plain

FORMAT, VERSION = "tidy_lab monitor", 1


def write_monitor(path: str | Path, content: dict[str, Any]) -> None:
    """Write beside the target and then swap, so that an interruption leaves the previous file whole."""
    path = Path(path).resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot save the monitor as {path}: create the folder {path.parent} first.")
    body = _encode(content)
    header = f'{{"format": "{FORMAT}", "version": {VERSION}, "sha256": "{_checksum(body)}", "monitor":\n'
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("x", encoding="utf-8") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            file.write(f"{header}{body}}}\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_monitor(path: str | Path) -> dict[str, Any]:
    try:
        saved = json.loads(Path(path).read_bytes())
    except ValueError as error:
        raise damaged(path, "it is not complete JSON") from error
    if not isinstance(saved, dict) or saved.get("format") != FORMAT or not isinstance(saved.get("version"), int):
        raise ValueError(f"{path} is not a saved monitor. Give a file written by Monitor.save.")
    if saved["version"] > VERSION:
        raise ValueError(
            f"{path} has format version {saved['version']}, which is newer than this tidy_lab reads ({VERSION}). "
            "Upgrade tidy_lab."
        )
    if _checksum(_encode(saved.get("monitor"))) != saved.get("sha256"):
        raise damaged(path, "its content does not match its checksum")
    return saved["monitor"]


def damaged(path: str | Path, cause: str) -> ValueError:
    return ValueError(f"{path} is damaged or is not a saved monitor: {cause}. Restore it from a backup.")


def _encode(content: Any) -> str:
    return json.dumps(content, separators=(",", ":"), default=plain)


def _checksum(body: str) -> str:
    return hashlib.sha256(body.encode()).hexdigest()
