"""Stored grades and labels, apart from the traces that they are about."""

from collections.abc import Iterable
from typing import Any

from ..errors import InputError
from ..records import Grade, Label
from .codec import to_json
from .connection import Connection
from .runs import Runs

Item = tuple[str, int]  # a result's case id and repeat

INSERT_GRADE = "INSERT OR REPLACE INTO grades VALUES (?, ?, ?, ?, ?, ?, ?, ?)"


def grade_row(key: int, grade: Grade) -> tuple[Any, ...]:
    identity = (key, grade.grader, grade.criterion, grade.sample)
    return *identity, grade.status, grade.score, grade.reason, grade.call and to_json(grade.call)


class _OfResults:
    def __init__(self, db: Connection, runs: Runs) -> None:
        self._db = db
        self._runs = runs

    def _key(self, run_id: int, item: Item) -> int:
        sql = "SELECT id FROM results WHERE run_id = ? AND case_id = ? AND repeat = ?"
        key = self._db.value(sql, (run_id, *item))
        if key is None:
            raise InputError(f'This run has no case "{item[0]}". Check the ids against the run.')
        return int(key)


class Grades(_OfResults):
    def add(self, run: str, grades: Iterable[tuple[Item, Grade]]) -> None:
        """Store more grades for results that exist. The run's own verdicts stay as they are."""
        with self._db.transaction():
            run_id = self._runs.touch(run)
            rows = [grade_row(self._key(run_id, item), grade) for item, grade in grades]
            self._db.write(INSERT_GRADE, rows)

    def by(self, run: str, grader: str, criterion: str) -> list[tuple[Item, Grade]]:
        """One grader's grades on one criterion, in the run's order, without their calls."""
        rows = self._db.rows(
            """SELECT case_id, repeat, grades.status, grades.reason, grades.score, sample
            FROM results JOIN grades ON result_id = id
            WHERE run_id = ? AND grader = ? AND criterion = ? ORDER BY position, repeat, sample""",
            (self._runs.id(run), grader, criterion),
        )
        return [((r[0], r[1]), Grade(r[2], r[3], r[4], grader, criterion, r[5])) for r in rows]


class Labels(_OfResults):
    def add(self, run: str, labels: Iterable[Label]) -> None:
        """Store labels at once. A rater's new label takes the place of their old one."""
        with self._db.transaction():
            run_id = self._runs.touch(run)
            rows = [
                (
                    self._key(run_id, (label.case_id, label.repeat)),
                    *(label.criterion, label.rater, label.origin),
                    *(label.value, label.note, label.created),
                )
                for label in labels
            ]
            self._db.write("INSERT OR REPLACE INTO labels VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def remove(self, run: str, label: Label) -> None:
        with self._db.transaction():
            key = self._key(self._runs.touch(run), (label.case_id, label.repeat))
            self._db.write(
                "DELETE FROM labels WHERE result_id = ? AND criterion = ? AND rater = ?",
                [(key, label.criterion, label.rater)],
            )

    def all(
        self,
        run: str,
        criterion: str | None = None,
        rater: str | None = None,
        item: Item | None = None,
    ) -> list[Label]:
        """A run's labels, oldest first. Each further argument narrows them."""
        rows = self._db.rows(
            f"""SELECT case_id, criterion, rater, value, origin, note, repeat, created
            FROM results JOIN labels ON result_id = id WHERE run_id = ?
            AND criterion = COALESCE(?, criterion) AND rater = COALESCE(?, rater)
            {"AND case_id = ? AND repeat = ?" if item else ""} ORDER BY labels.rowid""",
            (self._runs.id(run), criterion, rater, *(item or ())),
        )
        return [Label(*row) for row in rows]

    def raters(self) -> list[str]:
        """Everyone who has labelled anything in this workspace."""
        return [row[0] for row in self._db.rows("SELECT DISTINCT rater FROM labels")]
