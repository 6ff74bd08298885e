import pandas as pd
import pytest

from tidy_lab.course import record
from tidy_lab.course.recording import FOLDER_VARIABLE

TABLE = pd.DataFrame({"source": ["=1+1", "b"], "error": [-1, 3]})


def test_outside_a_batch_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record("errors", TABLE)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("table", "lines"),
    [
        (TABLE[::-1], ["source,error", "b,3", "'=1+1,-1"]),
        (TABLE.set_index("source").error, ["source,error", "'=1+1,-1", "b,3"]),
        (TABLE.groupby("source").agg(["min", "max"]), ["source,error_min,error_max", "'=1+1,-1,-1", "b,3,3"]),
    ],
)
def test_labels_are_kept_and_row_numbers_are_not(table, lines, tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    record("errors", table)
    assert (tmp_path / "errors.csv").read_text(encoding="utf-8-sig").splitlines() == lines


def test_a_name_is_not_a_path():
    with pytest.raises(ValueError, match="letters and digits"):
        record("tables/errors", TABLE)
