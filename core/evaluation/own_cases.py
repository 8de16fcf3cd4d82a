"""Running a case on a user's own system: its time limit, and which thread reads its spans."""

from collections.abc import Callable
from typing import TypeVar

from ..systems.attempt import Attempt
from ..systems.calling import Outcome
from ..trace import Trace
from .deadlines import Deadlines

T = TypeVar("T")


def run_attempt(
    attempt: Attempt,
    graded: Callable[[Trace], T],
    deadlines: Deadlines[Callable[[], T]],
    quick: bool,
) -> Callable[[], T]:
    """Run the code, and return a function that gives its graded trace.

    If grading is `quick`, that function does the reading and the grading too. One thread then does
    them for a batch of cases, in less than half the time that they take between model calls.
    """

    def rest(outcome: Outcome) -> Callable[[], T]:
        attempt.end(outcome)
        if quick and attempt.can_wait:
            return lambda: graded(attempt.trace())
        result = graded(attempt.trace())
        return lambda: result

    if attempt.seconds is None:
        return rest(attempt.run())
    return deadlines.within(attempt.seconds, attempt.run, attempt.give_up, rest)
