"""Input that must be read, and what it must give."""

import io
import re
from datetime import date
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import tidy_lab as tl
from tidy_lab.panels.reading import read_sources

LONG = "round,source,value\n1,007,1.5\n1,NA,1234.25\n2,007,-2\n2,Süd,0.125\n"
WIDE = "round,007,NA,Süd\n1,1.5,1234.25,\n2,-2,,0.125\n"
REPORTS = [[1, "007", 1.5], [1, "NA", 1234.25], [2, "007", -2], [2, "Süd", 0.125]]
SOURCES = "source,model,height,query_cost,left\n007,A,1.5,1,\nNA,NA,NA,2.5,2\nSüd,,30,1,\n"
TRUTH = "round,truth,known_from,query\n1,1.5,3,smoke\n2,,,\n"


@pytest.fixture
def save(tmp_path):
    def write(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


def rows(table):
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


WAYS_TO_SAVE = {
    "clean": str,
    "byte-order mark": lambda text: "\ufeff" + text,
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "thousands points": lambda text: text.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "thousands commas": lambda text: text.replace("1234.25", '"1,234.25"'),
    "typographic minus": lambda text: text.replace("-", "−"),
    "separate accents": lambda text: text.replace("ü", "u\u0308"),
    "spaces": lambda text: text.replace(",", " , "),
    "quotes after spaces": each_line(lambda line: ", ".join(f'"{cell}"' if cell else "" for cell in line.split(","))),
    "title": lambda text: "Readings, by day; raw\n\n" + text,
    "export details": lambda text: 'Date,2024-01-01\nSource,"Lab\nexport"\n' + text,
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n  \n,,\n"),
    "empty columns": each_line(lambda line: f",{line},"),
    "separator after rows only": lambda text: text.replace("\n", ",\n").replace(",\n", "\n", 1),
    "separator after header only": lambda text: text.replace("\n", ",\n", 1),
    "header in words": lambda text: text.replace("round", "ROUND ").replace("model", "Model").replace("y_c", "y C"),
    "repeated row": lambda text: text + text.splitlines()[1] + "\n",
}


@pytest.mark.parametrize("change", WAYS_TO_SAVE.values(), ids=WAYS_TO_SAVE)
@pytest.mark.parametrize("reports", [LONG, WIDE], ids=["long", "wide"])
def test_every_way_to_save_gives_the_same_panel(save, reports, change):
    panel = tl.read_panel(*(save(change(text), f"{n}.csv") for n, text in enumerate([reports, TRUTH, SOURCES])))
    assert rows(panel.reports) == REPORTS
    assert panel.rounds.dtype == np.int64
    assert rows(panel.truth) == [[1, 1.5, 3, "smoke"], [2, None, None, None]]
    assert list(panel.sources) == ["source", "model", "height", "query_cost", "left"]
    assert rows(panel.sources) == [["007", "A", 1.5, 1, None], ["NA", "NA", None, 2.5, 2], ["Süd", None, 30, 1, None]]
    assert (panel.known_from.tolist(), panel.left.tolist()) == ([2, 2], [2, 1, 2])


@pytest.mark.parametrize("text", [LONG, WIDE], ids=["long", "wide"])
def test_frames_excel_and_parquet(tmp_path, text):
    frame = pd.read_csv(io.StringIO(text), dtype={"source": str}, keep_default_na=False, na_values="")
    before = frame.copy()
    frame.to_excel(tmp_path / "a.xlsx", startrow=2, startcol=1, index=False)
    frame.set_index("round").to_parquet(tmp_path / "a.PARQUET")
    frames = [frame, frame[::-1], frame.set_index("round"), frame.astype(object), frame.convert_dtypes()]
    for given in [*frames, frame.astype("category"), tmp_path / "a.xlsx", str(tmp_path / "a.PARQUET")]:
        assert rows(tl.read_panel(given).reports) == REPORTS
    pd.testing.assert_frame_equal(frame, before)


def test_a_workbook_with_notes_and_formulas(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for line in [["round", "a", "b"], [1, "=1+1", '=""']]:
        sheet.append(line)
    book.save(tmp_path / "script.xlsx")
    with pytest.raises(ValueError, match="row 2: the formula in B2 has no saved result"):
        tl.read_panel(tmp_path / "script.xlsx")
    with ZipFile(tmp_path / "script.xlsx") as unsaved, ZipFile(tmp_path / "saved.xlsx", "w") as saved:
        for name in unsaved.namelist():
            content = re.sub(rb"1\+1</f><v( ?/>|></v>)", b"1+1</f><v>2</v>", unsaved.read(name))
            saved.writestr(name, content.replace(b'<c r="C2"', b'<c r="C2" t="str"'))
    assert rows(tl.read_panel(tmp_path / "saved.xlsx").reports) == [[1, "a", 2]]


def test_a_workbook_with_a_sheet_for_each_table(tmp_path):
    book = openpyxl.Workbook()
    sheets = {
        "Log": [["Site 4"], [], ["Date", 7, "b"], [date(2024, 1, 2), 1.5, "2.5"], [], ["2024-01-03", 3, 4.5]],
        "Truth": [["Date", "Reference"], [date(2024, 1, 3), 2]],
    }
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line)
    book.save(path := tmp_path / "book.xlsx")
    panel = tl.read_panel(path, path, sheet={"reports": "Log"})
    assert rows(panel.reports[["source", "value"]]) == [["7", 1.5], ["b", 2.5], ["7", 3], ["b", 4.5]]
    assert rows(panel.truth) == [[pd.Timestamp("2024-01-03"), 2]]
    with pytest.raises(ValueError, match="'Log', 'Truth'.*sheet="):
        tl.read_panel(path)
    book["Log"]["B6"] = "#DIV/0!"
    book.save(path)
    with pytest.raises(ValueError, match="sheet 'Log', row 6, column '7': '#DIV/0!' is not a number"):
        tl.read_panel(path, sheet="Log")


@pytest.mark.parametrize("backwards", [False, True])
def test_own_column_names(save, backwards):
    columns = {"round": "Tag", "source": "Sensor", "value": "PM", "truth": "PM"}
    if backwards:
        columns = {theirs: ours for ours, theirs in list(columns.items())[:3]}
    reports = save(LONG.replace("round,source,value", "tag,Sensor,PM"))
    panel = tl.read_panel(reports, pd.DataFrame({"Tag": [2], "PM": [5.0]}), columns=columns)
    assert (rows(panel.reports), rows(panel.truth)) == (REPORTS, [[2, 5]])


@pytest.mark.parametrize(
    "text", ["Time,a,Truth,b\n1,1,5,2\n2,3,,\n", "round,source,value,truth\n1,a,1,\n1,b,2,5\n2,a,3,\n"]
)
def test_truth_inside_the_reports_is_no_source(save, text):
    panel = tl.read_panel(save(text))
    assert (list(panel.ids), rows(panel.truth)) == (["a", "b"], [[1, 5], [2, None]])
    panel = tl.read_panel(save(text), pd.DataFrame({"round": [2], "truth": [6]}))
    assert rows(panel.truth) == [[1, 5], [2, 6]]


@pytest.mark.parametrize(
    ("cells", "expected", "options"),
    [
        (["10", "9.0"], [9, 10], {}),
        (["0,5", "10"], [0.5, 10.0], {}),
        (["1700000000000000001", "1700000000000000002"], [1700000000000000001, 1700000000000000002], {}),
        (["2024-01-02", "2024-01-02T10:30:00"], ["2024-01-02", "2024-01-02 10:30"], {}),
        (["13/01/2024", "01/02/2024"], ["2024-01-13", "2024-02-01"], {}),
        (["1/13/24 1:05 PM", "1/2/24 12:00 AM"], ["2024-01-02", "2024-01-13 13:05"], {}),
        (["13.01.2024 09:00", "1.2.2024 09:00"], ["2024-01-13 09:00", "2024-02-01 09:00"], {}),
        (["01/02/2024", "2024-01-03"], ["2024-01-03", "2024-02-01"], {"dayfirst": True}),
        (["01/02/2024"], ["2024-01-02"], {"dayfirst": False}),
        (["2 Jan 2024", "Feb 1, 2024", "03-Mar-24"], ["2024-01-02", "2024-02-01", "2024-03-03"], {}),
        (["2024-10-27T02:30+02:00", "2024-10-27T02:30+01:00"], ["2024-10-27 00:30Z", "2024-10-27 01:30Z"], {}),
    ],
)
def test_rounds(save, cells, expected, options):
    panel = tl.read_panel(save("timestamp;a\n" + "".join(f"{cell};1\n" for cell in cells)), **options)
    expected = pd.Index([pd.Timestamp(item) if isinstance(item, str) else item for item in expected])
    assert (panel.rounds.tolist(), panel.rounds.dtype.kind) == (expected.tolist(), expected.dtype.kind)


def test_dates_match_across_tables_and_formats(save):
    reports = pd.DataFrame({"a": [1.0, 2, 3]}, index=pd.date_range("2024-01-31", periods=3, unit="s"))
    truth = save("date,truth,known_from\n31/01/2024,5,02/02/2024\n")
    panel = tl.read_panel(reports, truth, pd.DataFrame({"source": ["a"], "left": [None]}))
    assert (panel.truths[0], panel.known_from[0], panel.left[0]) == (5, 2, 3)
    assert panel.sources["left"].dtype == panel.rounds.dtype


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ('round,a\n1,"1,234"\n', {"decimal": ","}, 1.234),
        ('round,a\n1,"1,234"\n', {"decimal": "."}, 1234),
        ("round;a\n1;1.234\n", {"decimal": ","}, 1234),
        ("round;a\n1;1.234\n", {}, 1.234),
        ("round;a\n1;1,234\n", {}, 1.234),
        ("round,a,notes\n1,2,windy\n", {"ignore": ["Notes"]}, 2),
    ],
)
def test_options_settle_what_is_open(save, text, options, expected):
    assert tl.read_panel(save(text), **options).values.tolist() == [expected]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(save, encoding):
    path = save(LONG, encoding=encoding)
    assert rows(tl.read_panel(path, encoding=encoding).reports) == REPORTS
    with pytest.raises(ValueError, match="not utf-8.*encoding="):
        tl.read_panel(path)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "2,5", "n/a"], [1, 2.5, None]),
        ([1, "2", None], [1, 2, None]),
        (["01234", "54321", ""], ["01234", "54321", None]),
        (["TRUE", "false", None], [True, False, None]),
        (["3G", "4G", "5G"], ["3G", "4G", "5G"]),
        (["SDS011", "SPS30", "5003"], ["SDS011", "SPS30", "5003"]),
        (pd.Categorical([1, 2, 2]), ["1", "2", "2"]),
    ],
)
def test_features(cells, expected):
    sources = read_sources(pd.DataFrame({"source": [3, 1, 2], "x": cells}))
    assert rows(sources) == [list(row) for row in zip(["3", "1", "2"], expected)]
    assert rows(read_sources(sources)) == rows(sources)


def test_a_feature_can_be_declared_a_category(save):
    panel = tl.read_panel(save(LONG), sources=save("source,model\n007,5003\nNA,X1\n", "s.csv"), categories=["model"])
    assert panel.features.categorical.tolist() == [True]
    assert panel.sources["model"].tolist()[:2] == ["5003", "X1"]


def test_a_simulated_panel_survives_being_saved(tmp_path):
    panel = tl.simulate(tl.Scenario.malicious(0.5), seed=0)
    names = ["reports", "truth", "sources"]
    for name in names:
        getattr(panel, name).to_csv(tmp_path / name)
    again = tl.read_panel(*(tmp_path / name for name in names))
    for name in names:
        assert rows(getattr(again, name)) == rows(getattr(panel, name))


DAYS = pd.date_range("2024-01-01", periods=6)


@pytest.mark.parametrize(
    ("rounds", "delay"), [(range(6), 2), (range(6), "2"), (DAYS, "2 days"), (DAYS, DAYS[2] - DAYS[0])]
)
def test_a_delay_dates_the_truths_that_have_no_known_from(rounds, delay):
    wide = pd.DataFrame({"round": rounds, "a": 1.0, "b": 2.0, "truth": 1.5})
    assert tl.read_panel(wide, delay=delay).known_from.tolist() == [2, 3, 4, 5, 6, 6]
    wide["known_from"] = wide["round"].shift(-5)
    assert tl.read_panel(wide, delay=delay).known_from.tolist() == [5, 3, 4, 5, 6, 6]


@pytest.mark.parametrize(
    ("rounds", "delay"), [(range(6), "2 days"), (range(6), 0), (DAYS, 2), (DAYS, "2"), (DAYS, "-1 day"), (DAYS, "late")]
)
def test_a_delay_that_does_not_fit_the_rounds_is_refused(rounds, delay):
    with pytest.raises(ValueError, match="so delay must be"):
        tl.read_panel(pd.DataFrame({"round": rounds, "a": 1.0, "b": 2.0, "truth": 1.5}), delay=delay)


@pytest.mark.parametrize("missing", [-999, "-999", [9999, -999]])
@pytest.mark.parametrize(
    "text", ["round,a,truth\n-999,1.5,-999\n2,-999.0,3\n", "round;source;value;truth\n-999;a;1,5;-999\n2;a;-999,0;3\n"]
)
def test_a_missing_code_empties_reports_and_truths_but_not_rounds(save, text, missing):
    panel = tl.read_panel(save(text), missing=missing)
    assert rows(panel.reports) == [[-999, "a", 1.5]]
    assert rows(panel.truth.dropna()) == [[2, 3]]


def test_a_missing_word_is_matched_in_any_case(save):
    assert rows(tl.read_panel(save(LONG + "3,007, Err\n"), missing="ERR").reports) == REPORTS
