"""Full-text search over a folder of Markdown and text files."""

import re
import sqlite3
import textwrap
import threading
import weakref
from collections.abc import Iterator
from pathlib import Path

from .. import limits
from ..errors import InputError
from ..files.source import read_text
from ..trace import Source, Sources
from .search import content_words

_PASSAGE_CHARS = 700
_QUERY_WORDS = 64
_HEADING = re.compile(r"^#{1,6}[ \t]+(\S.*)$|^(\w.*)\n={3,}[ \t]*$", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A---\n\w+:.*?\n---\n", re.DOTALL)
_FENCED = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)


class Documents:
    """The .md and .txt files under a folder, indexed once in memory. Thread-safe."""

    def __init__(self, folder: str | Path, origin: str | None = None) -> None:
        self.folder = Path(folder).expanduser().resolve()
        self.origin = origin or self.folder.name
        files = _files(self.folder)
        self._lock = threading.Lock()
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._index.close)
        self._index.execute(
            "CREATE VIRTUAL TABLE passages USING fts5("
            "title, text, document UNINDEXED, tokenize = 'porter unicode61 remove_diacritics 2')"
        )
        for number, file in enumerate(files):
            title, body = _title_and_body(read_text(file), file.name)
            self._index.executemany(
                "INSERT INTO passages VALUES (?, ?, ?)",
                ((title, passage, number) for passage in _passages(body)),
            )
        self._index.commit()

    def search(self, query: str, limit: int = 3) -> Sources:
        """The best passage of each of the documents that best match any word of the query."""
        match = " OR ".join(f'"{word}"' for word in content_words(query)[:_QUERY_WORDS])
        best: dict[int, Source] = {}
        if match:
            with self._lock:
                for document, title, text in self._index.execute(
                    "SELECT document, title, text FROM passages WHERE passages MATCH ?"
                    " ORDER BY bm25(passages, 2.0, 1.0), rowid",
                    (match,),
                ):
                    if len(best) >= limit:
                        break
                    best.setdefault(document, Source(title, text))
        return Sources(query, self.origin, tuple(best.values()))


def _files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"There is no folder at {folder}. Name a folder of .md or .txt files.")
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (".md", ".markdown", ".txt")
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
    )
    if not files:
        raise InputError(f"{folder} holds no .md or .txt files. Add some, or name another folder.")
    if sum(file.stat().st_size for file in files) > limits.FILE_BYTES:
        raise InputError(
            f"{folder} holds over {limits.FILE_BYTES // 2**20} MB of text. Name a smaller folder."
        )
    return files


def _title_and_body(text: str, file_name: str) -> tuple[str, str]:
    text = _FRONT_MATTER.sub("", text)
    heading = _HEADING.search(_FENCED.sub("", text))
    if not heading:
        return file_name.encode(errors="replace").decode(), text
    title = (heading[1] or heading[2]).strip().removesuffix(" #")[:200]
    return title, text.replace(heading[0], "", 1).strip() or title


def _passages(text: str) -> Iterator[str]:
    """Whole paragraphs where they fit, or else whole sentences. A heading starts a passage."""
    passage, only_a_heading = "", False
    for piece in _pieces(text):
        full = len(passage) + len(piece) >= _PASSAGE_CHARS or piece.startswith("#")
        if passage and full and not only_a_heading:
            yield passage
            passage = ""
        only_a_heading = not passage and bool(_HEADING.fullmatch(piece))
        passage = f"{passage} {piece}".strip()
    if passage:
        yield passage


def _pieces(text: str) -> Iterator[str]:
    for block in re.split(r"\n[ \t]*\n", text):
        paragraph = " ".join(block.split())
        fits = len(paragraph) <= _PASSAGE_CHARS
        for part in [paragraph] if fits else re.split(r"(?<=[.!?]) ", paragraph):
            yield from (
                [part] if len(part) <= _PASSAGE_CHARS else textwrap.wrap(part, _PASSAGE_CHARS)
            )
