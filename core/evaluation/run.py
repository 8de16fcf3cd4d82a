"""The evaluation loop: run a system on every case, grade it, and save each as it ends."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from .. import limits
from ..engine.budget import Budget
from ..errors import CancelledError, InputError
from ..files.fields import check_field_values
from ..progress import Meter, OnDownload, Progress
from ..records import Case, Result, Run, Summary
from ..store import Store
from ..store.codec import to_json
from ..systems.system import System
from ..trace import Trace
from .deadlines import Deadlines
from .graders.catalogue import Grader, never_waits
from .judge import Judge, as_stored
from .judge_material import check_placeholders
from .own_cases import run_attempt
from .parallel import in_parallel
from .resuming import missing_jobs, open_run
from .stored_judging import retry_failed_grades
from .trace_grades import grade

Ended = Callable[[], tuple[int, Result]]  # gives a case's place and its result, with no waiting


@dataclass
class Evaluation:
    """One run. Running it again under the same name finishes what is missing and retries errors."""

    name: str
    system: System
    cases: Sequence[Case]
    graders: Sequence[Grader]
    cases_name: str = ""
    repeats: int = 1
    concurrency: int | None = None  # None suits the model
    budget: Budget = field(default_factory=Budget)
    always_new: bool = False  # nobody chose the name, so take another if it is gone by then
    timeout: float | None = None  # seconds for each case of an own system; None is the usual limit

    def run(
        self,
        store: Store,
        on_progress: Callable[[Progress], None] = lambda progress: None,
        on_download: OnDownload | None = None,
    ) -> Summary:
        """Run, grade and save each case that has no result yet.

        If the budget ends first, what has ended is saved, and `budget.ended` says why.
        """
        self.graders = self._graders_in(store)
        self._prepare(on_download)
        with open_run(store, self._record(), self.always_new) as run:
            self.name = run.name
            retry_failed_grades(store, run.id, self.graders, self.concurrency, self.budget)
            jobs = missing_jobs(store, run, self.cases)
            meter = Meter(len(jobs), run.planned, on_progress)
            deadlines: Deadlines[Ended] = Deadlines()
            work = partial(self._run_and_grade, deadlines)
            for ended in in_parallel(work, jobs, self._at_once, self.budget, deadlines):
                store.results.save(run.id, [result() for result in ended])  # 3. Save.
                meter.advance(len(ended))
            self.name = store.runs.name(run.id)  # it may have been renamed meanwhile
            return store.results.summary(run.id)

    def _run_and_grade(self, deadlines: Deadlines[Ended], job: tuple[int, int]) -> Ended:
        position, repeat = job
        case = self.cases[position]

        def graded(trace: Trace) -> tuple[int, Result]:
            if trace.stop == "cancelled":
                raise CancelledError(self.budget.ended)
            # 2. Grade. Only the graders see the whole case.
            return position, grade(case, trace, self.graders, self.budget, repeat)

        # 1. Run. The system gets the input and the fields, and never the reference.
        if own := self.system.own:
            seconds = self.timeout or limits.CASE_SECONDS
            attempt = own.attempt(case.input, case.fields, self.budget, repeat, seconds)
            return run_attempt(attempt, graded, deadlines, all(map(never_waits, self.graders)))
        runner = self.system.runner(budget=self.budget, repeat=repeat, fields=case.fields)
        result = graded(runner.run(case.input))
        return lambda: result

    def check(self, store: Store | None = None) -> None:
        """Refuse what could not run, before any call is spent."""
        if not self.cases:
            raise InputError("There are no cases to run. Give at least one.")
        if len({case.id for case in self.cases}) < len(self.cases):
            raise InputError("Two cases share an id. Give each case its own.")
        if not self.graders:
            raise InputError("Nothing would grade the outputs. Give at least one grader.")
        limits.check_pace(self.repeats, self.concurrency)
        for grader in self._graders_in(store):
            if isinstance(grader, Judge) and grader.info.placeholders:
                check_placeholders(grader.rubric, self.cases)
        if self.timeout is not None and not 0 < self.timeout <= limits.LONGEST_CASE_SECONDS:
            raise InputError("Give a timeout of more than 0 seconds, and of at most a day.")
        if self.timeout and not self.system.own:
            raise InputError("A timeout is for a function or a service of your own. Leave it out.")
        for names in {tuple(case.fields) for case in self.cases}:
            self.system.check_fields(names)
        for case in self.cases:
            try:
                self.system.setup.task.check(case.input)
                check_field_values(case.fields)
            except InputError as error:
                raise InputError(f'Case "{case.id}": {error}') from None

    def _graders_in(self, store: Store | None) -> list[Grader]:
        """Return the graders, with each judge as the run that is resumed has stored it."""
        earlier = store.runs.find(self.name) if store and not self.always_new else None
        stored = earlier.graders if earlier else ()
        return [as_stored(g, stored) if isinstance(g, Judge) else g for g in self.graders]

    @property
    def _at_once(self) -> int:
        return self.concurrency or self.system.concurrency

    def _prepare(self, on_download: OnDownload | None) -> None:
        self.check()
        self.system.prepare(on_download)
        for grader in self.graders:
            if isinstance(grader, Judge):
                grader.model.prepare(on_download)

    def _record(self) -> Run:
        return Run(
            self.name,
            "live",
            self.system.version,
            tuple(grader.info for grader in self.graders),
            cases_name=self.cases_name,
            cases_hash=cases_hash(self.cases),
            planned=len(self.cases) * self.repeats,
            repeats=self.repeats,
            code=self.system.code,
        )


def cases_hash(cases: Sequence[Case]) -> str:
    """Return a digest that is equal for the same cases in any order. Tags do not count."""
    content = sorted(
        (c.id, c.input, c.reference or "", c.group or "")
        + ((json.dumps(c.fields, sort_keys=True, default=dict),) if c.fields else ())
        for c in cases
    )
    return hashlib.sha256(to_json(content).encode(errors="replace")).hexdigest()[:16]
