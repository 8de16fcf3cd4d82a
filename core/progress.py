"""How far a piece of work has come."""

import time
from collections.abc import Callable
from dataclasses import dataclass

OnDownload = Callable[[str, int, int | None], None]  # what, how much so far, how much in all


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    seconds_left: float | None = None


class Meter:
    """Counts jobs down, and tells `on_progress` now and after every batch."""

    def __init__(self, left: int, total: int, on_progress: Callable[[Progress], None]) -> None:
        self.left = self._at_first = left
        self._total, self._on_progress, self._started = total, on_progress, time.monotonic()
        on_progress(Progress(total - left, total))

    def advance(self, jobs: int) -> None:
        self.left -= jobs
        pace = (time.monotonic() - self._started) / (self._at_first - self.left)
        self._on_progress(Progress(self._total - self.left, self._total, pace * self.left))


def so_far(done: int, total: int | None) -> str:
    """Such as "3 of 48" or "20 of 726 MB". Only bytes come by the million."""
    if not total:
        return ""
    if total >= 1_000_000:
        return f"{done / 1e6:,.0f} of {total / 1e6:,.0f} MB"
    return f"{done:,} of {total:,}"
