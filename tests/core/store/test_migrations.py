import sqlite3
from contextlib import closing

from sqlite_utils import Database

from redraft.core.store import Store
from redraft.core.store.migrations import MIGRATIONS


def schema(connection):
    sql = "SELECT name, sql FROM sqlite_master WHERE tbl_name != '_sqlite_migrations' ORDER BY name"
    return connection.execute(sql).fetchall()


def test_a_new_workspace_is_what_the_migrations_make_through_sqlite_utils(tmp_path):
    migrated = Database(memory=True)
    for migration in MIGRATIONS:
        migration(migrated)
    with closing(sqlite3.connect(Store(tmp_path / "new.sqlite").db.path)) as new:
        assert schema(new) == schema(migrated) != []
