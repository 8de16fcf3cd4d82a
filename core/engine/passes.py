"""A pass: one trip through a pipeline. Nodes read the trace and add steps through it."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..models.client import Model
from ..trace import Call, Detail, Kind, Message, Note, Step, Trace
from .budget import Budget


@dataclass
class GrowingTrace:
    """The growing trace and those who listen to it. Nested and parallel work share one."""

    trace: Trace
    budget: Budget
    repeat: int = 0
    on_step: Callable[[Step], None] | None = None
    on_trace: Callable[[Trace], None] | None = None
    on_token: Callable[[str], None] | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    lock: threading.RLock = field(default_factory=threading.RLock)

    def enter(self, node: str, new_pass: bool) -> None:
        """Extend the path. Listeners are not told: a trace is only saved where it can resume."""
        paths = (*self.trace.paths, ()) if new_pass else self.trace.paths
        self.trace = replace(self.trace, paths=(*paths[:-1], (*paths[-1], node)), mid_pass=True)

    def change(self, **changes: Any) -> None:
        with self.lock:
            self.trace = replace(self.trace, **changes)
            if self.on_trace:
                self.on_trace(self.trace)


class Pass:
    """What a node is given."""

    def __init__(self, log: GrowingTrace, parent: Step | None = None, started: float = 0.0) -> None:
        self.values: dict[str, Any] = {}
        """What one node hands to the next. It lasts for this pass only."""
        self._log = log
        self._parent = parent
        self._call: Call | None = None
        self._started = started if parent else log.trace.seconds
        self._zero = time.perf_counter() - self._started

    @property
    def trace(self) -> Trace:
        return self._log.trace

    @property
    def fields(self) -> Mapping[str, Any]:
        """What the case holds beside its input. The reference is never among them."""
        return self._log.fields

    def ask(self, model: Model, messages: Sequence[Message], **settings: Any) -> Call:
        """Call a model. The next step that is added keeps the record of the call."""
        self.settle()
        log = self._log
        log.budget.spend()
        watched = log.on_token is not None and self._parent is None
        asked = time.perf_counter()
        on_token = self._token if watched else None
        self._call = model.complete(
            messages, repeat=log.repeat, on_token=on_token, switch=log.budget, **settings
        )
        if self._call.cached:
            log.budget.refund()
        # A call counts for what its request took: no less if cached, no more after a start-up.
        self._zero += time.perf_counter() - asked - self._call.seconds
        return self._call

    def add(
        self, kind: Kind, text: str, problems: Iterable[str] = (), detail: Detail | None = None
    ) -> Step:
        """Append a step. Its time is what has passed since the step before it."""
        log, now = self._log, time.perf_counter() - self._zero
        with log.lock:
            step = Step(
                id=len(log.trace.steps),
                kind=kind,
                text=text,
                pass_number=len(log.trace.paths),
                node=log.trace.paths[-1][-1],
                parent=self._parent.id if self._parent else None,
                problems=tuple(problems),
                detail=detail,
                call=self._call,
                started=self._started,
                seconds=now - self._started,
            )
            self._call, self._started = None, now
            log.change(steps=(*log.trace.steps, step))
            if log.on_step:
                log.on_step(step)
        return step

    def adopt(self, made: Trace, seconds: float = 0.0) -> None:
        """Take over the steps of a trace that other code made for this input, in `seconds`."""
        log = self._log
        self._started = made.seconds
        self._zero = min(self._zero, time.perf_counter() - max(self._started, seconds))
        log.change(steps=made.steps, memory=made.memory, paths=made.paths or log.trace.paths)
        if log.on_step:
            for step in made.steps:
                log.on_step(step)

    def remember(self, name: str, value: Any) -> None:
        """Keep a JSON value for later passes, which read it from `trace.state`."""
        self.add("note", f"{name} = {value!r}", detail=Note(name, value))

    def within(self, step: Step, after: Iterable[Step] = ()) -> "Pass":
        """A pass for one thread's work inside `step`, which starts once `after` have ended."""
        return Pass(self._log, step, max(other.ended for other in (step, *after)))

    def catch_up(self, step: Step) -> None:
        """Go on from the end of the work that is nested in `step`."""
        inside = {step.id}
        for other in self.trace.steps[step.id :]:
            if other.parent in inside:
                inside.add(other.id)
                self._started = max(self._started, other.ended)
        self._zero = min(self._zero, time.perf_counter() - self._started)

    def settle(self) -> None:
        """Keep a call that no step has claimed, so that every call is on record."""
        if self._call:
            self.add("thought", self._call.reply)

    def _token(self, token: str) -> None:
        self._log.budget.check()
        if self._log.on_token:
            self._log.on_token(token)
