"""The schema, as numbered migrations. Append new ones; never change one that was released."""

import sqlite3
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database

_OF_RUN = "run_id INTEGER NOT NULL REFERENCES runs(id) ON DELETE CASCADE"
_OF_RESULT = "result_id INTEGER NOT NULL REFERENCES results(id) ON DELETE CASCADE"


def m001_first_tables(db: "Database | sqlite3.Connection") -> None:
    db.execute("""CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, origin TEXT NOT NULL,
        owner TEXT NOT NULL, revision INTEGER NOT NULL, record TEXT NOT NULL)""")
    db.execute(f"""CREATE TABLE results (
        id INTEGER PRIMARY KEY, {_OF_RUN}, position INTEGER NOT NULL,
        case_id TEXT NOT NULL, repeat INTEGER NOT NULL, case_group TEXT,
        status TEXT NOT NULL, score REAL, stop TEXT, troubles TEXT NOT NULL,
        calls INTEGER NOT NULL, cached_calls INTEGER NOT NULL,
        prompt_tokens INTEGER, reply_tokens INTEGER, seconds REAL NOT NULL,
        tags TEXT NOT NULL, reason TEXT NOT NULL,
        input TEXT NOT NULL, reference TEXT, output TEXT NOT NULL,
        passes TEXT NOT NULL)""")
    db.execute(f"""CREATE TABLE steps (
        {_OF_RESULT}, number INTEGER NOT NULL, kind TEXT NOT NULL, text TEXT NOT NULL,
        record TEXT NOT NULL, call TEXT, PRIMARY KEY (result_id, number))""")
    db.execute(f"""CREATE TABLE grades (
        {_OF_RESULT}, grader TEXT NOT NULL, criterion TEXT NOT NULL, sample INTEGER NOT NULL,
        status TEXT NOT NULL, score REAL, reason TEXT NOT NULL, call TEXT,
        PRIMARY KEY (result_id, grader, criterion, sample))""")
    db.execute(f"""CREATE TABLE rounds (
        {_OF_RESULT}, number INTEGER NOT NULL, status TEXT NOT NULL, score REAL,
        reason TEXT NOT NULL, problems INTEGER, feedback_problems INTEGER, calls INTEGER NOT NULL,
        PRIMARY KEY (result_id, number))""")
    db.execute(f"""CREATE TABLE labels (
        {_OF_RESULT}, criterion TEXT NOT NULL, rater TEXT NOT NULL, origin TEXT NOT NULL,
        value REAL NOT NULL, note TEXT NOT NULL, created TEXT NOT NULL,
        PRIMARY KEY (result_id, criterion, rater))""")
    db.execute("CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)")
    db.execute("CREATE UNIQUE INDEX results_by_case ON results (run_id, case_id, repeat)")
    db.execute("CREATE INDEX results_in_order ON results (run_id, position, repeat)")
    # A run's summary is read from this index, and not from the rows with all their text.
    db.execute("""CREATE INDEX results_counted ON results
        (run_id, status, score, calls, cached_calls, prompt_tokens, reply_tokens, seconds)""")


MIGRATIONS: tuple[Callable[["Database"], None], ...] = (m001_first_tables,)
FORMAT = len(MIGRATIONS)


def migrate(connection: sqlite3.Connection) -> None:
    """Apply what is missing, inside the caller's transaction."""
    done = connection.execute("PRAGMA user_version").fetchone()[0]
    if not done:  # sqlite-utils imports pandas, which would hold up a user's first command
        m001_first_tables(connection)
        done = 1
    if done < FORMAT:
        from sqlite_utils import Database, Migrations

        migrations = Migrations("redraft")
        for migration in MIGRATIONS[done:]:
            migrations()(migration)
        migrations.apply(Database(connection, execute_plugins=False))
    connection.execute(f"PRAGMA user_version = {FORMAT}")
