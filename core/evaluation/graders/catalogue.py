"""Graders by name. They alone see a case's reference."""

import asyncio
import math
import numbers
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Protocol, get_args

from ...engine.budget import Budget
from ...errors import InputError, suggest
from ...files.numerals import number_readings
from ...records import Case, Grade, GraderInfo, Status
from ...strategies import strategy_of
from ...systems.calling import awaited
from ...systems.code_digest import code_digest
from ...systems.function import function_name
from ...tasks import task_of
from ...tasks.chart import draw
from ...tasks.essay import check_citations, retrieved_in
from ...tools.data_sources import open_database
from ...trace import Trace
from ...version import Version
from . import queries, values
from .accepted import accepted_answers, against_any
from .arguments import called_with_arguments

Check = Callable[[Case, Trace], Grade]
USE_A_DATABASE = ("sql", "answer")
_ONLY_READ = ("exact", "text", "number", "choice", "date", "json", "citations")


class Grader(Protocol):
    @property
    def info(self) -> GraderInfo: ...

    def grade(self, case: Case, trace: Trace, budget: Budget) -> Sequence[Grade]:
        """One grade for each criterion, of the trace's output."""
        ...


class CodeGrader:
    """A check made by a program. If the program fails, the output is ungraded."""

    def __init__(self, name: str, check: Check, code: str = "") -> None:
        self.info = GraderInfo(name, revision=GraderInfo(name).present_revision, code=code)
        self._check = check

    def grade(self, case: Case, trace: Trace, budget: Budget) -> Sequence[Grade]:
        try:
            grade = self._check(case, trace)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            grade = Grade("ungraded", f"The grader failed: {type(error).__name__}: {error}")
        return [replace(grade, grader=self.info.name)]


def _with_question(
    compare: Callable[[str, str, str], Grade],
    answers: Callable[[str], list[str]] = accepted_answers,
) -> Check:
    """Make a check from `compare(output, answer, question)`, tried on each accepted answer."""

    def check(case: Case, trace: Trace) -> Grade:
        if case.reference is None:
            return Grade("ungraded", "This case has no reference.")
        accepted = answers(case.reference)
        return against_any(lambda answer: compare(trace.output, answer, case.input), accepted)

    return check


def _against_reference(
    compare: Callable[[str, str], Grade], answers: Callable[[str], list[str]] = accepted_answers
) -> Check:
    return _with_question(lambda output, answer, question: compare(output, answer), answers)


def _or_whole(reference: str) -> list[str]:
    """The accepted answers and the reference itself, since an output may be a list too."""
    return list(dict.fromkeys([*accepted_answers(reference), reference]))


def _number(option: str, version: Version) -> Check:
    from .number import number

    tolerance = next(iter(number_readings(option or "0").values()), None)
    if tolerance is None or tolerance < 0 or "%" in option:
        raise InputError(f'"{option}" is not a tolerance. Write the grader like number:0.01.')
    within = partial(number, tolerance=Fraction(tolerance))

    def check(case: Case, trace: Trace) -> Grade:
        return _against_reference(partial(within, decimal_mark=case.decimal_mark))(case, trace)

    return check


def _choice(option: str, version: Version) -> Check:
    from .choice import choice

    return _with_question(choice)


def _patterns(reference: str) -> list[str]:
    """Only a list in quotes holds several patterns: [12] is one, which matches a 1 or a 2."""
    return accepted_answers(reference) if '"' in reference else [reference]


def _pattern(option: str, version: Version) -> Check:
    if not option:
        return _against_reference(values.pattern, _patterns)
    try:
        re.compile(option)
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"The pattern is not a regular expression: {error}. Mend it.") from None
    return lambda case, trace: values.pattern(trace.output, option)


def _sql(option: str, version: Version) -> Check:
    return _against_reference(partial(queries.same_rows, open_database(version.database)))


def _answer(option: str, version: Version) -> Check:
    from .answer import AnswerGrader

    return _with_question(AnswerGrader(open_database(version.database)))


def _chart(case: Case, trace: Trace) -> Grade:
    problems = draw(case.input, trace.output).problems
    return Grade.of(not problems, " ".join(problems) or "It draws, with no measured problem.")


def _citations(case: Case, trace: Trace) -> Grade:
    real, invented = check_citations(trace.output, retrieved_in(trace))
    if invented:
        return Grade.of(False, f"Invented citations: {'; '.join(invented)}.")
    return Grade.of(bool(real), "Every citation was retrieved." if real else "No citation.")


def _json(option: str, version: Version) -> Check:
    """A list in the reference is the field's value, and not a list of accepted answers."""
    from .json_field import json_field

    return _against_reference(partial(json_field, path=option), lambda reference: [reference])


def _always(check: Check) -> Callable[[str, Version], Check]:
    return lambda option, version: check


# Each name: its title on a page, and how to make it from the text after a colon.
# A grader with many patterns to compile is imported only when it is made.
CODE_GRADERS: dict[str, tuple[str, Callable[[str, Version], Check]]] = {
    "exact": ("Exact text", _always(_against_reference(values.exact, _or_whole))),
    "text": ("Text, in any case or spacing", _always(_against_reference(values.text, _or_whole))),
    "number": ("Number", _number),
    "choice": ("Multiple choice", _choice),
    "date": ("Date as YYYY/MM/DD", _always(_against_reference(values.date))),
    "pattern": ("Pattern", _pattern),
    "json": ("JSON field", _json),
    "sql": ("SQL rows", _sql),
    "answer": ("States the SQL values", _answer),
    "chart": ("Chart draws", _always(_chart)),
    "citations": ("Real citations", _always(_citations)),
}


def code_grader(name: str, version: Version) -> CodeGrader:
    """A grader from a name such as `date` or `number:0.01`."""
    kind, _, option = name.partition(":")
    if kind not in CODE_GRADERS:
        raise InputError(f'There is no grader "{kind}". {suggest(kind, [*CODE_GRADERS, "judge"])}')
    return CodeGrader(name, CODE_GRADERS[kind][1](option, version))


def never_waits(grader: Grader) -> bool:
    """Whether it only reads text: it asks no model, database, process or code of a user's."""
    return type(grader) is CodeGrader and grader.info.name.partition(":")[0] in _ONLY_READ


def function_grader(function: Callable[..., object]) -> CodeGrader:
    """From `function(output, reference)`, which returns a bool, a score or a Grade."""
    call = called_with_arguments(function)

    def check(case: Case, trace: Trace) -> Grade:
        verdict = awaited(call(case, trace))
        if isinstance(verdict, Grade):
            return _checked(verdict)
        if type(verdict).__name__ in ("bool", "bool_"):  # numpy's too
            return Grade.of(bool(verdict), f"The function returned {verdict}.")
        if isinstance(verdict, numbers.Real) and math.isfinite(verdict):
            return Grade("scored", score=float(verdict))
        return Grade("ungraded", f"The function returned {verdict!r:.80}, not a bool or a number.")

    return CodeGrader(f"python:{function_name(function)}", check, code_digest(function))


def _checked(grade: Grade) -> Grade:
    """Return a user's grade in a form that can be stored and counted, or else ungraded."""
    score, reason = grade.score, str(grade.reason)
    if grade.status not in get_args(Status):
        return Grade("ungraded", f"The function's grade has the status {grade.status!r:.80}.")
    if score is None and grade.status != "scored":
        return replace(grade, reason=reason, score={"pass": 1.0, "fail": 0.0}.get(grade.status))
    if not isinstance(score, numbers.Real) or not math.isfinite(score):
        return Grade("ungraded", f"The function's score is {score!r:.80}, not a finite number.")
    return replace(grade, reason=reason, score=float(score))


def default_grader(version: Version) -> str:
    """Name the task's grader, or the one that it has for agents, which answer in words."""
    task = task_of(version)
    if task.agent_grader and strategy_of(version).uses_tools:
        return task.agent_grader
    return task.grader if isinstance(task.grader, str) else "judge"
