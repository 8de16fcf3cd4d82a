"""Uploaded databases and tables, kept in the workspace so that a stored trace can go on."""

import hashlib
import re
import shutil
from collections.abc import Sequence
from pathlib import Path, PurePath

from .. import workspace
from ..errors import InputError
from ..files.source import Upload, load
from ..files.table import read_table
from ..files.write import write_atomically
from ..trace import Rows
from .csv_database import database_from_tables, distinct
from .sql import Database

_SQLITE = b"SQLite format 3\0"


def keep(uploads: Sequence[Upload]) -> Path:
    """One SQLite file as it is, or a new database with a table for each CSV file."""
    if not uploads:
        raise InputError("There is nothing to make a database from. Add at least one file.")
    files = [load(upload) for upload in uploads]
    is_sqlite = any(file.data.startswith(_SQLITE) for file in files)
    if is_sqlite and len(files) > 1:
        raise InputError("A SQLite file cannot be joined with other files. Upload it alone.")
    path = _place(files)
    if not path.exists():
        if is_sqlite:
            _copy(files[0], path)
        else:
            database_from_tables(_tables(files), path)
    return path


def _place(files: Sequence[Upload]) -> Path:
    """The folder is named by content, so a new upload never changes what an old run read."""
    digest = hashlib.sha256()
    for file in files:
        digest.update(hashlib.sha256(file.name.encode()).digest() + file.data)
    name = re.sub(r"[^\w-]+", "-", "-".join(PurePath(file.name).stem for file in files))
    folder = workspace.folder("databases", "uploads") / digest.hexdigest()[:16]
    return folder / f"{name[:50].strip('-') or 'upload'}.sqlite"


def _copy(file: Upload, path: Path) -> None:
    workspace.folder("databases", "uploads", path.parent.name)
    write_atomically(path, file.data)
    try:
        Database(path)
    except InputError as error:
        shutil.rmtree(path.parent, ignore_errors=True)
        raise InputError(str(error).replace(str(path.resolve()), file.name)) from None


def _tables(files: Sequence[Upload]) -> dict[str, Rows]:
    names = distinct((PurePath(file.name).stem for file in files), "table")
    tables = zip(names, map(read_table, files), strict=True)
    return {name: Rows(table.columns, tuple(table.rows)) for name, table in tables}
