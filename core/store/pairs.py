"""What comparing runs asks of the store. Each answer is one light row a case, or fewer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import Store
from .codec import to_json


@dataclass(frozen=True)
class Metric:
    """Which grade to compare: the run's verdict, one grader's criterion, or the first draft's."""

    grader: str = ""
    criterion: str = ""
    first_draft: bool = False


VERDICT = Metric()


class Scale(NamedTuple):
    """What kinds of grade a run holds."""

    scored: int
    decided: int  # passes and fails
    lowest: float | None
    highest: float | None


class CaseValue(NamedTuple):
    """One case of one run, over its repeats."""

    case_id: str
    position: int
    group: str | None
    value: float | None  # None when no repeat was graded
    flaky: int  # 1 when its repeats were graded differently


class Usage(NamedTuple):
    """The tokens that one result spent on one model."""

    case_id: str
    repeat: int
    model: str
    prompt_tokens: int | None
    reply_tokens: int | None


def scale(store: Store, run: str, metric: Metric = VERDICT) -> Scale:
    source, values = _graded(store, run, metric)
    sql = f"""SELECT COUNT(*) FILTER (WHERE status = 'scored'),
        COUNT(*) FILTER (WHERE status IN ('pass', 'fail')), MIN(score), MAX(score)
        FROM ({source})"""
    return Scale(*store.db.rows(sql, values)[0])


def case_values(
    store: Store, run: str, metric: Metric = VERDICT, error_score: float | None = None
) -> list[CaseValue]:
    """Each case's share of passes or, given the score that an error gets, its mean score."""
    source, values = _graded(store, run, metric)
    value = "CASE status WHEN 'pass' THEN 1.0 WHEN 'fail' THEN 0.0 WHEN 'error' THEN 0.0 END"
    if error_score is not None:
        value = """CASE status WHEN 'error' THEN ? WHEN 'ungraded' THEN NULL
            ELSE COALESCE(score, status = 'pass') END"""
        values = [error_score, *values]
    sql = f"""SELECT case_id, position, case_group, AVG(value), IFNULL(MIN(value) < MAX(value), 0)
        FROM (SELECT *, {value} AS value FROM ({source})) GROUP BY case_id"""
    return list(map(CaseValue._make, store.db.rows(sql, values)))


def mismatched(store: Store, a: str, b: str) -> set[str]:
    """Ids that stand for another input or reference in B. A text that one run lacks is no clash."""
    rows = store.db.rows(
        """SELECT a.case_id FROM results a JOIN results b
        ON b.id = (SELECT id FROM results WHERE run_id = ?2 AND case_id = a.case_id LIMIT 1)
        WHERE a.run_id = ?1 AND (NULLIF(TRIM(a.input), '') != NULLIF(TRIM(b.input), '')
            OR NULLIF(TRIM(a.reference), '') != NULLIF(TRIM(b.reference), ''))""",
        (store.runs.id(a), store.runs.id(b)),
    )
    return {row[0] for row in rows}


def inputs(store: Store, runs: Sequence[str], case_ids: Sequence[str]) -> dict[str, str]:
    """The start of each case's input, for a list."""
    rows = store.db.rows(
        """SELECT case_id, substr(input, 1, 100) FROM results
        WHERE run_id IN (SELECT value FROM json_each(?))
        AND case_id IN (SELECT value FROM json_each(?))""",
        (to_json([store.runs.id(run) for run in runs]), to_json(case_ids)),
    )
    return {row[0]: row[1] for row in rows}


def criteria(store: Store, run: str) -> list[Metric]:
    """Every grader and criterion that has graded something in the run."""
    rows = store.db.rows(
        """SELECT DISTINCT grader, criterion FROM results JOIN grades ON result_id = id
        WHERE run_id = ?""",
        (store.runs.id(run),),
    )
    return [Metric(*row) for row in rows]


def tags(store: Store, run: str) -> list[tuple[str, str, str]]:
    """(tag, value, case id) for every tag of every case."""
    rows = store.db.rows(
        """SELECT DISTINCT tag.key, tag.value, case_id FROM results, json_each(tags) AS tag
        WHERE run_id = ? AND tag.value != ''""",
        (store.runs.id(run),),
    )
    return [(row[0], str(row[1]), row[2]) for row in rows]


def failures(store: Store, run: str) -> list[tuple[str, str, str]]:
    """(case id, status, the start of the reason) for every result that did not pass."""
    rows = store.db.rows(
        """SELECT case_id, status, substr(reason, 1, 200) FROM results
        WHERE run_id = ? AND status IN ('fail', 'error') ORDER BY position, repeat""",
        (store.runs.id(run),),
    )
    return [(row[0], row[1], row[2]) for row in rows]


def effort(store: Store, run: str) -> list[tuple[str, int, int | None, float]]:
    """(case id, calls, tokens, seconds) for every result."""
    rows = store.db.rows(
        """SELECT case_id, calls, prompt_tokens + reply_tokens, seconds FROM results
        WHERE run_id = ?""",
        (store.runs.id(run),),
    )
    return [(row[0], row[1], row[2], row[3]) for row in rows]


def usage(store: Store, run: str, only_model: str = "") -> list[Usage]:
    """Tokens by result and model. Naming a run's only model saves reading every call."""
    if only_model:
        sql = """SELECT case_id, repeat, ?, prompt_tokens, reply_tokens FROM results
            WHERE run_id = ? AND calls"""
        return list(map(Usage._make, store.db.rows(sql, (only_model, store.runs.id(run)))))
    sql = """SELECT case_id, repeat, json_extract(call, '$.model'),
        json_extract(call, '$.prompt_tokens'), json_extract(call, '$.reply_tokens')
        FROM results JOIN steps ON result_id = id WHERE run_id = ? AND call IS NOT NULL"""
    return list(map(Usage._make, store.db.rows(sql, (store.runs.id(run),))))


def queries(store: Store, run: str) -> list[tuple[str, bool]]:
    """(case id, whether it ran) for each use of a database tool. Skipped ones are left out."""
    rows = store.db.rows(
        """SELECT case_id, json_array_length(seen.record, '$.problems') = 0
        FROM results JOIN steps action ON action.result_id = id
        JOIN steps seen ON seen.result_id = id AND seen.number = (
            SELECT MIN(number) FROM steps
            WHERE result_id = id AND kind = 'observation' AND number > action.number
            AND IFNULL(json_extract(record, '$.parent'), action.number) = action.number)
        WHERE run_id = ? AND action.kind = 'action' AND seen.text NOT LIKE 'Not run, because%'
        AND json_extract(action.record, '$.detail.tool') IN ('sql', 'ask_database')""",
        (store.runs.id(run),),
    )
    return [(row[0], bool(row[1])) for row in rows]


def _graded(store: Store, run: str, metric: Metric) -> tuple[str, list[Any]]:
    """SQL for each result's status and score on the metric."""
    join, values = "", []
    status, score = "r.status", "r.score"
    if metric.first_draft:  # a result with a single round has no rows in `rounds`
        join = "LEFT JOIN rounds g ON g.result_id = r.id AND g.number = 0"
        status, score = "COALESCE(g.status, r.status)", "IIF(g.status IS NULL, r.score, g.score)"
    elif metric.grader:  # no grader sees a result without an output, and it fails them all
        join = """LEFT JOIN grades g
            ON g.result_id = r.id AND g.grader = ? AND g.criterion = ? AND g.sample = 0"""
        no_output = "r.status = 'error' OR (r.status = 'fail' AND r.output = '')"
        status, score = f"COALESCE(g.status, IIF({no_output}, 'error', 'ungraded'))", "g.score"
        values = [metric.grader, metric.criterion]
    sql = f"""SELECT case_id, position, case_group, {status} AS status, {score} AS score
        FROM results r {join} WHERE run_id = ?"""
    return sql, [*values, store.runs.id(run)]
