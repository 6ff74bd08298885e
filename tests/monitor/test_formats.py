"""Files as each release wrote them. Never write these fixtures anew."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl

FIXTURES = Path(__file__).parent / "fixtures"
FORMAT_1 = FIXTURES / "format_1.json"


@pytest.mark.parametrize("name", ["DBS", "OBS", "MBS", "RBS", "Bandit", "Adaptive", "Adaptive_without"])
def test_format_1_of_each_strategy_opens_whole_and_goes_on(name, tmp_path):
    """Each has a history, a correction, a silence, the repeated hour of autumn and an open round."""
    path = shutil.copy(FIXTURES / "format_1" / f"{name}.json", tmp_path)
    saved = json.loads(Path(path).read_text())["monitor"]
    tells = [entry for entry in saved["log"] if entry["call"] == "tell"]
    truths = {entry["round"]: entry["truth"] for entry in saved["log"] if entry["call"] == "reveal"}
    open_ask = saved["log"][-1]
    with tl.Monitor.open(path) as monitor:
        assert type(monitor.strategy).__name__ == saved["strategy"] and monitor.budget == 3
        assert monitor.ask(open_ask["round"]) == open_ask["asked"]
        assert monitor.tell(open_ask["round"], dict.fromkeys(open_ask["asked"], 20.0)).value == pytest.approx(20, abs=3)
        monitor.reveal("2024-10-27 01:30+02:00", 16.5)
        truths["2024-10-27 01:30:00+02:00"] = 16.5
    monitor = tl.Monitor.load(path)
    rounds = monitor.rounds[:-1]
    assert rounds["round"].tolist() == [pd.Timestamp(tell["round"]) for tell in tells]
    assert rounds["estimate"].tolist() == [tell["estimate"] for tell in tells]
    assert rounds["truth"].tolist() == [truths[tell["round"]] for tell in tells]
    half_widths = np.array([tell["half_width"] for tell in tells], dtype=float)
    np.testing.assert_allclose(rounds["high"] - rounds["low"], 2 * half_widths)
    values = [value for tell in tells for _, value in sorted(tell["reports"].items())]
    assert monitor.queries["value"].dropna().tolist()[: len(values)] == values
    assert monitor.ask("2024-10-28 00:00+01:00")


@pytest.mark.parametrize("name", ["format_1.json", "format_2.db"])
def test_a_file_with_every_kind_of_entry_opens_whole(name):
    """Its estimates are means, and then means weighted by 2/3 and 1/3."""
    before = (FIXTURES / name).read_bytes()
    monitor = tl.Monitor.load(FIXTURES / name)
    assert repr(monitor.strategy) == "OBS(trust_threshold=0.5)"
    assert monitor.rounds["round"].tolist() == list(pd.date_range("2024-03-01", periods=2))
    assert monitor.rounds["estimate"].tolist() == pytest.approx([11.5, 21])
    assert monitor.rounds["truth"].tolist() == [10, 20]
    assert monitor.ask("2024-03-03", query="smoke") == ["007", "new"]
    assert monitor.tell("2024-03-03", {"007": 10, "new": 20}).value == pytest.approx((7.5 + 10) / 1.25)
    assert (FIXTURES / name).read_bytes() == before


def test_of_an_hour_that_format_1_let_be_told_twice_the_first_estimate_stands():
    rounds = tl.Monitor.load(FIXTURES / "format_1_told_twice.json").rounds
    assert rounds[["estimate", "truth"]].values.tolist() == [[1, 3]]


def test_a_file_of_format_1_stays_until_the_new_one_is_whole(tmp_path, monkeypatch):
    path = Path(shutil.copy(FORMAT_1, tmp_path))

    def fail(draft, target):
        raise OSError("disk full")

    monkeypatch.setattr(Path, "replace", fail)
    with pytest.raises(OSError, match="disk full"), tl.Monitor.open(path):
        pass
    assert path.read_bytes() == FORMAT_1.read_bytes()


def test_load_and_save_also_migrate_and_notice_a_change(tmp_path):
    path = shutil.copy(FORMAT_1, tmp_path)
    first, second = tl.Monitor.load(path), tl.Monitor.load(path)
    first.tell("2024-03-03", {"new": 1})
    first.save(path)
    with pytest.raises(ValueError, match="has changed"):
        second.save(path)
    assert len(tl.Monitor.load(path).rounds) == 3


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace(b"11.5", b"11.6"), "damaged.*checksum"),
        (lambda text: b"[1, 2]", "not a saved monitor"),
        (lambda text: json.dumps(json.loads(text) | {"version": 3}).encode(), "newer.*Upgrade"),
    ],
)
def test_a_damaged_file_of_format_1_is_refused(spoil, message, tmp_path):
    (tmp_path / "spoilt.json").write_bytes(spoil(FORMAT_1.read_bytes()))
    with pytest.raises(ValueError, match=f"spoilt.json.*{message}"):
        tl.Monitor.load(tmp_path / "spoilt.json")
