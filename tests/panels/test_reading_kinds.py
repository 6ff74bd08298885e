"""Further forms of each kind of export, and ordinary panels that must raise no alarm."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tidy_lab.panels.reading import list_columns

PREPARED = os.environ.get("TIDY_LAB_DATA")


@pytest.fixture
def save(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def by_source(panel):
    return panel.reports.groupby("source")["value"].agg(list).to_dict()


def readings(rounds=200, step="1h", names=("elm", "oak", "ash"), seed=0):
    random = np.random.default_rng(seed)
    values = random.gamma(4, 5, (rounds, 1)) + random.normal(0, 1, (rounds, len(names)))
    index = pd.date_range("2031-01-01", periods=rounds, freq=step, name="time")
    return pd.DataFrame(abs(values).round(1), index, names)


def long(wide):
    return wide.rename_axis(columns="source").stack().dropna().rename("value").reset_index()


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("Date,Time", "13/05/2031,18.00.00", "2031-05-13 18:00"),
        ("Time,Date", "1:05 PM,5/13/2031", "2031-05-13 13:05"),
        ("Date,time", "31-12-2031,24:00:00", "2032-01-01"),
        ("Date Local,Time Local", "2031-05-06,08:00", "2031-05-06 08:00"),
        ("Datum,Uhrzeit", "13.05.2031,08:00", "2031-05-13 08:00"),
        ("Day,Hour", "2031-05-06,24", "2031-05-07"),
        ("Date,Hour (PST)", "2031-05-06,0100", "2031-05-06 01:00"),
        ("Date,HHMM", "20310506,830", "2031-05-06 08:30"),
        ("year,month,day,hour", "2031,5,6,7", "2031-05-06 07:00"),
        ("#YY,MM,DD,hh,mm", "2031,05,06,07,50", "2031-05-06 07:50"),
        ("Month,Year", "5,2031", "2031-05-01"),
        ("Year,Month", "2031,May", "2031-05-01"),
        ("Year,Qtr", "2031,Q2", "2031-04-01"),
        ("year,week", "2031,2", "2031-01-06"),
        ("when", "2031-05-06T24:00:00+02:00", "2031-05-06 22:00Z"),
        ("when", "2031-05-06 24:00", "2031-05-07"),
        ("when", "2031-05-06 08:00:00 UTC", "2031-05-06 08:00Z"),
        ("when", "2031/05/06T08:00:00z", "2031-05-06 08:00Z"),
        ("Date,hhmm", "2031-02-01,2400", "2031-02-02"),
        ("when", "2031-05-06 08:00 GMT+2", "2031-05-06 06:00Z"),
        ("when", "Tue May 06 2031 08:00:00 GMT-0500", "2031-05-06 13:00Z"),
        ("when", "2031M02", "2031-02-01"),
        ("when", "2031-Q4", "2031-10-01"),
        ("when", "Q1 2031", "2031-01-01"),
        ("when", "2031:Q2", "2031-04-01"),
    ],
)
def test_ways_to_write_a_round(save, header, cells, expected):
    panel = tl.read_panel(save(f"{header},elm\n{cells},1\n"), columns={"round": header.split(",")})
    assert panel.rounds.tolist() == [pd.Timestamp(expected)]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [("1700000000", "2023-11-14 22:00Z"), ("1700000000123", "2023-11-14 22:00Z"), ("2031050608", "2031-05-06 08:00")],
)
def test_numbers_are_times_if_the_slot_is_a_time(save, cell, expected):
    assert tl.read_panel(save(f"time,elm\n{cell},1\n"), every="1h").rounds.tolist() == [pd.Timestamp(expected)]


def test_slots_of_numbered_rounds_and_their_truths(save):
    text = "round,elm,truth,known_from\n9,1,2,10\n10,2,3,25\n19,6,5,21\n20,7,,\n30,8,,\n"
    panel = tl.read_panel(save(text), every=10)
    assert (panel.rounds.tolist(), panel.values.tolist()) == ([0, 10, 20, 30], [1, 4, 7, 8])
    assert (panel.truths[:2].tolist(), panel.known_from[:2].tolist()) == ([2, 4], [1, 3])


def test_days_are_those_of_the_zone_and_one_has_25_hours():
    hours = pd.date_range("2031-10-25 22:00Z", periods=26, freq="h", name="time")
    panel = tl.read_panel(pd.DataFrame({"elm": [25] + [0] * 24 + [7]}, hours), every="1D", timezone="Europe/Berlin")
    assert panel.rounds.tolist() == [pd.Timestamp("2031-10-25 22:00Z"), pd.Timestamp("2031-10-26 23:00Z")]
    assert panel.values.tolist() == [1, 7]


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
def test_each_source_passes_the_repeated_hour_on_its_own_clock(save, order):
    lines = ["01:50,a,1", "02:10,a,2", "02:15,b,3", "02:40,a,4", "02:45,b,5", "02:05,b,6", "02:10,a,8", "03:10,a,9"]
    path = save("time,source,value\n" + "".join(f"2031-10-26 {line}\n" for line in lines[::order]))
    assert by_source(tl.read_panel(path, timezone="Europe/Berlin", every="1h")) == {"a": [1, 3, 8, 9], "b": [4, 6]}


def test_each_table_may_have_its_own_names_and_zone(save):
    panel = tl.read_panel(
        save("At,elm\n2031-05-06 10:00,1\n"),
        save("Start,End,PM\n2031-05-06 09:00,2031-05-06 10:00,2\n", "truth.csv"),
        columns={"reports": {"round": "At"}, "truth": {"round": "Start", "truth": "PM"}},
        timezone={"reports": "Europe/Berlin", "truth": "+01:00"},
    )
    assert (panel.rounds.tolist(), panel.truths.tolist()) == ([pd.Timestamp("2031-05-06 08:00Z")], [2])


@pytest.mark.parametrize(
    ("fine", "coarse"), [("1min", "1h"), ("1min", "15min"), ("1h", "1D"), ("1D", "MS"), ("1D", "QS")]
)
def test_means_beside_single_readings_are_refused_both_ways(fine, coarse):
    wide = readings(400, fine)
    means = wide.resample(coarse).mean()
    for reports, truth in [(wide, means), (means, wide)]:
        with pytest.raises(ValueError, match=f'coarser.*every="{coarse}"'):
            tl.read_panel(reports, truth[["elm"]])
        np.testing.assert_allclose(tl.read_panel(reports, truth[["elm"]], every=coarse).truths, means["elm"])


def test_a_truth_that_hardly_meets_a_report():
    wide = readings()
    truth = wide[["elm"]].set_axis(wide.index + pd.to_timedelta(np.arange(200) % 20, unit="s"))
    with pytest.raises(ValueError, match="only 10 of its rounds.*every="):
        tl.read_panel(wide, truth)


@pytest.mark.parametrize(("sources", "late"), [(2, 1), (10, 1), (200, 200)])
def test_clocks_that_do_not_line_up(sources, late):
    reports = long(readings(30, "2min", range(sources)))
    seconds = np.where(np.arange(sources) < late, np.random.default_rng(0).integers(1, 120, sources), 0)
    reports["time"] += pd.to_timedelta(seconds[reports["source"].astype(int)], unit="s")
    for given in (reports, reports.assign(time=reports["time"].dt.as_unit("s").astype("int64"))):
        with pytest.raises(ValueError, match="clocks.*every="):
            tl.read_panel(given)
        assert len(tl.read_panel(given, every="2min").rounds) == 30


@pytest.mark.parametrize(
    "names",
    [
        ["a [°C]", "b [°F]"],
        ["a (µg/m³)", "b (ppb)"],
        ["a (NTU)", "b (µS/cm)"],
        ["a_ppm", "b_hPa"],
        ["pm25", "pm10"],
        ["PM2.5 a", "Temp a"],
        ["elm", "humidity"],
        ["lat", "reading"],
        ["elm", "pm_ref"],
        ["temp1", "temp2", "pressure1"],
        ["pm1", "pm2.5", "pm10"],
    ],
)
def test_columns_that_are_not_sources_of_one_quantity(names):
    with pytest.raises(ValueError, match="use="):
        tl.read_panel(readings(names=names))
    assert sorted(tl.read_panel(readings(names=names), use=names).ids) == sorted(names)


@pytest.mark.parametrize(
    "names",
    [
        ["a (µg/m³)", "b (ug/m3)", "c [μg/m^3]", "d"],
        ["a (degC)", "b (°C)", "c (deg C)"],
        ["probe (roof)", "probe (cellar)", "Smith (2019)", "Poll (NBC/WSJ)"],
        ["temp_c", "temp_f", "temp_k", "spare"],
        ["city", "Associated Press", "Temple"],
        [f"PM{number}" for number in range(1, 13)],
        ["o1", "o2", "o3"],
        ["unit_MA", "unit_PA", "unit_CM"],
    ],
)
def test_columns_that_are(names):
    assert sorted(tl.read_panel(readings(names=names)).ids) == sorted(names)


def test_a_row_counter_needs_ten_rows_and_may_start_again():
    wide = readings().assign(n=np.arange(200) % 50)
    assert "n" in tl.read_panel(wide[:9]).ids
    for given in (wide[:10], wide, wide[::-1]):
        with pytest.raises(ValueError, match="'n'.*counts the rows"):
            tl.read_panel(given)


@pytest.mark.parametrize("code", [-200, -999, 999.9, 65535, -127, -1, 6553.5, 1e30, 777])
@pytest.mark.parametrize("column", ["elm", "truth"])
def test_a_repeated_far_value_is_refused_until_it_is_named(code, column):
    wide = readings(names=["elm", "oak", "truth"])
    wide.loc[wide.index[[5, 90]], column] = code
    with pytest.raises(ValueError, match="row 5: .* comes 2 times.*missing="):
        tl.read_panel(wide, missing="off")
    panel = tl.read_panel(wide, missing=code)
    assert len(panel.values) + np.isfinite(panel.truths).sum() == 598


def test_a_code_is_found_beside_wide_ranges_and_other_codes():
    wide = readings() * 40 + 600
    wide.iloc[:50, 0] = -200
    wide.iloc[:2, 1] = 65535
    wide.iloc[7, 2] = -1e9
    with pytest.raises(ValueError, match=r"missing=\[65535, -200\]"):
        tl.read_panel(wide, missing=65535)


def ordinary_panels(seed):
    random = np.random.default_rng(seed)
    wide = readings(400, seed=seed)
    many = readings(400, names=range(30), seed=seed)
    absurd = wide.copy()
    absurd.iloc[[3, 50, 99], 0] = [1e6, -4321, 98765]
    yield "absurd reports", absurd, None
    yield "an absurd report and its copy", absurd.assign(copy=absurd["elm"]), None
    yield "many zeros", (wide + 900).mask(random.random(wide.shape) < 0.7, 0), None
    yield "rain", (wide - 25).clip(lower=0).round(), None
    yield "heavy tails", np.exp(wide / 8).round(), None
    yield "votes", np.sign(wide - 20.05), None
    yield "ratings", (wide // 15).clip(upper=4) + 1, None
    yield "sparse", long(many.mask(random.random(many.shape) < 0.93)), None
    yield "a slow source", wide.assign(oak=wide["oak"][::6], ash=wide["ash"][::12]), None
    yield "sources in turn", long(wide.assign(elm=wide["elm"][:200], oak=wide["oak"][200:], ash=np.nan)), None
    yield "a rare reference", wide, wide[["elm"]].sample(8, random_state=seed)
    yield "a regular, rare reference", wide, wide[["elm"]][::10]
    yield "a check each noon", wide, wide[["elm"]][12::24]
    yield "a weekly check", readings(400, "1D"), readings(400, "1D")[["elm"]][::7]
    yield "a longer reference", wide[100:120], wide[["elm"]]


@pytest.mark.parametrize("seed", range(5))
def test_ordinary_panels_raise_no_alarm(seed):
    for name, reports, truth in ordinary_panels(seed):
        expected = len(reports) if "value" in reports else reports.count().sum()
        assert len(tl.read_panel(reports, truth).values) == expected, name


@pytest.mark.skipif(not PREPARED, reason="TIDY_LAB_DATA does not name a folder with the prepared real panels")
def test_the_real_panels_read_as_they_are():
    for path in Path(PREPARED).glob("*/reports.csv"):
        panel = tl.read_panel(path, path.with_name("truth.csv"), path.with_name("sources.csv"))
        assert panel.values.sum() == pytest.approx(pd.read_csv(path)["value"].sum())
        if len(panel.items):
            run = tl.replay(panel, tl.RBS(), budget=5)
            assert run.rounds["estimate"].count() == len(panel.reports.drop_duplicates(["round", "item"]))


@pytest.mark.parametrize("twin", ["ROOF", "ｒｏｏｆ"])
def test_ids_that_differ_only_in_case_or_width(save, twin):
    text = f"round,source,value\n1,roof,1\n2,{twin},2\n3,roof,3\n"
    with pytest.raises(ValueError, match=f"'roof', '{twin}'.*Spell them alike"):
        tl.read_panel(save(text))
    assert len(tl.read_panel(save(text + "2,roof,4\n")).ids) == 2


@pytest.mark.parametrize("column", ["location", "State Name", "horizon", "_field", "channel"])
def test_a_column_like_location_is_never_ignored_in_silence(save, column):
    path = save(f"round,{column},source,value\n1,CA,a,900\n1,WY,b,9\n")
    with pytest.raises(ValueError, match=f"columns={{'item': \\['{column}'\\]}}"):
        tl.read_panel(path)
    assert tl.read_panel(path, columns={"item": column}).items.tolist() == ["CA", "WY"]
    assert tl.read_panel(path, ignore=column).values.tolist() == [900, 9]


@pytest.mark.parametrize("options", [{}, {"every": "1h"}, {"ignore": "probe"}])
def test_the_column_that_tells_rows_apart_is_named(save, options):
    text = "time,source,probe,note,value\n2031-05-06,a,top,x,1\n2031-05-06,a,low,x,2\n"
    with pytest.raises(ValueError, match="differ in 'probe'. .*columns={'source': \\['source', 'probe'\\]}"):
        tl.read_panel(save(text), **options)


def test_readings_with_one_stamp_are_averaged_in_a_slot(save):
    text = "time,source,rh,value\n2031-05-06 08:00,a,50,1\n2031-05-06 08:00,a,51,2\n2031-05-06 08:01,a,52,6\n"
    assert tl.read_panel(save(text), every="1h").values.tolist() == [3]


def test_a_wide_table_with_items(save):
    panel = tl.read_panel(save("round,item,a,b,truth\n1,CA,900,800,850\n1,WY,9,,8\n"))
    assert panel.reports.to_numpy().tolist() == [[1, "CA", "a", 900], [1, "CA", "b", 800], [1, "WY", "a", 9]]
    assert panel.truth.to_numpy().tolist() == [[1, "CA", 850], [1, "WY", 8]]
    with pytest.raises(ValueError, match="its items are in the columns"):
        tl.read_panel(panel.reports, save("round,truth\n1,5\n"))


def test_a_forecast_hub(save, tmp_path):
    header = "reference_date,target_end_date,horizon,location,output_type_id,value\n"
    for model, value in {"team-a": 10, "team-b": 20}.items():
        for horizon, day in enumerate(["2031-01-11", "2031-01-04"]):
            lines = [
                f"{day},2031-01-11,{horizon},{place},{level},{value + horizon + int(place)}\n"
                for place in ("01", "06")
                for level in ("0.25", "0.50")
            ]
            save(header + "".join(lines), f"hub/{model}/{day}-{model}.csv")
    truth = "date,location,location_name,value,rate\n2031-01-11,01,North,12,1\n2031-01-11,06,South,17,2\n"
    options = {"columns": {"round": "target_end_date", "item": ["location", "horizon"]}}
    with pytest.raises(ValueError, match="where={'output_type_id'"):
        tl.read_panel(tmp_path / "hub", **options)
    options["where"] = {"output_type_id": 0.5}
    panel = tl.read_panel(tmp_path / "hub", save(truth), **options)
    assert panel.items.tolist() == ["01/0", "01/1", "06/0", "06/1"]
    assert by_source(panel) == {"team-a": [11, 12, 16, 17], "team-b": [21, 22, 26, 27]}
    assert panel.truths.tolist() == [12, 12, 17, 17]
    with pytest.raises(ValueError, match="'1' has no reports, but '01' has"):
        tl.read_panel(tmp_path / "hub", save(truth.replace(",01,", ",1,")), **options)


def test_wide_files_that_follow_each_other_keep_their_sources(save, tmp_path):
    save("date,elm,oak\n01/05/2031,1,2\n02/05/2031,3,4\n", "logs/a.csv")
    save("Date;oak;elm\n02/05/2031;4;3\n13/05/2031;6;5\n", "logs/b.csv")
    truth = save("date,truth\n2031-05-01,9\n", "logs/reference.csv")
    panel = tl.read_panel(tmp_path / "logs", truth)
    assert (by_source(panel), panel.truths[0]) == ({"elm": [1, 3, 5], "oak": [2, 4, 6]}, 9)
    save("date,elm,oak\n14/05/2031,7,x\n", "logs/c.csv")
    with pytest.raises(ValueError, match="c.csv, row 2, column 'oak'"):
        tl.read_panel(tmp_path / "logs", truth)


def test_files_of_different_sources_are_not_averaged_together(save):
    paths = [save(readings(seed=seed).to_csv(), f"{seed}.csv") for seed in range(2)]
    with pytest.raises(ValueError, match="source 'elm' for the same time.*columns={'value': 'elm'}"):
        tl.read_panel(paths, every="1D")


def test_a_file_without_the_value_is_not_passed_over(save):
    paths = [save("time,dust\n1,2\n", "elm.csv"), save("time,pm\n1,3\n", "oak.csv")]
    with pytest.raises(ValueError, match="oak.csv.*no column 'value'"):
        tl.read_panel(paths, columns={"value": "dust"})
    assert by_source(tl.read_panel(paths, columns={"value": ["dust", "pm"]})) == {"elm": [2], "oak": [3]}


def test_columns_apart_by_spaces_with_units_and_a_last_note(save):
    path = save(
        "Shed 1, raw\ndate        elm   oak\n-         1/cm3  1/cm3 \n2031-05-06    1    22\n# serviced 7 May\nEnd\n"
    )
    assert by_source(tl.read_panel(path)) == {"elm": [1], "oak": [22]}


def test_a_first_row_of_words_is_not_taken_for_units(save):
    with pytest.raises(ValueError, match="row 2.*'n/a' is not a round"):
        tl.read_panel(save("round,a\nn/a,yes\n2,no\n"))


@pytest.mark.parametrize("options", [{}, {"use": ["pm"]}])
def test_a_long_table_with_numbered_sensors_is_not_taken_for_a_wide_one(save, options):
    with pytest.raises(ValueError, match="columns={'source': .?'sensor'"):
        tl.read_panel(save("time,sensor,pm\n2031-05-06 08:00,11,5\n2031-05-06 08:01,12,6\n"), every="1h", **options)


def test_local_days_are_not_put_into_those_of_utc():
    hours = readings(72).tz_localize("Asia/Tokyo")
    days = hours[["elm"]].resample("1D").mean()
    with pytest.raises(ValueError, match="timezone="):
        tl.read_panel(hours, days, every="1D")
    np.testing.assert_allclose(tl.read_panel(hours, days, every="1D", timezone="Asia/Tokyo").truths, days["elm"])


def test_use_and_where_in_a_wide_table(save):
    path = save("round,a1,A1,check\n1,2,3,0\n2,4,5,1\n3,6,7,9\n")
    assert by_source(tl.read_panel(path, where={"check": [0, 1]})) == {"a1": [2, 4], "A1": [3, 5]}
    assert by_source(tl.read_panel(path, use="A1")) == {"A1": [3, 5, 7]}


def test_a_long_table_may_hold_parts_of_its_date_and_a_reference(save):
    text = "date,year,quarter,source,value,reference\n2031-05-06,2031,2,a,1,{}\n"
    assert tl.read_panel(save(text.format(4))).truth.to_numpy().tolist() == [[pd.Timestamp("2031-05-06"), 4]]
    assert tl.read_panel(save(text.format("Smith"))).truth.empty


def test_yes_and_no(save):
    panel = tl.read_panel(save("round,a,b,c,truth\n1,Yes,FALSE,0.7,yes\n2,no,true,,No\n"))
    assert (by_source(panel), panel.truths.tolist()) == ({"a": [1, 0], "b": [0, 1], "c": [0.7]}, [1, 0])
    assert tl.read_panel(pd.DataFrame({"round": [1, 2], "a": [True, False]})).values.tolist() == [1, 0]
    with pytest.raises(ValueError, match="column 'valid': 'true' is not a number"):
        tl.read_panel(save("round,a,valid\n1,17.5,true\n"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"use": ["elm", "oka"]}, "'oka', but no table has"),
        ({"where": {"kind": 1}}, "'kind', but no table has"),
        ({"where": {"elm": "x"}}, "keeps no row"),
        ({"every": "often"}, "every must be"),
        ({"every": 5}, "every must be"),
        ({"truth_shift": 1}, "truth_shift must be"),
        ({"timezone": "Berlin"}, "timezone must be"),
        ({"timezone": 1}, "timezone must be"),
        ({"where": "elm"}, "where must be a dict"),
        ({"timezone": "Europe/Berlin"}, "'2031-03-30 02:00.* is not a time in Europe/Berlin"),
    ],
)
def test_an_option_that_does_not_fit(options, message):
    with pytest.raises(ValueError, match=message):
        tl.read_panel(readings(2400), **options)


def test_columns_are_listed_even_if_the_file_is_no_panel_yet(save):
    assert list_columns(save("Logger 7\n\nWhen; PM 10;Note;\n1;2;x;\n")) == ["When", "PM 10", "Note"]


@pytest.mark.parametrize(
    ("form", "ids"),
    [
        ("{source}/2031_05_0{day}.csv", ["elm", "oak"]),
        ("{source} 05_0{day}_2031.csv", ["elm", "oak"]),
        ("{source}_2031-05-0{day}T10-15-00.csv", ["elm", "oak"]),
        ("{source}_203{day}.csv", ["elm", "oak"]),
        ("2031-05-0{day}/unit_200{number}.csv", ["unit_2001", "unit_2002"]),
        ("2031-05-0{day}/unit_2091121{number}.csv", ["unit_20911211", "unit_20911212"]),
    ],
)
def test_dates_in_the_names_of_files_make_no_source_and_join_none(save, tmp_path, form, ids):
    for number, source in enumerate(["elm", "oak"], start=1):
        for day in (1, 2):
            save(f"time,pm\n2031-05-0{day} 08:0{number},{number}\n", form.format(source=source, day=day, number=number))
    assert by_source(tl.read_panel(tmp_path, every="1h")) == {ids[0]: [1, 1], ids[1]: [2, 2]}


def test_the_daily_files_of_one_source(save, tmp_path):
    for day in (1, 2):
        save(f"time,pm\n2031-05-0{day},{day}\n", f"elm/2031-05-0{day}.csv")
    assert by_source(tl.read_panel(tmp_path / "elm")) == {"elm": [1, 2]}


def test_files_of_one_name_are_not_averaged_together(save, tmp_path):
    for seed, name in enumerate(["elm/log1.csv", "elm/log2.csv", "oak/log1.csv"]):
        save(readings(names=["pm"], seed=seed).to_csv(), name)
    with pytest.raises(ValueError, match="source 'log1' for the same time"):
        tl.read_panel(tmp_path, every="1D")


def test_a_reference_among_the_files_is_no_source(save, tmp_path):
    for value, name in enumerate(["elm", "reference_2031-05-06"]):
        save(f"time,pm\n1,{value}\n", f"{name}.csv")
    with pytest.raises(ValueError, match="reference_2031-05-06.csv.*truth="):
        tl.read_panel(tmp_path)
    panel = tl.read_panel(tmp_path, tmp_path / "reference*")
    assert (by_source(panel), panel.truths.tolist()) == ({"elm": [0]}, [1])


@pytest.mark.parametrize(
    ("name", "hour"), [("Date Time, GMT-08:00", 20), ("UTCDateTime", 12), ("time_utc", 12), ("outcome date", 19)]
)
def test_a_zone_in_the_header_comes_before_the_option(name, hour):
    log = pd.DataFrame({name: ["2031-07-14 12:00"], "elm": [1]})
    assert tl.read_panel(log, columns={"round": name}, timezone="America/Los_Angeles").rounds[0].hour == hour


def test_headers_with_different_zones_are_not_lined_up_as_they_are(save):
    paths = [save("Time (GMT+1),pm\n2031-05-06 09:00,1\n", "a.csv"), save("Time (UTC),pm\n2031-05-06 08:00,2\n")]
    with pytest.raises(ValueError, match="GMT\\+1.*Save both alike"):
        tl.read_panel(paths)
    with pytest.raises(ValueError, match="another time zone.*timezone="):
        tl.read_panel(*paths)
    assert tl.read_panel(*paths, timezone="UTC").truths.tolist() == [2]


def test_a_span_of_hours_is_not_taken_for_an_offset(save):
    text = "time,elm\n" + "".join(f"2031-05-06 {hour:02}:00-{hour + 1:02}:00,1\n" for hour in range(23))
    with pytest.raises(ValueError, match="span of time"):
        tl.read_panel(save(text))


@pytest.mark.parametrize(
    ("every", "first", "last"), [("1s", "1970-01-01", "2031-05-06 08:00"), ("3MS", "1970-01-01", "2031-04-01")]
)
def test_slots_need_no_room_for_the_years_since_a_clock_was_reset(save, every, first, last):
    panel = tl.read_panel(save("time,elm\n2031-05-06 08:00:00.5,1\n1970-01-01 00:00:00.0,2\n"), every=every)
    assert panel.rounds.tolist() == [pd.Timestamp(first), pd.Timestamp(last)]


@pytest.mark.parametrize(("fine", "coarse", "end"), [("1D", "MS", pd.offsets.MonthEnd()), ("1h", "1D", "1439min")])
def test_means_that_are_stamped_at_their_end(fine, coarse, end):
    wide = readings(400, fine)
    means = wide[["elm"]].resample(coarse).mean()
    truth = means.shift(freq=end)
    with pytest.raises(ValueError, match=f'every="{coarse}"'):
        tl.read_panel(wide, truth)
    np.testing.assert_allclose(tl.read_panel(wide, truth, every=coarse).truths, means["elm"])


def test_the_references_of_two_sites_are_not_averaged(save):
    truth = save("time,site,value\n2031-01-01 08:00,mill,1\n2031-01-01 08:30,quay,50\n")
    with pytest.raises(ValueError, match="where={'site': 'mill'}"):
        tl.read_panel(readings(), truth, every="1h")


def test_advice_keeps_the_options_that_were_given(save):
    path = save("round,source,location,parameter,kind,value\n1,a,mill,dust,x,1\n1,b,quay,ozone,x,2\n")
    with pytest.raises(ValueError, match=r"where={'kind': \['x'\], 'parameter'.*ignore=\['location', 'parameter'\]"):
        tl.read_panel(path, ignore="location", where={"kind": "x"})


def test_one_unit_in_two_spellings_below_the_header(save):
    assert by_source(tl.read_panel(save("time,a,b\nTS,°C,Deg C\n1,2,3\n"))) == {"a": [2], "b": [3]}
