import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from redraft.core.errors import InputError
from redraft.core.tools.csv_database import database_from_tables
from redraft.core.tools.schema import quoted
from redraft.core.trace import Rows


def test_numbers_become_numbers_unless_that_would_spoil_them(tmp_path):
    rows = (("1", "1.5", "007", "1" * 25, "nan"), ("", " 2 ", "12", "3"))
    database = database_from_tables({"t": Rows(tuple("abcde"), rows)}, tmp_path / "new" / "t.db")
    assert database.query("SELECT * FROM t").rows == (
        (1, 1.5, "007", "1" * 25, "nan"),
        (None, 2.0, "12", "3", None),
    )


def test_a_failure_keeps_the_old_file(tmp_path):
    path, good = tmp_path / "t.db", Rows(("a",), ((1,),))
    database_from_tables({"old": good}, path)
    with pytest.raises(InputError, match="longer than its header"):
        database_from_tables({"new": good, "bad": Rows(("a",), ((1, 2),))}, path)
    assert list(tmp_path.iterdir()) == [path]
    assert b"old" in path.read_bytes()


NAMES = st.text(max_size=6) | st.sampled_from(["a", "A", "a_2", "select", "sqlite_x", "if", '"'])


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sets(NAMES, min_size=1, max_size=3), st.lists(NAMES, min_size=1, max_size=5))
def test_any_names_work(tmp_path, names, columns):
    table = Rows(tuple(columns), (tuple(range(len(columns))),))
    database = database_from_tables(dict.fromkeys(names, table), tmp_path / "t.db")
    assert len(database.tables()) == len(names)
    for made in database.tables():
        listed = ", ".join(quoted(column.name) for column in made.columns)
        assert database.query(f"SELECT {listed} FROM {quoted(made.name)}").rows == table.rows
