import pandas as pd

import tidy_lab as tl
from tidy_lab.text import write_csv


def test_exported_csv_tells_excel_its_encoding_and_reads_back(tmp_path):
    write_csv(pd.DataFrame({"round": [1], "source": ["Süd"], "value": [-1.5], "note": ["=1+1"]}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbfround")
    assert pd.read_csv(tmp_path / "a.csv").iloc[0].tolist() == [1, "Süd", -1.5, "'=1+1"]
    assert list(tl.read_panel(tmp_path / "a.csv").ids) == ["Süd"]
