"""Reads a saved monitor of format 1, which was one JSON document."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from tidy_lab.loop.intervals import Guess
from tidy_lab.monitor.labels import Entry, Question, label_of, zone_of
from tidy_lab.monitor.store import Store, check_version, damaged


def read_format_1(path: Path) -> Store:
    content, checksum = _read_json(path)
    store = Store()
    with store.connection:
        for entry in content["log"]:
            _convert(entry, store)
        store.set(
            strategy=_recipe(content["strategy"], content["parameters"]),
            budget=content["budget"],
            seed=content["seed"],
            features=content["features"],
            revision=checksum,
        )
    return store


def _read_json(path: Path) -> tuple[dict[str, Any], str]:
    try:
        saved = json.loads(path.read_bytes())
    except ValueError as error:
        raise damaged(path, "it is neither a database nor complete JSON") from error
    if not isinstance(saved, dict) or saved.get("format") != "tidy_lab monitor":
        raise ValueError(f"{path} is not a saved monitor. Give a file written by Monitor.save.")
    check_version(path, saved["version"])
    body = json.dumps(saved.get("monitor"), separators=(",", ":"))
    if hashlib.sha256(body.encode()).hexdigest() != saved.get("sha256"):
        raise damaged(path, "its content does not match its checksum")
    return saved["monitor"], saved["sha256"]


def _recipe(name: str, parameters: dict[str, Any] | None) -> dict[str, Any]:
    if name == "Adaptive" and parameters:
        from tidy_lab.strategies.adaptive.strategy import PARTS

        parameters["without"] = [part for part in parameters["without"] if part in PARTS]
    return {"name": name, "parameters": parameters}


def _convert(old: Entry, store: Store) -> None:
    if "round" not in old:
        store.write(old)
        return
    question = Question.of(old["round"], None)
    entry = old | question.entry(old["call"])
    calls = store.about(question)
    if earlier := calls.get(old["call"]):
        # A truth was corrected. Or the repeated hour of autumn was asked and told again, and then the first stands.
        if old["call"] == "reveal":
            store.write(earlier | {"truth": old["truth"]})
        return
    if old["call"] == "ask":
        entry["zone"] = zone_of(old["round"])
    if old["call"] == "tell":
        entry["reports"] = dict.fromkeys(calls["ask"]["asked"]) | old["reports"]
        entry["faults"] = {}
        half_width = entry.pop("half_width")
        known = half_width is not None and old["estimate"] is not None
        entry["low"] = old["estimate"] - half_width if known else None
        entry["high"] = old["estimate"] + half_width if known else None
    if "judged" in old:
        values = np.array(list(old["reports"].values()), dtype=float)
        entry["rehearsed"] = Guess.of(entry.pop("judged"), values)
    if old.get("known_from") is not None:
        entry["known_from"] = label_of(old["known_from"])
    store.write(entry)
