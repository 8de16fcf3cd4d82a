"""Runs model-written SQL, in a worker.

It has a process of its own because SQLite's memory limit covers a whole process, and because one
slow function call cannot be interrupted. It imports only the standard library, to start quickly.
"""

import math
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import Any

READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE}
UNSAFE_FUNCTIONS = {"load_extension", "fts3_tokenizer"}
SCHEMA_PRAGMAS = {
    "table_info",
    "table_xinfo",
    "table_list",
    "foreign_key_list",
    "index_list",
    "index_info",
}
FULL_TEXT_PRAGMAS = {"data_version", "page_size"}  # full-text tables read these
CELL_OVERHEAD = 8


def authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    """Let SQLite read, and nothing else."""
    if action == sqlite3.SQLITE_FUNCTION:
        allowed = second not in UNSAFE_FUNCTIONS
    elif action == sqlite3.SQLITE_PRAGMA:
        name = (first or "").lower()
        allowed = name in SCHEMA_PRAGMAS or (name in FULL_TEXT_PRAGMAS and second is None)
    elif action == sqlite3.SQLITE_UPDATE:
        allowed = first == "sqlite_master"  # asked, but not done, on opening json_each and its kin
    else:
        allowed = action in READING
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def address(path: Path) -> str:
    """A read-only URI. For a WAL database, `mode=ro` alone would still write files beside it."""
    with path.open("rb") as file:
        uses_wal = file.read(19)[18:] == b"\x02"
    uri = f"{path.as_uri()}?mode=ro"
    if not uses_wal:
        return uri
    log, index = Path(f"{path}-wal"), Path(f"{path}-shm")
    if not log.exists() or not log.stat().st_size:
        return f"{uri}&immutable=1"
    # A log that was copied without its index can only be read by making the index.
    return f"{uri}&readonly_shm=1" if index.exists() else uri


def connect(request: dict[str, Any]) -> sqlite3.Connection:
    uri, seconds = address(Path(request["path"])), request["seconds"]
    connection = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=seconds / 2)
    connection.text_factory = lambda data: data.decode(errors="replace")
    connection.execute(f"PRAGMA hard_heap_limit = {int(request['memory'])}")
    connection.execute("PRAGMA temp_store = MEMORY")
    connection.execute("PRAGMA query_only = ON")
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, request["bytes"])
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    deadline = time.monotonic() + seconds
    connection.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
    return connection


def cell(value: object) -> object:
    if isinstance(value, bytes):
        return f"<BLOB, {len(value):,} bytes>"
    if isinstance(value, float) and math.isinf(value):
        return "Inf" if value > 0 else "-Inf"
    return value


def query(connection: sqlite3.Connection, request: dict[str, Any]) -> dict[str, Any]:
    connection.set_authorizer(authorize)
    cursor = connection.execute(request["sql"])
    if cursor.description is None:
        return {"error": "EMPTY", "message": ""}
    columns = [column[0] for column in cursor.description]
    rows: list[list[object]] = []
    size = 0
    for raw in cursor:
        row = [cell(value) for value in raw]
        size += sum(CELL_OVERHEAD + (len(v) if isinstance(v, str) else 0) for v in row)
        if size > request["bytes"] and not rows:
            raise MemoryError
        if size > request["bytes"] or len(rows) == request["rows"]:
            return {"columns": columns, "rows": rows, "cut": True}
        rows.append(row)
    return {"columns": columns, "rows": rows, "cut": False}


def tables(connection: sqlite3.Connection) -> dict[str, Any]:
    found = []
    for name, kind in connection.execute(
        "SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view')"
        " AND name NOT GLOB 'sqlite_*' ORDER BY name COLLATE NOCASE"
    ).fetchall():
        try:
            columns = connection.execute(
                "SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden != 1", (name,)
            ).fetchall()
            keys = connection.execute(
                'SELECT "from", "table", "to", seq FROM pragma_foreign_key_list(?)', (name,)
            ).fetchall()
        except sqlite3.OperationalError:  # a view of a dropped table, or a missing extension
            columns, keys = [], []
        found.append({"name": name, "is_view": kind == "view", "columns": columns, "keys": keys})
    return {"tables": found}


def answer(request: dict[str, Any]) -> dict[str, Any]:
    try:
        with closing(connect(request)) as connection:
            return query(connection, request) if "sql" in request else tables(connection)
    except MemoryError:
        return {"error": "SQLITE_NOMEM", "message": ""}
    except OSError as error:
        return {"error": "SQLITE_CANTOPEN", "message": error.strerror}
    except (sqlite3.Error, ValueError) as error:
        return {"error": getattr(error, "sqlite_errorname", ""), "message": str(error)}
