"""A notebook run at every point of a grid: a folder for each point, and their tables combined."""

import hashlib
import json
import math
import re
import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import nbformat
import pandas as pd
from tqdm import tqdm

from tidy_lab.batch.execution import execute
from tidy_lab.batch.inputs import named_files
from tidy_lab.batch.parameters import declared_parameters
from tidy_lab.checks import check_names, parse_value, split_values
from tidy_lab.course.recording import FOLDER_VARIABLE
from tidy_lab.text import write_csv

RECEIPT = "finished.json"  # written last, so a point that has one is whole
POINTS = "_points.csv"
MAX_POINTS = 100_000


class Batch:
    """A notebook with its fixed parameters and its grid, each given as (name, text as typed) and checked here."""

    def __init__(self, path: Path, fixed: Sequence[Sequence[str]], grid: Sequence[Sequence[str]] = ()) -> None:
        try:
            notebook = nbformat.read(path, as_version=4)
            defaults = declared_parameters(notebook)
        except (ValueError, AttributeError, SyntaxError, nbformat.ValidationError) as error:
            raise ValueError(f"{path} is not a readable Python notebook: {error}") from error
        names = [name for name, _ in [*fixed, *grid]]
        check_names(path.name, names, list(defaults), ValueError)
        if "output" in names:
            raise ValueError("The parameter 'output' is set to each run's own folder. Choose the place with --output.")
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"The parameter {repeated[0]!r} is given more than once.")
        self.path = path
        self.takes_output = "output" in defaults
        self.unset = {name: value for name, value in defaults.items() if name not in [*names, "output"]}
        self.code = _digest([cell.source for cell in notebook.cells if cell.cell_type == "code"])
        self.fixed = {name: parse_value(text, defaults[name], name) for name, text in fixed}
        self.grid = {name: [parse_value(v, defaults[name], name) for v in split_values(text)] for name, text in grid}
        for name, values in self.grid.items():
            if not values or len({_label({name: value}).casefold() for value in values}) < len(values):
                raise ValueError(f"--grid {name} needs values that all differ, as in --grid {name}=A,B,C.")
        if math.prod(map(len, self.grid.values())) > MAX_POINTS:
            raise ValueError(f"A grid may have at most {MAX_POINTS:,} points.")

    def points(self, folder: Path) -> list["Point"]:
        """Without a grid there is one point, and it takes the folder itself."""
        keys = [dict(zip(self.grid, values)) for values in product(*self.grid.values())]
        return [Point(self, key, folder / _label(key)) for key in keys]

    def inputs(self, keys: dict[str, Any]) -> dict[str, Any]:
        """What a point's results depend on, and what must not change before a batch is resumed."""
        files = named_files(self.fixed | keys)
        return {"notebook": self.path.name, "parameters": self.fixed, "grid": sorted(self.grid), "files": files}

    def check_resumable(self, folder: Path) -> bool:
        """Refuse to mix in results from other inputs. Returns whether the notebook's code is still the same."""
        receipts = _receipts(folder)
        for place, receipt in receipts.items():
            if change := self._change_since(receipt):
                raise ValueError(f"Cannot resume {place}: {change}. Leave out --resume to start a new batch.")
        return all(receipt["code"] == self.code for receipt in receipts.values())

    def _change_since(self, receipt: dict[str, Any]) -> str | None:
        now = self.inputs(receipt["keys"])
        for name in ("notebook", "parameters", "grid"):
            if json.dumps(now[name], sort_keys=True) != json.dumps(receipt[name], sort_keys=True):
                return f"it ran with {name} {receipt[name]}"
        changed = now["files"].items() ^ receipt["files"].items()
        changed |= receipt.get("default_files", {}).items() - named_files(self.unset).items()
        return f"an input file has changed ({min(changed)[0]})" if changed else None

    def combine(self, folder: Path) -> None:
        """One CSV per table, over every finished point in the folder, with the grid's keys as its first columns."""
        receipts = _receipts(folder)
        if not (self.grid and receipts):
            return
        order = {point.folder: rank for rank, point in enumerate(self.points(folder))}
        places = sorted(receipts, key=lambda place: order.get(place, -1))
        index = pd.DataFrame([receipts[place]["keys"] for place in places], dtype=object)
        write_csv(index.assign(_folder=[place.name for place in places]), folder / POINTS)
        # From here on cells stay the text that write_csv made safe, so `007` and `-1.5` pass through unchanged.
        keys = _read_text(folder / POINTS).set_axis(places)[list(self.grid)]
        for name in {name for receipt in receipts.values() for name in receipt["tables"]}:
            tables = {place: _read_text(place / name) for place in places if name in receipts[place]["tables"]}
            table = pd.concat(tables.values(), ignore_index=True)
            rows = keys.loc[[place for place, part in tables.items() for _ in range(len(part))]].reset_index(drop=True)
            table = table.drop(columns=[key for key in rows if key in table and table[key].equals(rows[key])])
            rows = rows.rename(columns={key: f"grid_{key}" for key in rows if key in table})
            pd.concat([rows, table], axis="columns").to_csv(folder / name, index=False, encoding="utf-8-sig")


@dataclass(eq=False)
class Point:
    batch: Batch
    keys: dict[str, Any]
    folder: Path

    @property
    def notebook(self) -> Path:
        return self.folder / self.batch.path.name

    @property
    def finished(self) -> bool:
        return (self.folder / RECEIPT).exists()

    def run(self, timeout: float, stop: Event, environment: Mapping[str, str]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        receipt = self.batch.inputs(self.keys) | {"keys": self.keys, "code": self.batch.code}
        defaults_before = named_files(self.batch.unset)
        output = {"output": str(self.folder)} if self.batch.takes_output else {}
        with TemporaryDirectory() as tables:
            try:
                execute(
                    self.batch.path,
                    self.notebook,
                    self.batch.fixed | self.keys | output,
                    cwd=Path.cwd(),
                    timeout=timeout,
                    environment={**environment, FOLDER_VARIABLE: tables},
                    stop=stop,
                )
            finally:
                receipt["tables"] = sorted(table.name for table in Path(tables).iterdir())
                for name in receipt["tables"]:
                    shutil.move(Path(tables) / name, self.folder / name)
        # A default may as well name a file that the notebook writes, which is no input.
        receipt["default_files"] = dict(defaults_before.items() & named_files(self.batch.unset).items())
        draft = self.folder / f"{RECEIPT}.part"
        draft.write_text(json.dumps(receipt, indent=1))
        draft.replace(self.folder / RECEIPT)


def run_points(
    points: Sequence[Point], *, jobs: int, timeout: float, environment: Mapping[str, str]
) -> dict[Point, BaseException]:
    """Run the points that have not finished, and return the failures. Ctrl-C stops the kernels before it is raised."""
    stop = Event()
    with ThreadPoolExecutor(jobs) as pool:
        try:
            futures = {
                pool.submit(point.run, timeout, stop, environment): point for point in points if not point.finished
            }
            done = len(points) - len(futures)
            for _ in tqdm(as_completed(futures), total=len(points), initial=done, unit="notebook"):
                pass
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    return {point: error for future, point in futures.items() if (error := future.exception())}


def _label(keys: dict[str, Any]) -> str:
    """A folder's name, such as `budget=5,psi=0.4`. Where characters must go, a digest keeps it unique."""
    parts = []
    for name, value in sorted(keys.items()):
        safe = re.sub(r"[^\w.+-]+", "_", str(value))[-40:].strip(" .")
        parts.append(f"{name}={safe}" if safe == str(value) else f"{name}={safe.strip('_')}-{_digest(value)}")
    return ",".join(parts)


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:8]


def _receipts(folder: Path) -> dict[Path, dict[str, Any]]:
    paths = sorted([*folder.glob(RECEIPT), *folder.glob(f"*/{RECEIPT}")])
    return {path.parent: json.loads(path.read_text()) for path in paths}


def _read_text(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False, skip_blank_lines=False)
