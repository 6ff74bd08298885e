"""Input that must be refused, with its place and cause."""

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tidy_lab.panels.reading import sheet

LONG = "round,source,value\n1,s1,1.5\n2,007,2\n"

REPORTS = [
    ("", "empty"),
    ("round,source,value\n\n", "empty"),
    ("round,a\n1,\n", "no reports"),
    ("Title\n\n" + LONG + " \n\n3,s1,high\n", "row 8, column 'value': 'high' is not a number"),
    (LONG + "3,s1,1e999\n", "row 4.*infinite"),
    (LONG + "1,s1,2.5\n", "row 4: 2.5 differs from 1.5 in row 2, both for round 1, source s1"),
    (LONG + "3,s1,2,5\n", "row 4.*does not have the 3 cells"),
    (LONG + "3,s1\n", "row 4.*does not have the 3 cells"),
    (LONG + "3,,1\n", "row 4.*must name the source"),
    (LONG + ",s1,1\n", "row 4.*must name the round"),
    (LONG + "NA,s1,1\n", "row 4.*'NA' is not a round"),
    (LONG + "Total,,3.5\n", "row 4.*'Total' is not a number"),
    ('round,source,value,note\n1,a,1,"open\n2,a,2,\n', "row 2.*quotation mark"),
    ("round,source,value\n1,a,2,5\n", "row 2, column '4'.*no name"),
    ("round,a,b\n1,1,2\n2,3,x\n", "row 3, column 'b': 'x' is not a number.*ignore="),
    ("round,a,a\n1,1,2\n", "2 columns are called 'a'"),
    ("round,a,truth,Truth\n1,1,2,3\n", "'truth' and 'Truth'"),
    ("date,hour,a\n2024-01-01,1,2\n", "'date' and 'hour' could each be 'round'"),
    ("round,sensor,value\n1,7,2\n", "no column 'source'.*columns="),
    (",step,source,value\n0,5,a,1\n", "no column 'round'"),
    ("1,2,3\n4,5,6\n", "no column 'round'"),
    ('round,a\n1,"1,234"\n', "row 2.*thousands.*decimal="),
    ("round;a\n1;1,5\n2;2,5\n3;1.234\n", "row 4.*both points and commas"),
    ("date,a\n01/01/2024,1\n01/02/2024,2\n", "row 3.*'01/02/2024' is ambiguous.*dayfirst"),
    ("date,a\n24/01/15,1\n", "row 2.*ambiguous.*two digits"),
    ("date,a\n13/01/2024,1\n14/01/2024,1\n01/15/2024,2\n", "row 4.*another order"),
    ("date,a\n2024-02-30,1\n", "row 2.*valid date"),
    ("date,a\n2024-13-01,1\n", "row 2.*valid date"),
    ("date,a\n2 Jan,1\n", "row 2.*valid date"),
    ("time,a\n10:30,1\n", "row 2.*valid date"),
    ("month,a\n12.2023,1\n01.2024,1\n", "row .*valid date"),
    ("date,a\n2024-01-01T10:00Z,1\n2024-01-01T11:00,1\n", "row 3.*no time zone"),
]
TRUTHS = [
    ("round,truth\n1,1\n1,2\n", "row 3.*differs"),
    ("round,truth,known_from\n2,1,2\n", "row 2.*not after its round"),
    ("round,truth,known_from\n2,1,2024-01-01\n", "row 2.*dates.*numbers"),
    ("round,truth,knwon_from\n1,1,5\n", "misspelling of 'known_from'"),
    ("round,truth\n2024-01-01,1\n", "row 2.*dates.*numbers"),
    ("round,truth\n7,1\n", "none of its rounds"),
    ("round,a,b\n1,1,2\n", "no column 'truth'"),
    ("round,truth,query\n1,1,smoke\n2,1,Smoke\n", "row 3.*almost 'smoke'"),
]
SOURCES = [
    ("source,query_cost\ns1,0\n", "row 2.*above 0"),
    ("source,query_cost\ns1,5\n007,\n", "row 3.*empty cell is not a price"),
    ("source,query_cost\ns1,5\n", "'007'.*no query_cost"),
    ("source,x\ns1,1\ns1,2\n", "row 3.*listed before"),
    ("source,x\n007,1\nS1,2\n", "row 3.*'S1' has no reports, but 's1' has"),
    ("source,x\ns1,1\n7,2\n", "row 3.*'7' has no reports, but '007' has"),
    ("source,x\ns1,1\nroof\n", "row 3.*does not have the 2 cells"),
    ("source,x\nother,1\n", "none of its sources"),
    ("source,x\ns1,1\nTotal,1\n", "row 3.*total"),
    ("source,x\ns1,1\n007,2\nc,3O\n", "row 4.*'3O' is not a number.*categories="),
    ("source,x\ns1,12 m\n007,30 m\n", "row 2.*not a number"),
    ("source,x\ns1,1\n007,inf\n", "row 3.*infinite"),
    ("source;x;y\ns1;1.200;0,5\n007;35;1\n", "row 2.*thousands"),
    ("source,x,X\ns1,1,2\n", "2 columns are called 'x'"),
    ("source,left\ns1,2024-01-01\n", "row 2.*dates.*numbers"),
]
CASES = {"reports": REPORTS, "truth": TRUTHS, "sources": SOURCES}


@pytest.mark.parametrize(("kind", "text", "message"), [(kind, *case) for kind in CASES for case in CASES[kind]])
def test_a_bad_file_is_refused_with_its_place_and_cause(tmp_path, kind, text, message):
    (tmp_path / "good.csv").write_text(LONG)
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(ValueError, match=f"bad.csv.*{message}"):
        tl.read_panel(**{"reports": tmp_path / "good.csv", kind: tmp_path / "bad.csv"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"reports": pd.DataFrame()}, "reports DataFrame.*empty"),
        ({"reports": pd.DataFrame({"round": [1, 2], "a": [1, np.inf]})}, "row 1, column 'a'.*infinite"),
        ({"reports": pd.DataFrame({"round": [1, 2], "a": [2, True]})}, "row 1.*'True' is not a number"),
        ({"reports": [1, 2]}, "path of a file or a pandas DataFrame"),
        ({"reports": None}, "path of a file or a pandas DataFrame"),
        ({"truth": "absent.csv"}, "absent.csv.*no such file"),
        ({"truth": pd.DataFrame({"round": [1], "truth": [9]})}, "round 1 has the truth 9.0 here and 3.0 in the"),
        ({"columns": {"truth": "Refrence"}}, "'Refrence'.*no table has"),
        ({"columns": {"Sensor": "sorce"}}, "must be one of round, item, source"),
        ({"columns": {"truth": "value"}}, "both directions"),
        ({"decimal": ";"}, "decimal must be one of"),
    ],
)
def test_a_bad_argument_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        tl.read_panel(**{"reports": pd.DataFrame({"round": [1], "a": [2], "truth": [3]})} | arguments)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.xls"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, name):
    (tmp_path / name).write_text(LONG)
    with pytest.raises(ValueError, match=f"{name}.*cannot be read"):
        tl.read_panel(tmp_path / name)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS"])
@pytest.mark.parametrize(("name", "write"), [("a.csv", "to_csv"), ("a.xlsx", "to_excel"), ("a.parquet", "to_parquet")])
def test_the_size_limits(tmp_path, monkeypatch, limit, name, write):
    getattr(pd.DataFrame({"round": range(9), "a": 1.0}), write)(tmp_path / name)
    monkeypatch.setattr(sheet, limit, 10)
    with pytest.raises(ValueError, match="over the limit"):
        tl.read_panel(tmp_path / name)


@pytest.mark.parametrize(("last", "message"), [("9,a,high", "'high' is not a number"), ("9,a", "does not have")])
def test_rows_are_counted_through_a_file_of_many_blocks(tmp_path, last, message):
    lines = [f"{round},{'a' * 100},1" if round % 1000 else " " for round in range(100_000)]
    (tmp_path / "a.csv").write_text("\n".join(["round,source,value", *lines]))
    assert tl.read_panel(tmp_path / "a.csv").rounds.tolist() == [round for round in range(100_000) if round % 1000]
    (tmp_path / "a.csv").write_text("\n".join(["round,source,value", *lines, last]))
    with pytest.raises(ValueError, match=f"row 100002.*{message}"):
        tl.read_panel(tmp_path / "a.csv")
