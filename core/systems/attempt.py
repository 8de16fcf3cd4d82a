"""One case on a user's code, and how it becomes a trace."""

from collections.abc import Callable, Sequence
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from typing import get_args

from ..engine.passes import Pass
from ..engine.pipeline import Branch, Finish, Pipeline
from ..engine.runner import Runner
from ..errors import CancelledError, ModelError, ToolError
from ..spans.span import Span
from ..spans.steps import steps_of
from ..trace import Step, Stop, Trace
from .calling import Outcome, out_of_time, outcome_of
from .capture.recording import Recording, without_keys

_NODE = "function"
_REPLIES = ("draft", "revision", "critique", "thought", "action", "answer")
_ANY_STOP = Branch(lambda current: current.values["stop"], {s: Finish(s) for s in get_args(Stop)})


@dataclass
class Attempt:
    """Its end fixes its times, so its trace is the same whenever it is read."""

    input: str
    call: Callable[[], object]
    recording: Recording
    seconds: float | None  # after which it is to be given up
    on_missed_calls: Callable[[], None]
    _outcome: Outcome = field(init=False)
    _spans: Sequence[Span] = field(init=False)  # the first covers the whole case

    def run(self) -> Outcome:
        """The code's answer, or what it raised."""
        recording = self.recording
        with recording.active(), recording.budget.interrupting(recording.switch.cancel):
            outcome = copy_context().run(outcome_of, self.call, recording.switch)
        if isinstance(outcome, Trace) and outcome.stop in (None, "cancelled"):
            return ToolError(
                "The function returned a trace that has not finished. Run it to its end."
            )
        return outcome

    def give_up(self) -> Outcome:
        """Halt the code at its next model call, since its time is up."""
        self.recording.switch.cancel()
        return out_of_time(self.seconds or 0)

    def end(self, outcome: Outcome) -> None:
        """Take in no more spans. If the budget cut the case short, raise `CancelledError`."""
        recording = self.recording
        self._outcome, self._spans = outcome, recording.close()
        if recording.missed_calls:
            self.on_missed_calls()
        recording.budget.check()
        if recording.over_budget:
            raise CancelledError(recording.budget.ended)

    @property
    def can_wait(self) -> bool:
        """Whether the next case may start before this one is read.

        A failure may end the run, and a cap must know of the calls that only the reading finds.
        """
        capped = self.recording.budget.max_calls is not None
        return not (capped or isinstance(self._outcome, BaseException))

    def trace(self) -> Trace:
        """What a runner would make of it. Only a failure needs one."""
        if isinstance(self._outcome, BaseException):
            return Runner(pipeline_of(lambda current: self)).run(self.input)
        made = self._read()
        return Trace(self.input, made.steps, made.stop, made.memory, made.paths or ((_NODE,),))

    def tell(self, current: Pass) -> None:
        """Give a pass its steps. If the code raised, the runner is told that too."""
        trace = self._read()
        current.adopt(trace, self._spans[0].seconds)
        current.values["stop"] = trace.stop
        if isinstance(self._outcome, BaseException):
            raise _failure(self._outcome)

    def _read(self) -> Trace:
        trace = _trace(self.input, self._outcome, self._spans)
        self.recording.settle(len(trace.calls))
        return trace


def pipeline_of(attempt: Callable[[Pass], Attempt]) -> Pipeline:
    """A pipeline of one node, which takes over the steps of an attempt that has ended."""
    nodes = {_NODE: lambda current: attempt(current).tell(current)}
    return Pipeline(nodes, links={_NODE: _ANY_STOP})


def _trace(input: str, outcome: Outcome, spans: Sequence[Span]) -> Trace:
    if isinstance(outcome, Trace):
        return replace(outcome, steps=_with_calls(outcome.steps, steps_of(spans)))
    steps = steps_of(spans, outcome if isinstance(outcome, str) else None)
    critique = steps[-1] if steps and steps[-1].kind == "critique" else None
    return Trace(input, steps, "no_problems" if critique and not critique.problems else "answered")


def _with_calls(own: Sequence[Step], captured: Sequence[Step]) -> tuple[Step, ...]:
    """A returned trace's steps, with the calls that were made past it."""
    steps = list(own)
    held = [step.call for step in own if step.call]
    for step in captured:
        if step.call is None:
            continue
        if twin := next((call for call in held if call.reply == step.call.reply), None):
            held.remove(twin)
            continue
        free = (s for s in steps if s.kind in _REPLIES and s.text and not s.call)
        if writer := next((s for s in free if s.text in step.call.reply), None):
            steps[steps.index(writer)] = replace(writer, call=step.call)
        else:
            last = steps[-1].pass_number if steps else 1
            aside = Step(len(steps), "thought", step.call.reply, last, call=step.call)
            steps.append(replace(aside, started=step.started, seconds=step.seconds))
    return tuple(steps)


def _failure(error: BaseException) -> BaseException:
    """What the runner is told. Redraft's own errors stay as they are."""
    if isinstance(error, ModelError | ToolError | KeyboardInterrupt):
        return error
    cause = without_keys(f"{type(error).__name__}: {error}".removesuffix(": "))
    failure = ToolError(f"The function raised {cause}")
    failure.__cause__ = error
    return failure
