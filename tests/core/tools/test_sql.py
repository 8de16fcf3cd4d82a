import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from redraft.core import limits
from redraft.core.errors import InputError, ToolError
from redraft.core.tools.sql import Column, Database
from redraft.core.trace import Rows

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_reads_rows(shop):
    assert shop.query("SELECT Name FROM Artist; -- all") == Rows(
        ("Name",), (("AC/DC",), ("Queen",))
    )
    assert shop.query("SELECT 'DROP; TABLE'").rows == (("DROP; TABLE",),)
    assert shop.query("SELECT value FROM json_each('[7]')").rows == ((7,),)
    assert len(shop.query("PRAGMA table_info(Artist)").rows) == 2


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM Artist",
        "UPDATE Artist SET Name = 'x' RETURNING *",
        "WITH a AS (SELECT 9, 'x') INSERT INTO Artist SELECT * FROM a",
        "DROP TABLE Artist",
        "ALTER TABLE Artist ADD x",
        "CREATE TEMP TABLE t (x)",
        "ATTACH '{folder}/new.db' AS new",
        "VACUUM INTO '{folder}/copy.db'",
        "VACUUM",
        "ANALYZE",
        "BEGIN EXCLUSIVE",
        "PRAGMA journal_mode = WAL",
        "PRAGMA query_only = OFF",
        "PRAGMA hard_heap_limit = 1",
        "SELECT load_extension('{folder}/none')",
    ],
)
def test_cannot_write(shop, tmp_path, sql):
    before = files(tmp_path)
    with pytest.raises(ToolError, match="read-only"):
        shop.query(sql.format(folder=tmp_path))
    assert files(tmp_path) == before


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT 1; DROP TABLE Artist", "one statement"),
        ("-- nothing", "no query"),
        ("SELECT Nme FROM Artist", "no such column: Nme"),
        ("SELECT ?", "bindings"),
        ("SELECT '\0'", "null"),
        ("SELECT zeroblob(1000000000)", "memory"),
        ("SELECT replace(hex(zeroblob(50000)), '0', hex(zeroblob(50000)))", "memory"),
        (
            ENDLESS + "SELECT group_concat(hex(zeroblob(5000))) FROM (SELECT i FROM n LIMIT 9000)",
            "memory",
        ),
        (ENDLESS + "SELECT zeroblob(1000000) || i FROM n ORDER BY -i", "memory"),
    ],
)
def test_failures_are_plain_and_leave_it_working(shop, sql, message):
    with pytest.raises(ToolError, match=message):
        shop.query(sql)
    assert shop.query("SELECT 1").rows == ((1,),)


@pytest.mark.parametrize(
    "sql",
    [
        ENDLESS + "SELECT count(*) FROM n",
        "SELECT instr(hex(zeroblob(5000000)), hex(zeroblob(2000000)) || 'x')",  # one slow call
    ],
)
def test_runaways_are_stopped(shop, monkeypatch, sql):
    with monkeypatch.context() as patch, pytest.raises(ToolError, match="was stopped"):
        patch.setattr(limits, "QUERY_SECONDS", 0.1)
        shop.query(sql)
    assert shop.query("SELECT 1").rows == ((1,),)


def test_large_results_are_cut(shop, monkeypatch):
    endless = shop.query(ENDLESS + "SELECT i FROM n")
    assert endless.cut and len(endless.rows) == limits.QUERY_ROWS
    assert not shop.query(ENDLESS + f"SELECT i FROM n LIMIT {limits.QUERY_ROWS}").cut
    monkeypatch.setattr(limits, "QUERY_BYTES", 10_000)
    wide = shop.query(ENDLESS + "SELECT hex(zeroblob(1500)) FROM n")
    assert wide.cut and len(wide.rows) == 3


def test_odd_values(shop):
    rows = shop.query("SELECT x'0102', CAST(x'41ff' AS TEXT), 9e999, NULL, 1.5").rows
    assert rows == (("<BLOB, 2 bytes>", "A\ufffd", "Inf", None, 1.5),)


def test_wal_files_are_read_and_left_alone(make_database, tmp_path):
    database = make_database("PRAGMA journal_mode = WAL; CREATE TABLE t (x)", "a ?#%.db")
    assert database.query("SELECT * FROM t").rows == ()
    assert list(files(tmp_path)) == ["a ?#%.db"]
    with closing(sqlite3.connect(database.path, isolation_level=None)) as writer:
        writer.execute("INSERT INTO t VALUES (1)")
        before = files(tmp_path)
        assert database.query("SELECT * FROM t").rows == ((1,),)
        assert files(tmp_path) == before


def test_bad_files(shop, tmp_path):
    whole = shop.path.read_bytes()
    for content in (b"", b"a,b\n1,2\n" * 50, whole[:5000], whole[:100] + b"\xff" * 20000):
        (tmp_path / "bad.db").write_bytes(content)
        with pytest.raises(InputError, match=r"bad\.db"):
            Database(tmp_path / "bad.db")
    for path in (tmp_path, tmp_path / "missing.db"):
        with pytest.raises(InputError, match="no database file"):
            Database(path)


def test_tables(shop, make_database):
    assert shop.tables()[0].columns[0] == Column("AlbumId", "INTEGER", True)
    assert shop.tables()[0].columns[2].references == ("Artist", "ArtistId")
    odd = make_database(
        """CREATE TABLE "a ""b" (x, y AS (x + 1)); CREATE TABLE gone (x);
        CREATE VIEW broken AS SELECT x FROM gone; DROP TABLE gone;
        CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('hi there');""",
        "odd.db",
    )
    found = {t.name: (t.is_view, [c.name for c in t.columns]) for t in odd.tables()}
    assert found['a "b'] == (False, ["x", "y"])
    assert found["broken"] == (True, [])
    assert odd.query("SELECT body FROM notes WHERE notes MATCH 'hi'").rows == (("hi there",),)


def test_threads_get_their_own_answers(shop):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda n: shop.query(f"SELECT {n}").rows[0][0], range(64)))
    assert answers == list(range(64))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["", "SELECT ", "DELETE FROM Artist --"]), st.text(st.characters()))
def test_any_text_gives_rows_or_a_tool_error(shop, start, rest):
    before = shop.path.read_bytes()
    try:
        assert shop.query(start + rest).columns
    except ToolError as error:
        assert "crashed" not in str(error)
    assert shop.path.read_bytes() == before
