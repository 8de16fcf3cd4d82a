import csv
import hashlib
import re
import sqlite3
import tomllib
from contextlib import closing
from datetime import datetime

import pytest

from redraft.datasets import FOLDER
from redraft.datasets.music_store import build

CHINOOK = "lerocha/chinook-database/ChinookDatabase/DataSources/Chinook_Sqlite.sqlite"
SETS = ["sql", "invoices", "essays", "charts", "texts"]


def cases(name):
    with (FOLDER / "cases" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def with_tuning(name):
    return cases(name) + cases(f"{name}-tuning")


def read_only(path):
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True))


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("store") / "store.db"
    build(path)
    with read_only(path) as connection:
        yield connection


@pytest.fixture(scope="module")
def chinook(mirror):
    with read_only(mirror / CHINOOK) as connection:
        yield connection


@pytest.fixture(params=["store", "chinook"])
def database(request):
    return request.getfixturevalue(request.param)


def tables(connection):
    return sorted(
        n for (n,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    )


def fingerprint(connection):
    rows = [
        connection.execute(f"SELECT * FROM {t} ORDER BY 1, 2").fetchall()
        for t in tables(connection)
    ]
    return hashlib.sha256(ascii(rows).encode()).hexdigest()[:16]


def schema(connection):
    return {
        table: (
            connection.execute(f"PRAGMA table_info({table})").fetchall(),
            sorted(key[2:5] for key in connection.execute(f"PRAGMA foreign_key_list({table})")),
        )
        for table in tables(connection)
    }


def test_the_rows_never_change(store):
    """Recorded samples were graded on exactly these rows."""
    assert fingerprint(store) == "0b75b61482a8f421"


def test_building_again_replaces_the_database(store, tmp_path):
    path = tmp_path / "new folder" / "store.db"
    build(path)
    with closing(sqlite3.connect(path)) as changed, changed:
        changed.execute("DELETE FROM InvoiceLine")
    build(path)
    with read_only(path) as rebuilt:
        assert fingerprint(rebuilt) == fingerprint(store)


def test_the_schema_is_chinooks(store, chinook):
    assert len(schema(store)) == 11
    assert schema(store) == schema(chinook)


def test_foreign_keys_hold(store):
    assert store.execute("PRAGMA foreign_key_check").fetchall() == []


def test_invoice_totals_match_their_lines(store):
    totals = store.execute(
        "SELECT Total, SUM(UnitPrice * Quantity) FROM Invoice "
        "LEFT JOIN InvoiceLine USING (InvoiceId) GROUP BY InvoiceId"
    ).fetchall()
    assert totals
    assert [total for total, _ in totals] == pytest.approx([lines for _, lines in totals])


def test_email_addresses_reach_nobody(store):
    emails = store.execute("SELECT Email FROM Customer UNION SELECT Email FROM Employee")
    assert {email.split("@")[1] for (email,) in emails} == {"example.com"}


def test_every_reference_query_has_a_telling_result(database):
    for case in with_tuning("sql"):
        rows = database.execute(case["reference"]).fetchall()
        assert rows not in ([], [(None,)], [(0,)], [(1,)]), case["id"]
        assert len(rows) <= 10, case["id"]


def test_no_ranking_has_a_tie(database):
    rankings = [c for c in with_tuning("sql") if re.search("ORDER BY|LIMIT", c["reference"])]
    assert rankings
    for case in rankings:
        parts = re.fullmatch(
            r"SELECT .+? FROM (.+) ORDER BY (.+?)( DESC|) LIMIT (\d+)", case["reference"]
        )
        assert parts, case["id"]
        source, key, direction, limit = parts.groups()
        ranked = f"SELECT {key} FROM {source} ORDER BY 1{direction} LIMIT {int(limit) + 1}"
        keys = [round(k, 6) if isinstance(k, float) else k for (k,) in database.execute(ranked)]
        assert None not in keys, case["id"]
        assert len(set(keys)) == int(limit) + 1, case["id"]


@pytest.mark.parametrize("name", SETS)
def test_tuning_cases_are_separate_and_nothing_repeats(name):
    assert cases(name)
    assert cases(f"{name}-tuning")
    for column in ["id", "input", "reference"] if name == "sql" else ["id", "input"]:
        values = [case[column] for case in with_tuning(name)]
        assert all(values)
        assert len(set(values)) == len(values)


def test_invoice_references_are_real_dates():
    for case in with_tuning("invoices"):
        due = datetime.strptime(case["reference"], "%Y/%m/%d")
        assert f"{due:%Y/%m/%d}" == case["reference"]


def test_the_lab_set_is_ten_of_the_invoices():
    lab = cases("invoices-lab")
    assert len(lab) == 10
    assert all(case in cases("invoices") for case in lab)


def test_chart_requests_name_a_bundled_table():
    named = {case["input"].split("\n\nTable: ")[1] for case in with_tuning("charts")}
    assert named == {path.stem for path in (FOLDER / "tables").glob("*.csv")}


def test_writing_tasks_end_with_their_criteria():
    for case in with_tuning("texts"):
        assert case["input"].splitlines()[-1].startswith("Criteria: ")


def test_notes_start_with_a_title():
    notes = list((FOLDER / "notes").iterdir())
    assert notes
    for note in notes:
        assert note.read_text(encoding="utf-8").startswith("# "), note.name


@pytest.mark.parametrize("task", ["sql", "invoice", "essay", "chart", "text"])
def test_each_task_has_a_rubric_marked_model_written(task):
    text = (FOLDER / "rubrics" / f"{task}.toml").read_text(encoding="utf-8")
    rubric = tomllib.loads(text)
    assert text.startswith("# Model-written")
    assert rubric["name"] == task
    assert rubric["criteria"]
    for criterion in rubric["criteria"]:
        assert criterion["question"].endswith("?")
        if "scale" in criterion:
            assert str(criterion["pass_from"]) in criterion["scale"]
