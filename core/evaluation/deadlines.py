"""Time limits on jobs that cannot be stopped. A late job's thread is left behind."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")
Done = TypeVar("Done")


class LeftBehind(BaseException):
    """Ends a thread whose job another thread has finished."""


class Deadlines(Generic[Done]):
    """The limits on the running jobs of one `in_parallel`."""

    def __init__(self) -> None:
        self._open: dict[object, tuple[float, Callable[[], Done]]] = {}

    def within(
        self,
        seconds: float,
        work: Callable[[], T],
        late: Callable[[], T],
        rest: Callable[[T], Done],
    ) -> Done:
        """Do the `rest` of a job with what `work` returns, or after `seconds` what `late` does."""
        job, deadline = object(), time.monotonic() + seconds
        self._open[job] = deadline, lambda: rest(late())
        try:
            value = work()
        finally:
            if self._open.pop(job, None) is None:
                raise LeftBehind
        return rest(value if time.monotonic() < deadline else late())

    def take_late(self) -> list[Callable[[], Done]]:
        """What remains to do of each job whose time is up. It is now the caller's."""
        now = time.monotonic()
        late = [job for job, (deadline, _) in self._open.copy().items() if deadline <= now]
        return [taken[1] for job in late if (taken := self._open.pop(job, None))]
