import hashlib
import os
import socket
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata

import tidy_lab as tl
from tidy_lab.bundle import DATA
from tidy_lab.panels import conversions
from tidy_lab.panels.datasets import DOWNLOADS

PREPARED = os.environ.get("TIDY_LAB_DATA")


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    """An empty cache, and every address turned to a loopback port of ours that refuses connections."""
    monkeypatch.setenv("TIDY_LAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("TIDY_LAB_DATA", raising=False)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name, download in DOWNLOADS.items():
            monkeypatch.setitem(
                DOWNLOADS, name, replace(download, address=f"http://127.0.0.1:{closed.getsockname()[1]}/")
            )
        yield


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Serves invented raw files in place of a data set's own, and returns their folder."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "invented"))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def publish(name):
        folder = tmp_path / "invented" / name / "raw"
        folder.mkdir(parents=True)
        {"pm25_chamber": invent_chamber, "pollsters_538": invent_polls}[name](folder)
        hashes = {file: hashlib.sha256((folder / file).read_bytes()).hexdigest() for file in DOWNLOADS[name].hashes}
        address = f"http://127.0.0.1:{server.server_port}/{name}/raw/"
        monkeypatch.setitem(DOWNLOADS, name, replace(DOWNLOADS[name], address=address, hashes=hashes))
        return folder

    yield publish
    server.shutdown()
    server.server_close()


def invent_chamber(folder):
    readings = [
        (9.0, 91.0, "AB-z", "left"),
        (1.0, 96.0, "AB-z", "left"),
        (2.0, 104.0, "AB-z", "left"),
        (4.0, 105.0, "AB-z", "left"),
        (5.0, 100.0, "AB-y", "right"),
        (7.0, 100.0, "SHT35", "left"),
    ]
    reference = [(0.5, 90.0, "", ""), (0.002, 100.0, "one", "Toast"), (0.003, 110.0, "one", "Match")]
    tables = {
        "sensors.rds": pd.DataFrame(readings, columns=["PM25", "date", "sensor", "site"]),
        "dusttrak.rds": pd.DataFrame(reference, columns=["pm2.5", "date", "exp", "source"]),
    }
    for file, table in tables.items():
        texts = dict.fromkeys(table.select_dtypes(exclude="number"), object)
        rdata.write_rds(folder / file, table.astype(texts).rename(index=lambda row: row + 1))


def invent_polls(folder):
    def poll(race, pollster, **changes):
        year = 2000 if race < 3 else 2002
        return {
            "question_id": 1,
            "race_id": race,
            "year": year,
            "race": "race",
            "type_simple": "Gov-G",
            "pollster": f"P{pollster}",
            "pollster_rating_id": pollster,
            "methodology": "Mail" if year == 2000 else "Online",
            "partisan": None,
            "polldate": f"10/9/{year}",
            "samplesize": 100 * (race + 1),
            "cand1_party": "DEM",
            "cand2_party": "REP",
            "margin_poll": race + pollster,
            "electiondate": f"11/5/{year}",
            "margin_actual": race,
        } | changes

    polls = [poll(race, pollster) for race in range(10) for pollster in range(6)]
    polls.append(poll(9, 0, polldate="10/10/2002", margin_poll=-40))
    polls.append(poll(0, 6))  # A pollster with too few races.
    polls.append(poll(10, 0))  # A race with too few pollsters.
    for race, changes in {11: {"type_simple": "Pres-P"}, 12: {"cand2_party": "IND"}}.items():
        polls += [poll(race, pollster, **changes) for pollster in range(6)]
    polls += [poll(13, pollster, margin_actual=pollster) for pollster in range(6)]
    pd.DataFrame(polls).to_csv(folder / "raw-polls.csv", index=False)
    ratings = pd.DataFrame({"Pollster Rating ID": range(7), "AAPOR/Roper": ["yes", *["no"] * 6]})
    ratings.to_csv(folder / "pollster-ratings.csv", index=False)


def assert_equals_files(panel, folder):
    for table in ("reports", "truth", "sources"):
        expected = pd.read_csv(folder / f"{table}.csv")
        expected = expected.astype({name: float for name in ("value", "truth") if name in expected})
        pd.testing.assert_frame_equal(getattr(panel, table), expected, check_exact=True)


def test_the_bundled_panel_is_its_files():
    panel = tl.load_dataset("pm10_germany")
    assert (len(panel.ids), len(panel.rounds)) == (68, 360)
    assert_equals_files(panel, DATA / "pm10_germany")


def test_the_published_table_has_54_comparisons_of_which_28_are_significant():
    published = pd.read_csv(DATA / "published.csv")
    assert len(published.drop_duplicates(["experiment", "budget", "band", "baseline"])) == len(published) == 54
    assert published["dbs_gain_percent"].count() == 28


def test_the_chamber_is_converted(serve):
    serve("pm25_chamber")
    panel = tl.load_dataset("pm25_chamber")
    assert panel.reports.to_numpy().tolist() == [[1, "AB-1", 5], [1, "AB-2", 1.5], [2, "AB-2", 4]]
    assert panel.truth.to_numpy().tolist() == [[1, 2, 2, "Toast"], [2, 3, 3, "Match"]]
    assert panel.sources.to_numpy().tolist() == [["AB-1", "AB", "right"], ["AB-2", "AB", "left"]]


def test_the_polls_are_converted(serve):
    serve("pollsters_538")
    panel = tl.load_dataset("pollsters_538")
    assert len(panel.reports) == 60
    assert panel.reports["value"].tolist()[-6:] == [-40, 10, 11, 12, 13, 14]
    assert panel.truth["truth"].tolist() == list(range(10))
    assert panel.truth["known_from"].tolist() == [4] * 3 + [11] * 7
    assert panel.sources.iloc[0].tolist() == ["P0", "Mail", "none", 200, 2000, "yes"]
    assert len(panel.sources) == 6


def test_the_barriers_are_converted(tmp_path):
    pd.DataFrame({"Name": ["B", "X"], "Datatype_Short": ["BH", "NC"]}).to_excel(tmp_path / "sets.xlsx", index=False)
    energies = {"Reaction": ["a", "b", "c"], "Dataset": ["B", "B", "X"], "Reference": [1, 2, 3], "M": [1.2346, 5, 6]}
    pd.DataFrame(energies).to_excel(tmp_path / "energies.xlsx", index=False)
    reports, truth, _ = conversions.convert_barriers(tmp_path / "energies.xlsx", tmp_path / "sets.xlsx")
    # The SHA-256 of "b" starts with 3e, and that of "a" with ca.
    assert reports.to_numpy().tolist() == [[1, "M", 5], [2, "M", 1.235]]
    assert truth.to_numpy().tolist() == [[1, 2, 2], [2, 1, 3]]


def test_the_competition_is_converted(monkeypatch):
    series = {"x": np.array([1.0, 50]), "xx": np.array([60.0, 7])}
    steps = pd.DataFrame({"V1": [55.0], "V2": [9.0]}, index=["a"])
    monkeypatch.setattr(rdata, "read_rda", lambda path: {"M3": {"a": series}, "M3Forecast": {"NAIVE": steps}})
    reports, truth, _ = conversions.convert_m3(Path("M3.rda"), Path("M3Forecast.rda"))
    assert (reports.to_numpy().tolist(), truth.to_numpy().tolist()) == ([[1, "NAIVE", 110]], [[1, 120, 2]])


def test_the_ensemble_is_converted(monkeypatch):
    days = ["2000-01-01 06:00:00", "2000-01-02 06:00:00", "2000-01-05 06:00:00"]
    table = pd.DataFrame({"rain": [1.0, 2, 3], "rainfc.1": [0.126, 5, 6]}, index=days)
    monkeypatch.setattr(rdata, "read_rda", lambda path: {"rain": table})
    reports, truth, _ = conversions.convert_ensemble(Path("rain.rda"))
    assert reports.iloc[0].tolist() == [1, "rain", "member01", 0.13]
    assert truth["known_from"].tolist() == [3, 3, 4]


def test_the_bluebirds_are_converted(tmp_path):
    (tmp_path / "labels").write_text("1: {1: true, 2: false}\n4: {1: false}")
    (tmp_path / "truth").write_text("{1: true, 2: false, 3: true}")
    reports, truth, _ = conversions.convert_bluebirds(tmp_path / "labels", tmp_path / "truth")
    # The SHA-256 of "4" starts with 4b, that of "1" with 6b, and that of "2" with d4.
    assert reports.to_numpy().tolist() == [[1, "w001", 0], [1, "w002", 1], [2, "w002", 0]]
    assert truth["truth"].tolist() == [1, 0]


def test_a_second_load_needs_no_raw_files(serve, tmp_path):
    serve("pollsters_538")
    first = tl.load_dataset("pollsters_538")
    for file in list(tmp_path.glob("*/**/raw/*")):
        file.unlink()
    pd.testing.assert_frame_equal(tl.load_dataset("pollsters_538").reports, first.reports)


def test_an_interrupted_conversion_leaves_no_partial_panel(serve, monkeypatch):
    def write_half(table, path, index):
        path.write_text("round,source,value\n1,P0,0\n")
        raise KeyboardInterrupt

    serve("pollsters_538")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pd.DataFrame, "to_csv", write_half)
        tl.load_dataset("pollsters_538")
    assert len(tl.load_dataset("pollsters_538").reports) == 60


@pytest.mark.parametrize("local", [False, True])
def test_a_changed_raw_file_is_refused(serve, monkeypatch, local):
    folder = serve("pollsters_538")
    (folder / "raw-polls.csv").write_text("Please log in")
    if local:
        monkeypatch.setenv("TIDY_LAB_DATA", str(folder.parents[1]))
    with pytest.raises(ValueError, match="raw-polls.csv.*hash"):
        tl.load_dataset("pollsters_538")


def test_local_raw_files_are_used_and_their_folder_is_left_alone(serve, monkeypatch, capsys):
    root = serve("pollsters_538").parents[1]
    monkeypatch.setenv("TIDY_LAB_DATA", str(root))
    before = set(root.rglob("*"))
    assert len(tl.load_dataset("pollsters_538").reports) == 60
    assert set(root.rglob("*")) == before
    assert "GET" not in capsys.readouterr().err


@pytest.mark.parametrize("name", DOWNLOADS)
def test_without_a_network_the_error_names_the_bundled_panel(name):
    with pytest.raises(ConnectionError, match="network.*pm10_germany"):
        tl.load_dataset(name)


def test_an_unknown_name_lists_the_real_ones():
    with pytest.raises(ValueError, match="pm10_germany.*pm25_chamber.*pollsters_538.*'pm10'"):
        tl.load_dataset("pm10")


@pytest.mark.skipif(not PREPARED, reason="TIDY_LAB_DATA does not name a folder with the raw and prepared real panels")
@pytest.mark.parametrize("name", DOWNLOADS)
def test_the_real_raw_files_convert_to_the_prepared_ones(name, monkeypatch):
    monkeypatch.setenv("TIDY_LAB_DATA", PREPARED)
    assert_equals_files(tl.load_dataset(name), Path(PREPARED, name))
