"""Files as loggers and portals export them. All are invented; each stands for a kind."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl

EXPORTS = Path(__file__).parent / "exports"


def read(*names, **options):
    return tl.read_panel(*(EXPORTS / name for name in names), **options)


def by_source(panel):
    return panel.reports.groupby("source")["value"].agg(list).to_dict()


def times(panel):
    return panel.rounds.strftime("%Y-%m-%d %H:%M").tolist()


def errors(panel):
    wide = panel.reports.pivot(index="round", columns="source", values="value")
    return wide.sub(panel.truth.set_index("round")["truth"], axis=0)


@pytest.mark.parametrize(
    ("names", "remedy"),
    [
        (["01_own_clocks.csv"], 'clocks.*every="1h"'),
        (["01_own_clocks.csv", "01_own_clocks_reference.csv"], 'every="1h"'),
        (["02_day_truth_reports.csv", "02_day_truth_reference.csv"], 'coarser.*every="1D"'),
        (["03_other_quantities.csv"], "use="),
        (["06_code_minus_200.csv"], r"row 17.*missing=\[-200\]"),
        (["08_one_file_each"], "columns={'value'|use="),
        (["09_units_rows.dat"], "use="),
        (["10_several_quantities_long.csv"], "where={'quantity': 'dust'}.*columns={'item': \\['quantity'\\]}"),
        (["11_word_for_missing.csv"], "row 4.*'unavailable'.*missing="),
        (["12_clock_goes_back.csv"], "row 4.*timezone="),
        (["12_local_reports.csv", "12_utc_reference.csv"], "timezone="),
    ],
)
def test_by_default_the_remedy_is_named(names, remedy):
    with pytest.raises(ValueError, match=remedy):
        read(*names)


def test_own_clocks():
    panel = read("01_own_clocks.csv", "01_own_clocks_reference.csv", every="1h")
    assert by_source(panel) == {"elm": [10, 20, 30], "oak": [12, 22, 32], "ash": [14, 24, 34]}
    assert times(panel) == ["2031-05-06 08:00", "2031-05-06 09:00", "2031-05-06 10:00"]
    assert panel.truths.tolist() == [12, 22, 32]


def test_a_truth_for_each_day():
    panel = read("02_day_truth_reports.csv", "02_day_truth_reference.csv", every="1D")
    assert by_source(panel) == {"elm": [9, 14, 19], "oak": [11, 16, 21]}
    assert panel.truths.tolist() == [10, 15, 20]


def test_other_quantities():
    panel = read("03_other_quantities.csv", use=["dust_a (ug/m3)", "dust_b (ug/m3)"])
    assert panel.reports.groupby("round")["value"].mean().tolist()[:3] == [8, 15, 9]


def test_a_reference_is_no_source():
    panel = read("04_reference_as_source.csv")
    assert (list(panel.ids), panel.truths[:3].tolist()) == (["elm", "oak"], [8, 15, 9])


def test_a_truth_stamped_at_the_end_of_the_hour():
    names = ["05_hour_late_reports.csv", "05_hour_late_reference.csv"]
    assert errors(read(*names)).abs().mean().idxmin() == "sluggish"
    assert errors(read(*names, truth_shift="-1h"))["quick"].abs().mean() == pytest.approx(0.15, abs=0.01)


def test_a_code_for_no_reading():
    later = errors(read("06_code_minus_200.csv", missing=-200))[12:]
    assert later.mean(axis=1).abs().mean() == pytest.approx(0.958, abs=0.001)
    assert read("06_code_minus_200.csv", missing=[]).values.min() == -200


def test_date_and_time():
    panel = read("07_date_and_time.csv")
    assert times(panel) == ["2031-05-06 22:00", "2031-05-06 23:00", "2031-05-07 00:00", "2031-05-07 01:00"]
    assert by_source(panel)["elm"] == [4, 5, 6, 7]


def test_quarters():
    columns = {"round": ["Year", "Quarter"], "source": "Panelist", "value": "Guess"}
    for panel in (read("07_quarter_labels.csv"), read("07_year_and_quarter.csv", columns=columns)):
        assert times(panel) == ["2031-07-01 00:00", "2031-10-01 00:00", "2032-01-01 00:00"]
        assert by_source(panel)["p1"] == [2.0, 1.8, 1.5]


FOLDER = EXPORTS / "08_one_file_each"


@pytest.mark.parametrize("given", [FOLDER, f"{FOLDER}/*.csv", [FOLDER / "oak.csv", FOLDER / "elm.csv"]])
@pytest.mark.parametrize("options", [{"columns": {"value": "dust"}}, {"use": ["dust"]}])
def test_a_file_for_each_source(given, options):
    assert by_source(tl.read_panel(given, **options)) == {"elm": [10, 20, 30], "oak": [12, 22, 32]}


def test_rows_of_units():
    panel = read("09_units_rows.dat", use=["probe_1", "probe_2"])
    wide = panel.reports.pivot(index="round", columns="source", values="value")
    np.testing.assert_array_equal(wide, [[11.5, 11.9], [12.5, np.nan], [13.5, 13.9]])


def test_several_quantities():
    name = "10_several_quantities_long.csv"
    assert by_source(read(name, where={"quantity": "dust"})) == {"elm": [10, 11], "oak": [11, 12]}
    reports = read(name, columns={"item": "quantity"}).reports
    assert reports.groupby("item")["value"].agg(list).to_dict() == {"dust": [10, 11, 11, 12], "ozone": [46, 47, 47, 48]}


def test_a_word_for_no_reading():
    assert by_source(read("11_word_for_missing.csv", missing=["unavailable"])) == {"hall": [20.5], "loft": [21.5, 22]}


def test_the_clock_goes_back():
    panel = read("12_clock_goes_back.csv", timezone="Europe/Berlin")
    assert panel.rounds.tolist() == pd.date_range("2031-10-25 23:00Z", periods=4, freq="h").tolist()
    assert (str(panel.rounds.tz), by_source(panel)["elm"]) == ("UTC", [4, 5, 6, 7])


def test_local_reports_meet_a_reference_in_utc():
    panel = read("12_local_reports.csv", "12_utc_reference.csv", timezone="America/New_York")
    assert (panel.truths.tolist(), by_source(panel)["elm"]) == ([10, 20], [9, 19])


def test_a_source_in_two_columns():
    panel = read("13_source_in_two_columns.csv", columns={"source": ["site", "unit"]})
    assert by_source(panel) == {"mill/1": [7, 8], "mill/2": [8, 9], "quay/1": [17, 18], "quay/2": [18, 19]}


def test_a_gain_error_is_read_as_it_is():
    panel = read("14_gain_error.csv")
    assert (by_source(panel)["double"][:2], panel.truths[:2].tolist()) == ([16.1, 29.9], [8, 15])
