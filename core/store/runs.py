"""Stored runs."""

import difflib
import time
from collections.abc import Sequence
from dataclasses import replace

from .. import limits
from ..errors import InputError
from ..records import GraderInfo, Origin, Run
from .codec import read_run, to_json
from .connection import Connection


class Runs:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def all(
        self, origins: Sequence[Origin] = ("live", "sample", "import", "study"), owner: str = ""
    ) -> list[Run]:
        """Runs of these origins, newest first. The samples come last, whenever they were loaded."""
        rows = self._db.rows(
            """SELECT name, revision, record FROM runs
            WHERE origin IN (SELECT value FROM json_each(?)) AND owner = ?
            ORDER BY origin = 'sample', id DESC""",
            (to_json(origins), owner),
        )
        return [read_run(*row) for row in rows]

    def find(self, name: str) -> Run | None:
        rows = self._db.rows("SELECT name, revision, record FROM runs WHERE name = ?", (name,))
        return read_run(*rows[0]) if rows else None

    def get(self, name: str) -> Run:
        run = self.find(name)
        if run is None:
            raise self._missing(name)
        return run

    def id(self, name: str) -> int:
        """The key that other tables know a run by."""
        key = self._db.value("SELECT id FROM runs WHERE name = ?", (name,))
        if key is None:
            raise self._missing(name)
        return int(key)

    def create(self, run: Run) -> None:
        with self._db.transaction():
            self.check_new(run.name)
            # Revisions start from the clock, so a name that is used again never repeats one.
            self._db.write(
                "INSERT INTO runs (name, origin, owner, revision, record) VALUES (?, ?, ?, ?, ?)",
                [(run.name, run.origin, run.owner, time.time_ns() // 1000, to_json(run))],
            )

    def update(self, run: Run) -> None:
        self._db.write(
            "UPDATE runs SET record = ?, revision = revision + 1 WHERE id = ?",
            [(to_json(run), self.id(run.name))],
        )

    def add_grader(self, name: str, grader: GraderInfo) -> None:
        """Note a grader that joins after the run. It takes the place of one of the same name."""
        with self._db.transaction():
            run = self.get(name)
            graders = {info.name: info for info in (*run.graders, grader)}
            self.update(replace(run, graders=tuple(graders.values())))

    def touch(self, name: str) -> int:
        """Mark a run as changed, and return its key."""
        key = self.id(name)
        self._db.write("UPDATE runs SET revision = revision + 1 WHERE id = ?", [(key,)])
        return key

    def rename(self, name: str, new_name: str) -> None:
        with self._db.transaction():
            self.check_new(new_name)
            self.update(replace(self.get(name), title=""))
            self._db.write("UPDATE runs SET name = ? WHERE name = ?", [(new_name, name)])
            self._db.write(
                """UPDATE runs SET record = json_set(record, '$.fork.run', ?)
                WHERE json_extract(record, '$.fork.run') = ?""",
                [(new_name, name)],
            )

    def delete(self, name: str) -> None:
        """Remove a run with its traces, grades and labels."""
        self._db.write("DELETE FROM runs WHERE id = ?", [(self.id(name),)])

    def free_name(self, wanted: str) -> str:
        """`wanted`, with a number after it if a run has that name already."""
        name, number = wanted, 1
        while self.find(name):
            number += 1
            name = f"{wanted}-{number}"
        return name

    def check_new(self, name: str) -> None:
        limits.check_name(name, "run")
        if self.find(name):
            raise InputError(f'A run named "{name}" exists already. Choose another name.')

    def _missing(self, name: str) -> InputError:
        names = [row[0] for row in self._db.rows("SELECT name FROM runs WHERE origin != 'typed'")]
        close = difflib.get_close_matches(name, names, n=1)
        guess = f' Did you mean "{close[0]}"?' if close else ""
        return InputError(f'There is no run named "{name}".{guess} `redraft runs` lists them.')
