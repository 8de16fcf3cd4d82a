"""The spans of one case, collected while a user's code runs."""

import itertools
import os
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import ClassVar, Literal

from ...engine.budget import Budget
from ...errors import CancelledError, check_known
from ...models.call_listener import LISTENER
from ...models.providers import redact
from ...models.stop_switch import StopSwitch
from ...spans.span import Activity, Mark, Span, text_of
from ...trace import Call

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_ABOUT_KEYS = re.compile(r"\b40[13]\b|api.?key|auth|bearer|sk-", re.IGNORECASE)
_KEY_LIKE = re.compile(r"\bsk-[\w*-]{4,}|(?<![\w-])(?=[\w-]{0,200}\d)[\w-]{12,}")


class Halt(BaseException):
    """Ends a user's code at its next model call. It is no `Exception`, so no retry swallows it."""


class Recording:
    """Any thread or task that works on the case may add to it."""

    _stray_calls: ClassVar[int] = 0

    def __init__(self, budget: Budget, repeat: int = 0, timeout: float | None = None) -> None:
        self.repeat, self.timeout = repeat, timeout
        self.switch = StopSwitch()  # cancelled when the case is given up
        self.over_budget = False  # a call was refused, so the result is not the system's own
        self.closed = False
        self.budget = budget
        self._paid = 0
        self._spans: dict[str, Span | Callable[[], Span]] = {}
        self._unclaimed: dict[str, str] = {}  # paid calls under way, and the library of each
        self._ids = itertools.count()
        self._lock = threading.Lock()
        self._started, self._strays_before = time.time_ns(), Recording._stray_calls

    @classmethod
    def note_stray_call(cls) -> None:
        """Count a model call that belongs to no case."""
        cls._stray_calls += 1

    @property
    def missed_calls(self) -> bool:
        """Whether a call that belongs to no case was made while this one ran."""
        return Recording._stray_calls > self._strays_before

    @contextmanager
    def active(self) -> Iterator[None]:
        """Take in what happens inside this block."""
        token = LISTENER.set(self)
        try:
            yield
        finally:
            LISTENER.reset(token)

    def new_id(self) -> str:
        return str(next(self._ids))

    def put(self, id: str, span: Span | Callable[[], Span]) -> None:
        """Keep a span that has ended, or a way to read one that is still open."""
        with self._lock:
            self._spans[id] = span
            if isinstance(span, Span):
                self._unclaimed.pop(id, None)

    def add(self, activity: Activity, start: int) -> None:
        id = self.new_id()
        self.put(
            id, Span("", id, "", "", start, time.time_ns(), scope="redraft", activity=activity)
        )

    def pay(self, id: str = "", scope: str = "") -> None:
        """Take a call from the budget, unless a framework has just announced this same call."""
        with self._lock:
            outer = next((i for i, other in self._unclaimed.items() if other != scope), None)
            if outer is not None and not self.switch.cancelled:
                del self._unclaimed[outer]
                return
            try:
                self.switch.check()
                self.budget.spend()
            except CancelledError:
                self.over_budget = not self.switch.cancelled
                raise Halt from None
            self._paid += 1
            if id:
                self._unclaimed[id] = scope

    def record(self, ask: Callable[[], Call]) -> Call:
        """Make a call through Redraft's own client. Instrumentors do not see it again."""
        if self.closed and not self.switch.cancelled:  # from a thread that outlived its case
            self.note_stray_call()
        else:
            self.pay()
        start, token = time.time_ns(), LISTENER.set(None)
        try:
            call = ask()
        finally:
            LISTENER.reset(token)
        if call.cached and not self.closed:
            self.budget.refund()
        self.add(call, start)
        return call

    def close(self) -> list[Span]:
        """The spans so far, under one that covers the whole case."""
        with self._lock:
            self.closed = True
            kept = list(self._spans.values())
        spans = (span if isinstance(span, Span) else span() for span in kept)
        clean = [replace(s, error=without_keys(s.error)) if s.error else s for s in spans]
        return [Span("", "case", "", "case", self._started, time.time_ns()), *clean]

    def settle(self, calls: int) -> None:
        """Charge the budget for calls that were known as such only once they had ended."""
        try:
            for _ in range(calls - self._paid):
                self.budget.spend()
        except CancelledError:
            pass  # this case is whole, and no other will start


def without_keys(error: str) -> str:
    """An error's text without the keys in the environment, or one that a server has quoted."""
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name):
            error = redact(error, value)
    return _KEY_LIKE.sub("[key]", error) if _ABOUT_KEYS.search(error) else error


def current_recording() -> Recording | None:
    """The recording of this thread's or task's case. One that was given up stays, to halt it."""
    listener = LISTENER.get()
    if isinstance(listener, Recording) and (listener.switch.cancelled or not listener.closed):
        return listener
    return None


def mark(
    kind: Literal["draft", "revision", "feedback", "critique"],
    text: object,
    problems: Iterable[str] | str | bool | None = None,
) -> None:
    """Mark a draft, its feedback or its critique in your own loop, for the Rounds page.

    Every draft after the first is a revision. `problems` lists what was found wrong, or is True
    if the text says it. Outside an evaluation this does nothing.
    """
    check_known(kind, ("draft", "revision", "feedback", "critique"), "kind of mark")
    if kind == "critique" and problems is None:
        raise TypeError(
            'Say whether the critique found a fault: mark("critique", text, problems=...) '
            "takes a list of problems, True or False."
        )
    if recording := current_recording():
        words = text_of(text) if isinstance(text, dict | list) else str(text)
        if isinstance(problems, str) or not isinstance(problems, Iterable):
            problems = [problems if isinstance(problems, str) else words] if problems else []
        recording.add(Mark(kind, words, tuple(map(str, problems))), time.time_ns())
