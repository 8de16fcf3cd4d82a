"""The data that ships with Redraft, found by name."""

import hashlib
import os
import re
import threading
from pathlib import Path

from redraft import datasets

from .. import workspace
from ..errors import WorkspaceError

_building = threading.Lock()


def files(folder: str) -> dict[str, Path]:
    """The files of one of `cases`, `rubrics`, `tables`, `versions` and `samples`, by name.

    Cases, rubrics and versions in the workspace's folder of that name are found too, and win.
    """
    paths = sorted((datasets.FOLDER / folder).glob("*.*"))
    found = {path.name.split(".")[0]: path for path in paths}
    if folder in ("cases", "rubrics", "versions"):
        own = sorted(workspace.own_folder(folder, make=False).glob("[!.]*.*"))
        found.update({path.stem: path for path in own if path.is_file()})
    return found


def locate(folder: str, name_or_path: str | Path) -> Path:
    """The user's file if there is one, or else the one of that name among `files`."""
    path = Path(name_or_path).expanduser()
    return path if path.is_file() else files(folder).get(str(name_or_path), path)


def sample_of(run_name: str) -> str:
    """The sample that a run records. A later recording in one workspace has a number added."""
    return re.sub(r"-\d+$", "", run_name)


def notes() -> Path:
    return datasets.FOLDER / "notes"


def music_store() -> Path:
    """The music store database, built in the workspace on first use."""
    sources = [datasets.FOLDER / "music_store.py", *sorted((datasets.FOLDER / "music").glob("*.*"))]
    edition = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:8]
    path = workspace.folder("databases") / f"music-store-{edition}.sqlite"
    with _building:
        if not path.exists():
            _build(path)
    return path


def _build(path: Path) -> None:
    import sqlite3

    from redraft.datasets.music_store import build

    partial = path.with_suffix(f".{os.getpid()}.partial")
    try:
        build(partial)
        partial.replace(path)
    except (OSError, sqlite3.Error) as error:
        raise WorkspaceError(
            f"Cannot build the music store in {path.parent}: {error}. "
            "Free some space, or set REDRAFT_HOME to a folder that you can write to."
        ) from error
    finally:
        partial.unlink(missing_ok=True)
