"""Saving, loading and opening, within one process."""

import copy
import json
import math
import pickle
import sqlite3
import zlib
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.monitor.driving import drive, every_saved_strategy, readings, six_sources, tick, ticks
from tests.support import awkward_tables
from tidy_lab.monitor import journal, snapshots
from tidy_lab.monitor.state import State


@pytest.fixture
def path(tmp_path):
    """A saved monitor of three rounds, of which the last has no truth yet."""
    monitor = six_sources(tl.OBS())
    ticks(monitor, [1, 2])
    tick(monitor, 3, reveal=False)
    monitor.save(tmp_path / "monitor.db")
    return tmp_path / "monitor.db"


def run_sql(path, statement, *parameters):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement, parameters).fetchall()


@pytest.fixture
def applied(monkeypatch):
    """The entries that any monitor carries out from now on."""
    entries, apply = [], State.apply
    monkeypatch.setattr(State, "apply", lambda self, entry, shelf: (entries.append(entry), apply(self, entry, shelf)))
    return entries


@every_saved_strategy
def test_opened_anew_for_every_call_it_goes_on_as_one_that_never_closed(make, tmp_path):
    reports, truth, sources = awkward_tables(3, rounds=34)
    history = tl.Panel(reports[reports["round"] <= 18], truth, sources)
    steady = tl.Monitor(sources, make(), budget=4, seed=5, history=history)
    steady.save(tmp_path / "monitor.db")
    reopened = drive(partial(tl.Monitor.open, tmp_path / "monitor.db"), reports, truth, range(19, 35))
    np.testing.assert_array_equal(reopened, drive(steady, reports, truth, range(19, 35)))


def test_a_poller_and_a_lab_both_keep_their_work_under_open(path):
    with tl.Monitor.open(path) as lab:
        lab.reveal(3, 21.0)
    with tl.Monitor.open(path) as poller:
        tick(poller, 4, reveal=False)
    assert tl.Monitor.load(path).rounds["truth"][2:].tolist() == pytest.approx([21, np.nan], nan_ok=True)


def test_saving_over_a_file_that_has_changed_is_refused(path):
    poller, lab = tl.Monitor.load(path), tl.Monitor.load(path)
    lab.reveal(3, 21.0)
    lab.save(path)
    tick(poller, 4)
    with pytest.raises(ValueError, match=r"has changed.*Monitor\.open"):
        poller.save(path)
    assert tl.Monitor.load(path).rounds["truth"][2] == 21
    poller.save(path.with_name("aside.db"))
    assert len(tl.Monitor.load(path.with_name("aside.db")).rounds) == 4


@pytest.mark.parametrize("change", [lambda m: m.reveal(2, 1.0), lambda m: m.reveal(2, None), lambda m: m.ask(4)])
def test_every_kind_of_change_is_noticed_but_a_mere_look_is_none(change, path):
    loaded = tl.Monitor.load(path)
    with tl.Monitor.open(path) as monitor:
        monitor.health()
    loaded.save(path)
    with tl.Monitor.open(path) as monitor:
        change(monitor)
    with pytest.raises(ValueError, match="has changed"):
        loaded.save(path)


def test_a_new_monitor_replaces_an_old_file_only_on_request(path):
    new = six_sources(tl.RBS())
    with pytest.raises(FileExistsError, match="overwrite=True"):
        new.save(path)
    assert len(tl.Monitor.load(path).rounds) == 3
    path.chmod(0o640)
    mode = path.stat().st_mode
    new.save(path, overwrite=True)
    tick(new, 1)
    new.save(path.with_name("backup.db"))
    new.save(path)
    assert len(tl.Monitor.load(path).rounds) == 1 and path.stat().st_mode == mode


def test_a_loaded_monitor_does_not_need_its_file(path):
    monitor = tl.Monitor.load(path)
    path.unlink()
    monitor.reveal(1, 5.0)
    monitor.save(path)
    assert tl.Monitor.load(path).rounds["truth"][0] == 5


def test_calls_that_returned_are_kept_when_the_block_fails(path):
    with pytest.raises(ZeroDivisionError), tl.Monitor.open(path) as monitor:
        tick(monitor, 4)
        monitor.save(path)
        assert len(tl.Monitor.load(path).rounds) == 4
        asked = monitor.ask(5)
        raise ZeroDivisionError
    with tl.Monitor.open(path) as monitor:
        assert monitor.tell(5, dict.fromkeys(asked, 2.0)).value == pytest.approx(2)


def test_after_the_block_a_monitor_can_be_read_but_not_changed(path):
    with tl.Monitor.open(path) as monitor:
        tick(monitor, 4)
    with pytest.raises(ValueError, match="is closed"):
        monitor.reveal(3, 1.0)
    assert len(monitor.rounds) == 4 and len(monitor.health()) == 6
    monitor.save(path.with_name("backup.db"))
    assert len(tl.Monitor.load(path.with_name("backup.db")).rounds) == 4


def test_a_block_does_not_wait_for_itself(path):
    loaded = tl.Monitor.load(path)
    with tl.Monitor.open(path):
        with pytest.raises(ValueError, match="open already"), tl.Monitor.open(path):
            pass
        with pytest.raises(ValueError, match="open already"):
            loaded.save(path)


def test_an_offset_keeps_its_minutes():
    monitor = tl.Monitor(["a"], tl.RBS(), budget=1)
    monitor.tell("2024-01-02 00:00-03:30", dict.fromkeys(monitor.ask("2024-01-02 00:00-03:30"), 1.0))
    assert str(monitor.rounds["round"][0]) == "2024-01-02 00:00:00-03:30"


def test_a_missing_file_or_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no monitor at.*\.save"), tl.Monitor.open(tmp_path / "none.db"):
        pass
    with pytest.raises(FileNotFoundError, match="create the folder"):
        six_sources(tl.RBS()).save(tmp_path / "nowhere" / "monitor.db")
    assert not (tmp_path / "none.db").exists()


def test_the_budget_changes_from_the_next_round_and_is_saved(path):
    with tl.Monitor.open(path) as monitor:
        monitor.ask(4)
        monitor.budget = 4
        assert len(monitor.ask(4)) == 3
        with pytest.raises(ValueError, match="budget must be"):
            monitor.budget = 0
    with tl.Monitor.open(path) as monitor:
        assert monitor.budget == len(monitor.ask(5)) == 4
        monitor.budget = math.inf
    loaded = tl.Monitor.load(path)
    assert loaded.budget == math.inf and len(loaded.ask(6)) == 6


def test_the_repeated_hour_of_autumn_is_one_round_whichever_zone_names_it(tmp_path):
    first, second = pd.date_range("2024-10-27 00:30", periods=2, freq="h", tz="UTC").tz_convert("Europe/Berlin")
    monitor = tl.Monitor(["a"], tl.RBS(), budget=1)
    for round, value in [(first, 1.0), (second, 2.0)]:
        monitor.tell(round, dict.fromkeys(monitor.ask(round), value))
    monitor.save(tmp_path / "monitor.json")
    monitor = tl.Monitor.load(tmp_path / "monitor.json")
    for name in (second, second.to_pydatetime(), second.tz_convert("Asia/Tokyo"), "2024-10-27T01:30Z"):
        monitor.reveal(name, 3.0)
        with pytest.raises(ValueError, match="told already"):
            monitor.tell(name, {"a": 9.0})
    assert monitor.rounds["round"].astype(str).tolist() == ["2024-10-27 02:30:00+02:00", "2024-10-27 02:30:00+01:00"]
    assert monitor.rounds["error"].tolist() == pytest.approx([np.nan, 1], nan_ok=True)


def test_an_old_monitor_replays_nothing_for_a_tick_and_little_for_a_correction(tmp_path, applied):
    monitor = six_sources(tl.RBS())
    ticks(monitor, range(600, 1000))
    monitor.save(tmp_path / "old.db")
    applied.clear()
    with tl.Monitor.open(tmp_path / "old.db") as monitor:
        tick(monitor, 1000, reveal=False)
        assert len(applied) == 2
        monitor.reveal(995, 3.0)
        assert len(applied) < 3 * 25
        monitor.reveal(900, None)
        assert len(applied) < 3 * 250
    assert run_sql(tmp_path / "old.db", "SELECT count(*) FROM snapshots")[0][0] < 15


@pytest.mark.parametrize("reveal", [True, False])
def test_the_state_does_not_grow_with_rounds_that_wait_for_a_truth_or_an_answer(reveal, tmp_path):
    monitor, sizes = six_sources(tl.RBS()), []
    for start in (1000, 1200):
        for round in range(start, start + 200, 2):
            tick(monitor, round, reveal)
            monitor.ask(round + 1)
        monitor.save(tmp_path / "old.db")
        sizes += run_sql(tmp_path / "old.db", "SELECT length(data) FROM snapshots ORDER BY entry DESC LIMIT 1")[0]
    assert sizes[1] < 1.05 * sizes[0]


@every_saved_strategy
def test_a_very_old_round_is_told_and_revealed_without_a_replay(make, tmp_path, applied):
    own_class = type("Own", (type(make()),), {})  # keeps all that waits in memory, and never uses the cache
    built_in, own = six_sources(make()), six_sources(own_class(**make().parameters()))
    for monitor in (built_in, own):
        asked = monitor.ask(0)
        ticks(monitor, range(1, 25), reveal=False)
    built_in.save(tmp_path / "old.db")
    applied.clear()
    built_in = tl.Monitor.load(tmp_path / "old.db")
    late = [monitor.tell(0, {source: readings(0)[1][source] for source in asked}) for monitor in (built_in, own)]
    for monitor in (built_in, own):
        for round in range(10):
            monitor.reveal(round, readings(round)[0])
    assert len(applied) == 2 * 11
    np.testing.assert_array_equal(*late)
    np.testing.assert_array_equal(ticks(built_in, range(25, 28)), ticks(own, range(25, 28)))


@pytest.mark.parametrize(
    "loss",
    [
        "other code",
        "UPDATE snapshots SET data = substr(data, 1, 99)",
        "UPDATE shelf SET data = x'00'",
        "DELETE FROM shelf",
    ],
)
def test_the_cache_can_be_lost(loss, tmp_path, monkeypatch, applied):
    steady = six_sources(tl.Adaptive())
    for round in range(30):
        tick(steady, round, reveal=round != 4)
    steady.save(tmp_path / "monitor.db")
    if loss == "other code":
        monkeypatch.setattr(journal, "CODE_VERSION", "another")
    else:
        run_sql(tmp_path / "monitor.db", loss)
    applied.clear()
    with tl.Monitor.open(tmp_path / "monitor.db") as monitor:
        monitor.reveal(4, 22.0)
        assert len(applied) > 90
        steady.reveal(4, 22.0)
        assert tick(monitor, 30) == tick(steady, 30)
    applied.clear()
    tl.Monitor.load(tmp_path / "monitor.db")
    assert not applied


@pytest.mark.parametrize("name", ["subprocess:Popen", "tidy_lab.monitor.files:FileLock", "tidy_lab.cli:main"])
def test_a_snapshot_can_name_no_foreign_class(name, path):
    planted = json.dumps(["object", name, {}]).encode()
    with pytest.raises(ValueError, match="own objects"):
        snapshots.decode(planted)
    expected = tick(tl.Monitor.load(path), 4)
    run_sql(path, "UPDATE snapshots SET data = ?", zlib.compress(planted))
    assert tick(tl.Monitor.load(path), 4) == expected


def test_snapshots_keep_shared_objects_shared_and_every_digit():
    array = np.asfortranarray(np.random.default_rng(0).random((3, 2)))
    value = {
        (1, "a"): [array, array, np.float32(0.1), 1 / 3, -math.inf, {2}, pd.Timestamp("2024-01-01", tz="Asia/Tokyo")]
    }
    first, second, *rest = snapshots.decode(snapshots.encode(value))[1, "a"]
    assert first is second and first.flags.f_contiguous and first.flags.writeable and (first == array).all()
    assert repr(rest) == repr(value[1, "a"][2:])


def test_an_interrupted_save_leaves_the_previous_file(path, monkeypatch):
    monitor, before = tl.Monitor.load(path), path.read_bytes()
    tick(monitor, 4)

    def interrupt(draft, target):
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        monitor.save(path)
    assert path.read_bytes() == before and not list(path.parent.glob(".*.tmp"))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(b"\x80\x04\x95"), "damaged"),
        (lambda path: run_sql(path, "UPDATE log SET round = 9 WHERE round = 2"), "damaged.*checksum"),
        (lambda path: run_sql(path, "PRAGMA application_id = 0"), "not a saved monitor"),
        (lambda path: run_sql(path, "PRAGMA user_version = 3"), "newer.*Upgrade"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(spoil, message, path):
    spoil(path)
    with pytest.raises(ValueError, match=f"monitor.db.*{message}"):
        tl.Monitor.load(path).rounds.head()


def test_loading_needs_a_users_class_and_does_not_select_again(tmp_path):
    class Mine(tl.RBS):
        def fuse(self, context, reports):
            context.notes["anything"] = lambda: 0
            return 4.0

    class Changed(tl.RBS):
        def select(self, context):
            raise AssertionError

        def fuse(self, context, reports):
            return -1.0

    monitor = six_sources(Mine())
    ticks(monitor, range(25), reveal=False)
    asked = monitor.ask(25)
    monitor.save(tmp_path / "mine.json")
    with pytest.raises(ValueError, match="strategy=Mine"):
        tl.Monitor.load(tmp_path / "mine.json")
    with tl.Monitor.open(tmp_path / "mine.json", strategy=Changed()) as opened:
        assert opened.ask(25) == asked and opened.rounds["estimate"].tolist() == [4] * 25


def test_a_combination_with_a_users_class_is_the_users_own(tmp_path):
    six_sources(tl.Combine(tl.DBS(), type("Mine", (tl.RBS,), {})())).save(tmp_path / "mine.db")
    with pytest.raises(ValueError, match="strategy=Combine"):
        tl.Monitor.load(tmp_path / "mine.db")


def test_another_strategy_learns_from_the_log_and_is_saved(path):
    with tl.Monitor.open(path, tl.Bandit(trust_threshold=2.0)):
        pass
    strategy = tl.Monitor.load(path).strategy
    assert repr(strategy) == "Bandit(trust_threshold=2.0)" and strategy.squared_regret.any()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda monitor: pickle.loads(pickle.dumps(monitor))])
def test_a_copy_is_a_monitor_of_its_own(duplicate, path):
    monitor = tl.Monitor.load(path)
    twin = duplicate(monitor)
    assert tick(twin, 4) == tick(monitor, 4)
    tick(twin, 5)
    assert len(monitor.rounds) == 4
