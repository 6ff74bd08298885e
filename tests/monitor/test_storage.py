import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.support import awkward_tables, drive, every_strategy

FORMAT_1 = Path(__file__).parent / "fixtures" / "format_1.json"


@every_strategy
def test_saved_and_loaded_at_every_round_it_goes_on_identically(make, tmp_path):
    reports, truth, sources = awkward_tables(3, rounds=34)
    panel, history = tl.Panel(reports, truth, sources), tl.Panel(reports[reports["round"] <= 4], truth, sources)
    steady, reloaded = (tl.Monitor(sources, make(), budget=4, seed=5, history=history) for _ in range(2))
    for round in range(5, 35):
        reloaded.save(tmp_path / "monitor.json")
        reloaded = tl.Monitor.load(tmp_path / "monitor.json")
        np.testing.assert_array_equal(drive(reloaded, panel, [round]), drive(steady, panel, [round]))


def test_format_1_opens_whole():
    """The file holds every kind of entry. Its estimates are means, and then means weighted by 2/3 and 1/3."""
    monitor = tl.Monitor.load(FORMAT_1)
    assert repr(monitor.strategy) == "OBS(trust_threshold=0.5)"
    assert monitor.rounds["round"].tolist() == list(pd.date_range("2024-03-01", periods=2))
    assert monitor.rounds["estimate"].tolist() == pytest.approx([11.5, 21])
    assert monitor.rounds["truth"].tolist() == [10, 20]
    assert monitor.ask("2024-03-03", query="smoke") == ["007", "new"]
    assert monitor.tell("2024-03-03", {"007": 10, "new": 20}).value == pytest.approx((7.5 + 10) / 1.25)


def test_an_interrupted_save_leaves_the_previous_file(tmp_path, monkeypatch):
    monitor, path = tl.Monitor.load(FORMAT_1), tmp_path / "monitor.json"
    monitor.save(path)
    before = path.read_bytes()
    monitor.tell("2024-03-03", {"new": 1})

    def interrupt(descriptor):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        monitor.save(path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: b"", "damaged"),
        (lambda text: b"\x80\x04\x95", "damaged"),
        (lambda text: text.replace(b"11.5", b"11.6"), "damaged.*checksum"),
        (lambda text: b"[1, 2]", "not a saved monitor"),
        (lambda text: json.dumps(json.loads(text) | {"version": 2}).encode(), "newer.*Upgrade"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(spoil, message, tmp_path):
    (tmp_path / "spoilt.json").write_bytes(spoil(FORMAT_1.read_bytes()))
    with pytest.raises(ValueError, match=f"spoilt.json.*{message}"):
        tl.Monitor.load(tmp_path / "spoilt.json")


def test_loading_needs_a_users_class_and_does_not_select_again(tmp_path):
    class Mine(tl.RBS):
        pass

    class Changed(tl.RBS):
        def select(self, context):
            raise AssertionError

        def fuse(self, context, reports):
            return -1.0

    monitor = tl.Monitor(list("abcdef"), Mine(), budget=2)
    monitor.tell(1, dict.fromkeys(monitor.ask(1), 4.0))
    asked = monitor.ask(2)
    monitor.save(tmp_path / "mine.json")
    with pytest.raises(ValueError, match="strategy=Mine"):
        tl.Monitor.load(tmp_path / "mine.json")
    loaded = tl.Monitor.load(tmp_path / "mine.json", strategy=Changed())
    assert loaded.ask(2) == asked and loaded.rounds["estimate"].tolist() == [4]
