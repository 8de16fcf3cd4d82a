import csv
import errno
import io
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redraft.core.errors import InputError
from redraft.core.files.source import Upload
from redraft.core.files.table import read_table
from redraft.core.files.write import csv_bytes, write_atomically

CELLS = st.text("=+-@'\"\t\n ,;|1aé\0", max_size=8) | st.text(
    st.characters(codec="utf-8", exclude_characters="\r"), max_size=8
)


def as_a_spreadsheet_sees(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_formulas_are_guarded_and_numbers_are_not():
    cells = ["=1+1", "+A1", "-1+A1", "@SUM(A1)", " =1", "\t=1", "\r=1"]
    data = csv_bytes(["=h"], [[cell] for cell in [*cells, "-1.5", -2, None]])
    assert data.startswith(b"\xef\xbb\xbf")
    seen = [row[0] for row in as_a_spreadsheet_sees(data)]
    assert seen == ["'=h", *["'" + cell for cell in cells], "-1.5", "-2", ""]


@settings(max_examples=300)
@given(st.integers(1, 4), st.lists(st.tuples(CELLS, CELLS, CELLS, CELLS), max_size=5))
def test_round_trip(width, rows):
    columns = ("first", "second one", "=third", "fourth")[:width]
    rows = [row[:width] for row in rows if "".join(row[:width]).strip()]
    data = csv_bytes(columns, rows)
    table = read_table(Upload("t.csv", data))
    assert (table.columns, table.rows) == (columns, rows)
    assert not any(cell.startswith(tuple("=+@")) for r in as_a_spreadsheet_sees(data) for cell in r)


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "out.csv"
    write_atomically(path, b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="disk is full"):
        write_atomically(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_wrong_places(tmp_path):
    with pytest.raises(InputError, match="no folder"):
        write_atomically(tmp_path / "missing" / "out.csv", b"")
    with pytest.raises(InputError, match="is a folder"):
        write_atomically(tmp_path, b"")
