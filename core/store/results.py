"""Stored results: whole ones with their traces, and light rows for lists."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ..errors import InputError
from ..records import Case, Grade, Result, Status, Summary
from ..trace import Exchange, Step, Stop, Trace, Trouble
from .codec import from_json, read_call, read_step, step_record, to_json
from .connection import Connection
from .grades import INSERT_GRADE, grade_row
from .runs import Runs

_BATCH = 200  # results whose rows are in memory at once
_COLUMNS = (
    *("id", "run_id", "position", "case_id", "repeat", "case_group", "status", "score", "stop"),
    *("troubles", "calls", "cached_calls", "prompt_tokens", "reply_tokens", "seconds", "tags"),
    *("reason", "input", "reference", "output", "passes"),
)
_UPSERT = f"""INSERT INTO results ({", ".join(_COLUMNS)}) VALUES ({", ".join("?" * len(_COLUMNS))})
    ON CONFLICT (id) DO UPDATE SET {", ".join(f"{c} = excluded.{c}" for c in _COLUMNS[1:])}"""
CLUSTER = "COALESCE('group ' || case_group, 'case ' || case_id)"
# As in a comparison, an error scores 0, or the lowest score if that is less.
_SCORE = "IIF(status = 'error', (SELECT MIN(0, MIN(score)) FROM results WHERE run_id = ?1), score)"


@dataclass(frozen=True)
class Outcome:
    """A result without its trace."""

    case: Case
    repeat: int
    position: int
    output: str
    grade: Grade
    stop: Stop | None
    troubles: tuple[Trouble, ...]
    calls: int
    prompt_tokens: int | None
    reply_tokens: int | None
    seconds: float


@dataclass(frozen=True)
class Filter:
    """Which of a run's results to list. An empty field lets all through."""

    statuses: tuple[Status, ...] = ()
    trouble: Trouble | None = None
    text: str = ""  # in the case's id or input, or in any step
    case_ids: tuple[str, ...] | None = None
    items: tuple[tuple[str, int], ...] | None = None  # case ids, each with its repeat
    untroubled: bool = False

    def sql(self) -> tuple[str, list[Any]]:
        clauses: list[str] = []
        values: list[Any] = []
        for column, wanted in (("status", self.statuses or None), ("case_id", self.case_ids)):
            if wanted is not None:
                clauses.append(f"{column} IN (SELECT value FROM json_each(?))")
                values.append(to_json(wanted))
        if self.items is not None:
            pair = "json_extract(value, '$[0]'), json_extract(value, '$[1]')"
            clauses.append(f"(case_id, repeat) IN (SELECT {pair} FROM json_each(?))")
            values.append(to_json(self.items))
        if self.trouble:
            clauses.append("instr(troubles, ?)")
            values.append(self.trouble)
        if self.untroubled:
            clauses.append("troubles = ''")
        if self.text:
            clauses.append(
                """(instr(lower(case_id || ' ' || input), lower(?)) OR EXISTS (SELECT 1 FROM steps
                WHERE result_id = results.id AND instr(lower(text), lower(?))))"""
            )
            values += [self.text, self.text]
        return "".join(f" AND {clause}" for clause in clauses), values


ALL = Filter()


class Results:
    def __init__(self, db: Connection, runs: Runs) -> None:
        self._db = db
        self._runs = runs

    def save(self, run: str, results: Iterable[tuple[int, Result]]) -> None:
        """Store results, each with its case's place in the run. One replaces its earlier self."""
        with self._db.transaction():
            run_id = self._runs.touch(run)
            waiting = iter(results)
            while batch := {(r.case.id, r.repeat): (at, r) for at, r in islice(waiting, _BATCH)}:
                self._save_batch(run_id, batch.values())

    def get(self, run: str, case_id: str, repeat: int = 0) -> Result:
        values = (self._runs.id(run), case_id, repeat)
        found = self._whole("run_id = ? AND case_id = ? AND repeat = ?", values)
        if not found:
            raise InputError(f'The run "{run}" has no case "{case_id}". Pick one of its cases.')
        return found[0]

    def each(self, run: str) -> Iterator[Result]:
        """Every result in order, read one at a time."""
        keys = self._db.rows(
            "SELECT id FROM results WHERE run_id = ? ORDER BY position, repeat",
            (self._runs.id(run),),
        )
        for key in keys:
            yield from self._whole("id = ?", key)

    def outcomes(
        self, run: str, only: Filter = ALL, limit: int = -1, offset: int = 0
    ) -> list[Outcome]:
        where, values = only.sql()
        rows = self._db.rows(
            f"""SELECT * FROM results WHERE run_id = ? {where}
            ORDER BY position, repeat LIMIT ? OFFSET ?""",
            (self._runs.id(run), *values, limit, offset),
        )
        return [_outcome(row) for row in rows]

    def count(self, run: str, only: Filter = ALL, before: Outcome | None = None) -> int:
        """How many results pass the filter; with `before`, that result's index among them."""
        where, values = only.sql()
        if before:
            where += " AND (position, repeat) < (?, ?)"
            values += [before.position, before.repeat]
        sql = f"SELECT COUNT(*) FROM results WHERE run_id = ? {where}"
        return int(self._db.value(sql, (self._runs.id(run), *values)))

    def statuses(self, run: str) -> dict[tuple[str, int], Status]:
        """The status of each stored (case id, repeat)."""
        sql = "SELECT case_id, repeat, status FROM results WHERE run_id = ?"
        return {(row[0], row[1]): row[2] for row in self._db.rows(sql, (self._runs.id(run),))}

    def passes(self, run: str) -> list[tuple[str, bool]]:
        """For each result that accuracy counts: its cluster, and whether it passed."""
        rows = self._db.rows(
            f"""SELECT {CLUSTER}, status = 'pass'
            FROM results WHERE run_id = ? AND status IN ('pass', 'fail', 'error')""",
            (self._runs.id(run),),
        )
        return [(row[0], bool(row[1])) for row in rows]

    def scores(self, run: str) -> list[tuple[str, float]]:
        """For each result that the mean score counts: its cluster, and its score."""
        rows = self._db.rows(
            f"""SELECT {CLUSTER}, {_SCORE} AS value
            FROM results WHERE run_id = ?1 AND value IS NOT NULL""",
            (self._runs.id(run),),
        )
        return [(row[0], row[1]) for row in rows]

    def summary(self, run: str) -> Summary:
        counts = ", ".join(
            f"COUNT(*) FILTER (WHERE status = '{status}')"
            for status in ("pass", "fail", "error", "ungraded", "scored")
        )
        tokens = ", ".join(  # one unknown count makes the total unknown
            f"CASE WHEN COUNT({column}) = COUNT(*) AND SUM(calls) THEN SUM({column}) END"
            for column in ("prompt_tokens", "reply_tokens")
        )
        row = self._db.rows(
            f"""SELECT (SELECT COUNT(DISTINCT case_id) FROM results WHERE run_id = ?1), {counts},
            COALESCE(SUM(calls), 0), COALESCE(SUM(cached_calls), 0), {tokens}, TOTAL(seconds),
            AVG({_SCORE}) FROM results WHERE run_id = ?1""",
            (self._runs.id(run),),
        )[0]
        return Summary(run, *row)

    def _save_batch(self, run_id: int, results: Iterable[tuple[int, Result]]) -> None:
        """One statement for each table, which is several times faster than one for each row."""
        last_id = self._db.value("SELECT COALESCE(MAX(id), 0) FROM results")
        rows, replaced, keyed = [], [], []
        for position, result in results:
            key = self._db.value(
                "SELECT id FROM results WHERE run_id = ? AND case_id = ? AND repeat = ?",
                (run_id, result.case.id, result.repeat),
            )
            if key is None:
                key = last_id = last_id + 1
            else:
                replaced.append((key,))
            rows.append((key, run_id, position, *_result_row(result)))
            keyed.append((key, result))
        for table in ("steps", "grades", "rounds") if replaced else ():
            self._db.write(f"DELETE FROM {table} WHERE result_id = ?", replaced)
        self._db.write(_UPSERT, rows)
        self._db.write(
            "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)",
            (_step_row(key, step) for key, result in keyed for step in result.trace.steps),
        )
        self._db.write(INSERT_GRADE, (grade_row(key, g) for key, r in keyed for g in r.grades))
        self._db.write(
            "INSERT INTO rounds VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (row for key, r in keyed if r.round_grades for row in _round_rows(key, r)),
        )

    def _whole(self, where: str, values: Sequence[Any]) -> list[Result]:
        """A running trace is saved over and over, so its tables are read at one moment."""
        with self._db.snapshot():
            rows = self._db.rows(f"SELECT * FROM results WHERE {where}", values)
            return [self._result(row) for row in rows]

    def _result(self, row: sqlite3.Row) -> Result:
        def children(columns: str, table: str, order: str) -> list[sqlite3.Row]:
            sql = f"SELECT {columns} FROM {table} WHERE result_id = ? ORDER BY {order}"
            return self._db.rows(sql, (row["id"],))

        outcome, passes = _outcome(row), from_json(row["passes"])
        steps = children("number, kind, text, record, call", "steps", "number")
        grades = children(
            "status, reason, score, grader, criterion, sample, call", "grades", "rowid"
        )
        rounds = children("status, reason, score", "rounds", "number")
        trace = Trace(
            outcome.case.input,
            tuple(read_step(*step) for step in steps),
            outcome.stop,
            tuple(Exchange(**exchange) for exchange in passes["memory"]),
            tuple(map(tuple, passes["paths"])),
            passes["mid_pass"],
        )
        return Result(
            outcome.case,
            trace,
            outcome.grade,
            tuple(Grade(**{**dict(grade), "call": read_call(grade["call"])}) for grade in grades),
            tuple(Grade(*grade) for grade in rounds),
            outcome.repeat,
        )


def _outcome(row: sqlite3.Row) -> Outcome:
    tags = from_json(row["tags"])
    return Outcome(
        Case(row["case_id"], row["input"], row["reference"], row["case_group"], tags),
        row["repeat"],
        row["position"],
        row["output"],
        Grade(row["status"], row["reason"], row["score"]),
        row["stop"],
        tuple(row["troubles"].split()),
        row["calls"],
        row["prompt_tokens"],
        row["reply_tokens"],
        row["seconds"],
    )


def _result_row(result: Result) -> tuple[Any, ...]:
    """The columns from `case_id` on."""
    case, trace, grade, calls = result.case, result.trace, result.grade, result.trace.calls
    return (
        *(case.id, result.repeat, case.group),
        *(grade.status, grade.score, trace.stop, " ".join(trace.troubles)),
        *(len(calls), sum(call.cached for call in calls)),
        _total([call.prompt_tokens for call in calls]),
        _total([call.reply_tokens for call in calls]),
        *(trace.seconds, to_json(case.tags), grade.reason),
        *(case.input, case.reference, trace.output),
        to_json({"paths": trace.paths, "mid_pass": trace.mid_pass, "memory": trace.memory}),
    )


def _step_row(key: int, step: Step) -> tuple[Any, ...]:
    return key, step.id, step.kind, step.text, step_record(step), step.call and to_json(step.call)


def _round_rows(key: int, result: Result) -> Iterator[tuple[Any, ...]]:
    """Each round's verdict, the problems found in it, and the calls spent to reach it."""
    for turn, grade in zip(result.trace.rounds, result.round_grades, strict=False):
        found = [len(step.problems) if step else None for step in (turn.critique, turn.feedback)]
        calls = sum(1 for step in result.trace.steps[: turn.written.id + 1] if step.call)
        yield key, turn.number, grade.status, grade.score, grade.reason, *found, calls


def _total(counts: list[int | None]) -> int | None:
    return None if None in counts else sum(count or 0 for count in counts)
