"""A user's own system: a function, an HTTP service, an `Agent`, a `Pipeline` or a `Runner`."""

import copy
import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ..engine.budget import Budget
from ..engine.passes import Pass
from ..engine.pipeline import Pipeline
from ..engine.runner import Runner
from ..errors import InputError
from ..files.fields import is_conversation
from ..trace import Trace
from ..version import Version
from .agent import Agent
from .attempt import Attempt, pipeline_of
from .capture.instrumentors import start_capture
from .capture.recording import Recording
from .function import function_name
from .service import Service

OwnCode = Callable[..., object] | Agent | Pipeline | Runner

AT_ONCE = 8  # cases
MISSED_CALLS = (
    "Some model calls were made by a thread or a task that serves no single case, "
    "so they are not counted. Make each call from the function, or through a thread pool."
)


class OwnSystem:
    """Runs a user's code on one case at a time, and keeps what it did as steps."""

    def __init__(self, code: OwnCode) -> None:
        if not callable(code) and not isinstance(code, Agent | Pipeline | Runner):
            raise InputError(
                f"{code!r:.60} cannot be evaluated. Give a function of the input, "
                "a Service, an Agent, a Pipeline, a Runner, a Version or a version file."
            )
        self.code = code
        self.notice = ""
        self._function = _as_function(code)

    def described(self, version: Version) -> Version:
        """What a run records of it. The settings of strategies and models play no part."""
        kept = Version(version.name, version.task, database=version.database, fields=version.fields)
        if isinstance(code := self.code, Service):
            return replace(
                kept, url=code.url, body=code.body, answer=code.answer, headers=code.headers
            )
        return replace(kept, function=version.function or function_name(code))

    def check(self, fields: Collection[str]) -> None:
        """Refuse code that cannot be given an input and these fields."""
        if isinstance(self.code, Service):
            return self.code.check(fields)
        try:
            signature = inspect.signature(self._function, follow_wrapped=False)
            if all(
                p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in signature.parameters.values()
            ):
                inner = inspect.signature(self._function)  # a decorator hands its arguments on
                inner.bind_partial("", **dict.fromkeys(fields))
            signature.bind("", **dict.fromkeys(fields))
        except ValueError:  # a built-in function that does not say what it takes
            return None
        except TypeError as error:
            name = getattr(self.code, "__name__", type(self.code).__name__)
            given = ", ".join(["input", *(f"{field}=..." for field in fields)])
            raise InputError(
                f"The function {name} cannot be called as {name}({given}): {error}. It gets the "
                "input first, and then each field by name. Change its arguments, or the fields."
            ) from None
        return None

    def prepare(self) -> None:
        """Switch capture on. The first time takes a moment, which belongs to no case."""
        if not isinstance(self.code, Service):
            start_capture()

    def pipeline(self, budget: Budget, repeat: int = 0) -> Pipeline:
        """A pipeline of one node, which runs the code and takes over its steps."""

        def ended(current: Pass) -> Attempt:
            attempt = self.attempt(current.trace.input, current.fields, budget, repeat)
            attempt.end(attempt.run())
            return attempt

        return pipeline_of(ended)

    def attempt(
        self,
        input: str,
        fields: Mapping[str, Any],
        budget: Budget,
        repeat: int = 0,
        timeout: float | None = None,
    ) -> Attempt:
        """Begin a case. Its time counts from now."""
        self.prepare()
        call = partial(self._function, input, **{k: copy.deepcopy(v) for k, v in fields.items()})
        # A service times its own request, so that waiting out a rate limit costs no case.
        seconds = None if isinstance(self.code, Service) else timeout
        return Attempt(input, call, Recording(budget, repeat, timeout), seconds, self._note_missed)

    def _note_missed(self) -> None:
        self.notice = MISSED_CALLS


def _as_function(code: OwnCode) -> Callable[..., object]:
    """Whatever remembers a conversation is copied for each case, so that none sees another."""
    owner = getattr(code, "__self__", None)
    if isinstance(owner, Agent | Runner) and getattr(code, "__name__", "") in (
        "ask",
        "chat",
        "run",
    ):
        code = owner
    if isinstance(code, Pipeline):
        code = Runner(code)
    if isinstance(code, Runner):
        return partial(_run_copy, code)
    return partial(_ask_copy, code) if isinstance(code, Agent) else code


def _run_copy(runner: Runner, input: str, /, **fields: Any) -> Trace:
    # Its calls are paid for as they are captured, so its own budget has no cap.
    return replace(runner, budget=Budget(), memory=[*runner.memory], fields=fields).run(input)


def _ask_copy(agent: Agent, input: str, /, **fields: Any) -> str:
    if other := [name for name, value in fields.items() if value and not is_conversation(value)]:
        raise InputError(
            f"An Agent takes a conversation as a field, but not {other[0]}. "
            "Evaluate a function that puts the field into its question."
        )
    fresh = copy.copy(agent)
    fresh.messages = [*agent.messages, *(turn for value in fields.values() for turn in value)]
    fresh.calls = []
    return fresh.ask(input)
