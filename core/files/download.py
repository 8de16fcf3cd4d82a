"""Public data, fetched by pinned commit and kept only if its checksum is right."""

import hashlib
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib import resources
from io import BufferedIOBase
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .. import workspace
from ..errors import InputError
from ..progress import OnDownload
from .write import write_atomically

HOST = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 30
CHINOOK = ("lerocha/chinook-database", "ChinookDatabase/DataSources/Chinook_Sqlite.sqlite")


@dataclass(frozen=True)
class PublicFile:
    """One version of one file in a GitHub repository."""

    repo: str
    commit: str
    path: str
    sha256: str
    size: int

    @property
    def url(self) -> str:
        return f"{HOST}/{self.repo}/{self.commit}/{quote(self.path)}"


def public_file(repo: str, path: str) -> PublicFile:
    """A file pinned in sources.toml."""
    source = _sources()[repo]
    size, sha256 = source["files"][path]
    return PublicFile(repo, source["commit"], path, sha256, size)


def licence(repo: str) -> str:
    """The terms under which a repository's data is published."""
    return str(_sources()[repo]["licence"])


def is_fetched(file: PublicFile) -> bool:
    """Whether the workspace holds an intact copy."""
    path = _place(file)
    try:
        return path.stat().st_size == file.size and _is_intact(file, path.read_bytes())
    except OSError:
        return False


def fetch(file: PublicFile, on_progress: OnDownload | None = None) -> Path:
    """The workspace's copy of the file, taken from the mirror or downloaded on first need."""
    if not is_fetched(file):
        mirror = workspace.mirror()
        data = _copy(file, mirror, on_progress) if mirror else _download(file, on_progress)
        workspace.folder("downloads")
        write_atomically(_place(file), data)
    return _place(file)


def chinook(on_progress: OnDownload | None = None) -> Path:
    """The Chinook sample database, a music shop."""
    return fetch(public_file(*CHINOOK), on_progress)


def _copy(file: PublicFile, mirror: Path, on_progress: OnDownload | None) -> bytes:
    path = mirror / file.repo / file.path
    try:
        with path.open("rb") as stream:
            return _read_checked(file, stream, on_progress)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot use {path}: {_cause(error)}. REDRAFT_MIRROR must name a folder laid out as "
            f"OWNER/REPO/PATH. Put a copy of {file.url} there, or unset REDRAFT_MIRROR to "
            "download it."
        ) from error


def _download(file: PublicFile, on_progress: OnDownload | None) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        with urlopen(file.url, timeout=TIMEOUT_SECONDS) as response:
            return _read_checked(file, response, on_progress)
    except (OSError, ValueError, HTTPException) as error:
        raise InputError(
            f"Cannot download {file.url}: {_cause(error)}. Nothing was kept. Try again, or get "
            f"the file another way and set REDRAFT_MIRROR to a folder that holds it as "
            f"{file.repo}/{file.path}."
        ) from error


def _read_checked(
    file: PublicFile, stream: BufferedIOBase, on_progress: OnDownload | None
) -> bytes:
    """The files are a few megabytes, so nothing touches the disk until all is verified."""
    data = bytearray()
    while block := stream.read(2**16):
        data += block
        if len(data) > file.size:
            raise ValueError(f"it is larger than the expected {file.size:,} bytes")
        if on_progress:
            on_progress(Path(file.path).name, len(data), file.size)
    if len(data) < file.size:
        raise ValueError(f"it ended after {len(data):,} of {file.size:,} bytes")
    if not _is_intact(file, bytes(data)):
        raise ValueError("its checksum is wrong, so it is damaged or another version")
    return bytes(data)


def _is_intact(file: PublicFile, data: bytes) -> bool:
    return hashlib.sha256(data).hexdigest() == file.sha256


def _place(file: PublicFile) -> Path:
    return workspace.home() / "downloads" / f"{file.sha256[:12]}-{Path(file.path).name}"


def _cause(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)


@cache
def _sources() -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath("sources.toml").read_text("utf-8"))
