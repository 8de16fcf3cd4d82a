"""Replies already paid for. The cache is a convenience: if it breaks, calls go on without it."""

import hashlib
import json
import sqlite3
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from .. import workspace
from ..errors import WorkspaceError

FILE = "replies.sqlite"


def cache_key(*parts: Any) -> str:
    """A digest of everything that could change a reply. Order counts, as it does in a schema."""
    return hashlib.sha256(json.dumps(parts, default=dict).encode()).hexdigest()


class ReplyCache:
    """JSON by key, in a SQLite file of its own that threads and processes share."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def get(self, key: str) -> Any | None:
        row = self._execute("SELECT reply FROM replies WHERE key = ?", key)
        try:
            return json.loads(row[0]) if row else None
        except (ValueError, TypeError):
            return None

    def put(self, key: str, value: Any) -> None:
        self._execute(
            "INSERT OR REPLACE INTO replies VALUES (?, ?)", key, json.dumps(value, default=dict)
        )

    def __del__(self) -> None:
        self._close()

    def _execute(self, sql: str, *values: str) -> Any | None:
        with self._lock:
            try:
                self._connection = self._connection or _open(workspace.home() / FILE)
                return self._connection.execute(sql, values).fetchone()
            except (sqlite3.Error, OSError, WorkspaceError) as error:
                self._close()
                code = getattr(error, "sqlite_errorcode", None)
                if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    _set_aside(workspace.home() / FILE)
                return None

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


def _open(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=2, isolation_level=None, check_same_thread=False)
    try:
        with suppress(sqlite3.OperationalError):  # another process is making the same switch
            connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT)")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _set_aside(path: Path) -> None:
    """Keep a damaged file under another name, so that a new cache can start."""
    for suffix in ("", "-wal", "-shm"):
        with suppress(OSError):
            Path(f"{path}{suffix}").replace(f"{path}.damaged{suffix}")
