"""The workspace's SQLite file, safe to share between threads and processes."""

import os
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from filelock import FileLock
from sqlite_utils.db import Database, Table

from ..errors import WorkspaceError
from .codec import to_json
from .migrations import FORMAT, migrate

_APPLICATION_ID = 0x52444654  # "RDFT"
_WAIT_SECONDS = 60
_LOG_BYTES = 2**26  # the write-ahead log shrinks to this after a large import
_PAGES = "pragma_freelist_count, pragma_page_count"
_ELSEWHERE = "or set REDRAFT_HOME to another folder"
_DAMAGED = f"it is damaged, and was left as it is. Restore it from a copy, {_ELSEWHERE}."
_NOT_WRITABLE = f"it cannot be written to. Check its permissions and its folder's, {_ELSEWHERE}."
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. What was saved is safe. Free some space and try again.",
    sqlite3.SQLITE_IOERR: "the disk failed or is full. What was saved is safe. Check the disk.",
    sqlite3.SQLITE_BUSY: "another program keeps it locked. Close that program and try again.",
    sqlite3.SQLITE_READONLY: _NOT_WRITABLE,
    sqlite3.SQLITE_CANTOPEN: _NOT_WRITABLE,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


Row = dict[str, Any]


class Connection:
    """Gives each thread its own sqlite-utils database, and turns failures into clear errors."""

    owner = ""  # the student whose view of the file this is, if it is one

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path  # what is opened: `path`, or an upgraded copy if that is read-only
        self._local = threading.local()
        self._writing = threading.RLock()  # threads queue here, faster than in SQLite's back-off
        if self._format() < FORMAT:
            if self._is_frozen():
                self._read_upgraded_copy()
            else:
                self._migrate()

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[sqlite3.Row]:
        """Return all rows of a query. Each can be read by index or by a column's name."""
        with self._explained():
            return self._db.execute(sql, _storable(values)).fetchall()

    def value(self, sql: str, values: Sequence[Any] = ()) -> Any:
        """Return the first cell of the first row, or None."""
        rows = self.rows(sql, values)
        return rows[0][0] if rows else None

    def select(
        self, table: str, where: str, values: Sequence[Any] = (), **options: Any
    ) -> list[Row]:
        """Return a table's rows. `options` are those of `rows_where`, such as `order_by`."""
        with self._explained():
            return list(self._table(table).rows_where(where, _storable(values), **options))

    def insert(self, table: str, rows: Iterable[Row], **options: Any) -> None:
        """Insert rows that all have the same keys. `options` are `replace` and `upsert`."""
        with self.transaction():
            self._table(table).insert_all(_as_lists(rows), **options)

    def update(self, table: str, key: object, changes: Row) -> None:
        with self.transaction():
            storable = dict(zip(changes, _storable(changes.values()), strict=True))
            self._table(table).update((key,), storable)

    def delete(self, table: str, where: str, values: Sequence[Any] = ()) -> None:
        with self.transaction():
            self._table(table).delete_where(where, _storable(values))

    def write(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        """Run one statement for each row of values."""
        with self.transaction():
            for values in rows:
                self._db.execute(sql, _storable(values))

    def check(self) -> None:
        """Read the whole file, and raise if it is damaged."""
        if self.value("PRAGMA quick_check(1)") != "ok":
            raise self._error(_DAMAGED)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Write all of the block or none of it.

        It takes the write lock first. `Database.atomic` takes it later, and then fails at once if
        another writer got there in between.
        """
        with self._writing, self._explained():
            if self._db.conn.in_transaction:
                yield
                return
            self._db.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._db.commit()
            finally:
                self._db.rollback()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Make all reads in the block see one moment, whatever others write."""
        if self._db.conn.in_transaction:
            yield
            return
        self._db.begin()
        try:
            yield
        finally:
            self._db.rollback()

    @property
    def _db(self) -> Database:
        held: _Held | None = getattr(self._local, "held", None)
        if held is None:
            uri = "file:" + quote(os.fsencode(self._file)) + "?immutable=1" * self._is_frozen()
            db = Database(self._connect(uri), execute_plugins=False)
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
            held = self._local.held = _Held(db)
        return held.db

    def _connect(self, uri: str, factory: Any = sqlite3.Connection) -> sqlite3.Connection:
        connection: sqlite3.Connection = sqlite3.connect(
            uri, _WAIT_SECONDS, isolation_level=None, uri=True, factory=factory
        )
        connection.row_factory = sqlite3.Row
        connection.create_function("from_hex", 1, _from_hex, deterministic=True)
        connection.create_function("casefold", 1, str.casefold, deterministic=True)
        return connection

    def _table(self, name: str) -> Table:
        return _KnownTable(self._db, name)

    def _is_frozen(self) -> bool:
        """SQLite writes beside a file even to read it, unless told that it cannot change."""
        if self._file != self.path:
            return True
        writable = all(os.access(path, os.W_OK) for path in (self.path, self.path.parent))
        return self.path.exists() and not writable and not Path(f"{self.path}-wal").exists()

    def _read_upgraded_copy(self) -> None:
        """A read-only workspace of an earlier format cannot be migrated where it lies."""
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        copy = Path(self._folder.name, self.path.name)
        try:
            shutil.copyfile(self.path, copy)
        except OSError as error:
            raise self._error(_NOT_WRITABLE) from error
        Connection(copy)._db.close()
        self._db.close()
        self._file, self._local = copy, threading.local()

    def _format(self) -> int:
        version, application, tables = self.rows(
            """SELECT user_version, application_id, (SELECT COUNT(*) FROM sqlite_master)
            FROM pragma_user_version, pragma_application_id"""
        )[0]
        if tables and application != _APPLICATION_ID:
            raise self._error(f"another program made it. Move it away, {_ELSEWHERE}.")
        if version > FORMAT:
            raise self._error(f"a newer Redraft wrote it. Upgrade Redraft, {_ELSEWHERE}.")
        return int(version)

    def _migrate(self) -> None:
        # Switching to WAL does not wait for other processes, so they take turns here.
        try:
            with FileLock(self.path.with_suffix(".lock")):
                self.rows("PRAGMA journal_mode = WAL")
                with self.transaction():
                    if self._format() < FORMAT:
                        self._db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                        migrate(self._db)
        except OSError as error:
            raise self._error(_NOT_WRITABLE) from error
        if self.value("SELECT 2 * freelist_count > page_count FROM " + _PAGES):
            with suppress(sqlite3.OperationalError):  # a file that stays large does no harm
                self._db.vacuum()
                self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if str(error).startswith("Could not decode"):  # Python's own, so it has no code
                cause = _DAMAGED
            if cause is None:
                raise
            raise self._error(cause) from error

    def _error(self, cause: str) -> WorkspaceError:
        return WorkspaceError(f"Cannot use the workspace file {self.path}: {cause}")


class _Held:
    """Closes a database when its thread or its store ends, without waiting for the collector."""

    _unless_another_threads = suppress(sqlite3.ProgrammingError)  # globals are gone at the exit

    def __init__(self, db: Database) -> None:
        self.db = db

    def __del__(self) -> None:
        with self._unless_another_threads:
            self.db.conn.close()


class _KnownTable(Table):
    """The migrations have made every table, so no statement needs to ask for that first."""

    def exists(self) -> bool:
        return True


def among(column: str, texts: Iterable[str]) -> tuple[str, str]:
    """Return SQL for "`column` is one of `texts`", and its one parameter.

    The texts travel as hexadecimal, since SQLite's JSON would end a text at a NUL.
    """
    return f"{column} IN (SELECT from_hex(value) FROM json_each(?))", to_json([*map(to_hex, texts)])


def to_hex(text: object) -> str:
    """A script may give a number as an id, which a text column stores as its digits."""
    return str(text).encode(errors="replace").hex()


def _from_hex(digits: str) -> str:
    return bytes.fromhex(digits).decode()


def _as_lists(rows: Iterable[Row]) -> Iterator[list[Any]]:
    """Yield the columns' names and then each row's values, which sqlite-utils writes fastest."""
    for number, row in enumerate(rows):
        if not number:
            yield list(row)
        yield _storable(row.values())


def _storable(values: Iterable[Any]) -> list[Any]:
    """Half of a surrogate pair, which JSON can carry and UTF-8 cannot, becomes a question mark."""
    return [
        v.encode(errors="replace").decode() if type(v) is str and not v.isascii() else v
        for v in values
    ]
