"""The workspace's SQLite file, safe to share between threads and processes."""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..errors import WorkspaceError
from .migrations import FORMAT, migrate

_APPLICATION_ID = 0x52444654  # "RDFT"
_WAIT_SECONDS = 60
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


class Connection:
    """Gives each thread its own SQLite connection, and turns disk failures into clear errors."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        self._writing = threading.RLock()  # threads queue here, faster than in SQLite's back-off
        if self._format() < FORMAT:
            self._migrate()

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[sqlite3.Row]:
        with self._explained():
            return self._sqlite.execute(sql, _storable(values)).fetchall()

    def value(self, sql: str, values: Sequence[Any] = ()) -> Any:
        """The first cell of the first row, or None."""
        rows = self.rows(sql, values)
        return rows[0][0] if rows else None

    def write(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        """Run one statement for each row of values."""
        with self.transaction():
            self._sqlite.executemany(sql, map(_storable, rows))

    def check(self) -> None:
        """Read the whole file, and raise if it is damaged."""
        if self.value("PRAGMA quick_check(1)") != "ok":
            raise self._error(_DAMAGED)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block or none of it. It takes the write lock first, so no write is lost."""
        with self._writing, self._explained():
            if self._sqlite.in_transaction:
                yield
                return
            self._sqlite.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._sqlite.commit()
            finally:
                self._sqlite.rollback()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads in the block all see one moment, whatever others write. It is not for writing."""
        if self._sqlite.in_transaction:
            yield
            return
        self.rows("BEGIN")
        try:
            yield
        finally:
            self._sqlite.rollback()

    @property
    def _sqlite(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = sqlite3.connect(self._uri(), _WAIT_SECONDS, isolation_level=None, uri=True)
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA synchronous = NORMAL")
            self._local.connection = connection
        return connection

    def _uri(self) -> str:
        """SQLite writes beside a file even to read it, unless told that it cannot change."""
        writable = all(os.access(path, os.W_OK) for path in (self.path, self.path.parent))
        frozen = self.path.exists() and not writable and not Path(f"{self.path}-wal").exists()
        return "file:" + quote(os.fsencode(self.path)) + "?immutable=1" * frozen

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
        from filelock import FileLock

        # Switching to WAL does not wait for other processes, so they take turns here.
        try:
            with FileLock(self.path.with_suffix(".lock")):
                self.rows("PRAGMA journal_mode = WAL")
                with self.transaction():
                    if self._format() < FORMAT:
                        self._sqlite.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                        migrate(self._sqlite)
        except OSError as error:
            raise self._error(_NOT_WRITABLE) from error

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


def _storable(values: Sequence[Any]) -> list[Any]:
    """Half of a surrogate pair, which JSON can carry and UTF-8 cannot, becomes a question mark."""
    return [
        v.encode(errors="replace").decode() if type(v) is str and not v.isascii() else v
        for v in values
    ]
