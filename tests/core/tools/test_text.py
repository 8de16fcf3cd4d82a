from hypothesis import given
from hypothesis import strategies as st

from redraft.core import limits
from redraft.core.tools.text import clip, rows_text
from redraft.core.trace import Rows


def test_rows():
    assert rows_text(Rows(("a", "b"), ((0.1 + 0.2, None),))) == "a | b\n0.3 | NULL\n(1 row)"
    assert "no rows" in rows_text(Rows(("a",), ()))
    many = rows_text(Rows(("a",), ((1,),) * 50, cut=True))
    assert many.endswith("(more than 50 rows, cut to the first 10)")


def test_clip():
    assert clip("short") == "short"
    long = clip("x" * 9999)
    assert len(long) == limits.SHOWN_CHARS and long.endswith("[cut]")


@given(st.integers(1, 60), st.integers(1, 30), st.integers(0, 3000))
def test_any_table_fits_and_states_its_size(width, height, length):
    text = rows_text(Rows(("name",) * width, (("x" * length,) * width,) * height))
    assert len(text) <= limits.SHOWN_CHARS
    assert f"({height} row" in text
    assert "cut" in text or text.count("x") == width * height * length
