"""CSV and other delimited text."""

import csv
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tidy_lab.panels.reading.options import Options
from tidy_lab.panels.reading.sheet import HEADER_ROWS, Sheet, check_size, find_header

SEPARATORS = ",;\t|"
HEAD_BYTES = 1 << 17
BLOCK_BYTES = 1 << 22
BLOCK_BYTES_PER_COLUMN = 1 << 14  # Short blocks would cut a wide table into very many pieces.


def from_text(path: Path, options: Options) -> Sheet:
    try:
        with path.open(encoding=options.encoding) as file:
            lines = [file.readline().removeprefix("\ufeff"), *file.readlines(HEAD_BYTES)]
        return _parse(path, lines, options)
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"{path}: this is not {options.encoding} text ({error}). Save it as 'CSV UTF-8', or name its encoding, "
            "such as encoding='cp1252' or encoding='utf-16'."
        ) from error


def _parse(path: Path, lines: list[str], options: Options) -> Sheet:
    head = "".join(lines)
    separator, start, header = _layout(lines, options)
    width = len(header)
    encoding = options.encoding
    check_size(path, cells=path.stat().st_size * len(lines) * width // max(len(head), 1))
    source = path
    if separator == " " or f'{separator} "' in head:  # Arrow would take these spaces for cells, or for parts of one.
        padding = "(?m)^ +|(?<= ) +| +$" if separator == " " else f'(?<=[{separator}]) +(?="[^"{separator}\n])'
        source = pa.BufferReader(re.sub(padding, "", path.read_text(encoding)).encode(encoding))
    skipped, broken = [], []

    def sort_odd_row(row: pyarrow.csv.InvalidRow) -> str:
        text = row.text.strip(f'{separator} \t\x1a\xa0"')
        is_note = text.startswith("#") or not re.search(rf"[\d{separator}]", text)
        if row.number > start + 1 and text and not (is_note and options.kind != "sources"):
            broken.append(f"row {row.number}: {row.text[:60]!r} does not have the {width} cells of the other rows")
            return "error"
        skipped.append(row.number - 1)
        return "skip"

    names = list(map(str, range(width)))
    block_size = max(BLOCK_BYTES, width * BLOCK_BYTES_PER_COLUMN)
    try:
        cells = pyarrow.csv.read_csv(
            source if head else pa.BufferReader(b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block_size, encoding=encoding),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=sort_odd_row
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        path.read_text(encoding)  # A wrong encoding has its own message.
        raise ValueError(
            f"{path}, {broken[0] if broken else 'a row never ends'}. "
            f"Look for a missing or stray {separator!r} or quotation mark, or delete the row if it is a note."
        ) from None
    rows = np.arange(1, len(cells) + len(skipped) + 1, dtype=np.int32)
    rows = np.delete(rows, skipped) if skipped else rows
    # A quotation mark that is left open makes one last cell of all the rows below it.
    if re.search("[\r\n]", cells[-1][-1].as_py()) and not path.read_text(encoding).rstrip().endswith('"'):
        raise ValueError(f"{path}, row {rows[-1]}: a quotation mark is not closed. Close or remove it.")
    first = np.count_nonzero(rows[: start + 1] <= start + 1)
    has_comma = separator == ";" and bool(re.search(r"\d,\d", head))
    return Sheet(str(path), header, cells[first:].columns, rows[first:], has_comma)


def _layout(lines: list[str], options: Options) -> tuple[str, int, list[str]]:
    """The separator that gives the best header, that header's position, and its cells."""
    lines = lines[:HEADER_ROWS]
    separators = [separator for separator in SEPARATORS if separator in "".join(lines)]
    last_lines = "".join([line for line in lines if line.strip()][-2:])
    if options.kind != "sources" and not set(separators).intersection(last_lines):
        separators.append(" ")
    splits = {separator: _split(lines, separator) for separator in separators or [","]}
    found = {separator: find_header(rows, options) for separator, rows in splits.items()}
    separator = max(found, key=lambda separator: found[separator][0])
    start = found[separator][1]
    header, *below = splits[separator][start:] or [[]]
    # Some programs end only the header, or only the other rows, with a separator.
    named = max((place + 1 for place, cell in enumerate(header) if cell.strip()), default=1)
    width = max(named, next((len(row) for row in below if any(map(str.strip, row))), 0))
    return separator, start, [*header, *[""] * width][:width]


def _split(lines: list[str], separator: str) -> list[list[str]]:
    trimmed = [line.strip(" \n") + "\n" for line in lines]
    try:
        return list(csv.reader(trimmed, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # With the wrong separator, a long line is one cell that is too large.
        return []
