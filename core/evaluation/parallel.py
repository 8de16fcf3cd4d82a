"""Doing many jobs at once, and handing back their results as they end."""

import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ..engine.budget import Budget
from ..errors import CancelledError
from ..models.stop_switch import GRACE_SECONDS
from . import ctrl_c
from .deadlines import Deadlines, LeftBehind

Job = TypeVar("Job")
Done = TypeVar("Done")

_FEW = 8  # jobs at once
_BACKLOG = 200  # results that wait for a batch, at which no further job starts
_BACKLOG_SECONDS = 0.03
_GATHER_SECONDS = 0.003  # short, so that saving fills the gaps between jobs and holds none up
_WATCH_SECONDS = 0.05


def in_parallel(
    work: Callable[[Job], Done],
    jobs: Sequence[Job],
    concurrency: int,
    budget: Budget,
    deadlines: Deadlines[Done] | None = None,
) -> Iterator[list[Done]]:
    """Yield whatever has ended since the last batch, so that it is saved in one write.

    No job starts once the budget has ended, a job has raised or Ctrl-C was pressed. What ended
    before that is still yielded, and the error is raised after it. The threads are daemons: a job
    that runs on after Ctrl-C, a stop or its deadline is left behind.
    """
    waiting, taking = iter(jobs), threading.Lock()
    ended: queue.SimpleQueue[list[Done] | None] = queue.SimpleQueue()
    errors: list[BaseException] = []
    closed = threading.Event()

    def worker(taken_over: Callable[[], Done] | None = None) -> None:
        try:
            if taken_over:
                ended.put([taken_over()])
            while not (budget.ended or errors or closed.is_set()):
                if ended.qsize() >= _BACKLOG:
                    time.sleep(_BACKLOG_SECONDS)
                    continue
                with taking:
                    job = next(waiting)
                ended.put([work(job)])
        except LeftBehind:
            return  # the thread that took its place will say when it ends
        except (StopIteration, CancelledError):
            pass
        except BaseException as error:
            errors.append(error)
        ended.put(None)

    def watch(deadlines: Deadlines[Done]) -> None:
        while not closed.wait(_WATCH_SECONDS):
            for rest in deadlines.take_late():
                threading.Thread(target=worker, args=(rest,), daemon=True).start()

    def interrupt() -> None:
        errors.insert(0, KeyboardInterrupt())
        ended.put([])

    running = min(concurrency, len(jobs))
    try:
        with ctrl_c.held_back(interrupt):
            if deadlines:
                threading.Thread(target=watch, args=(deadlines,), daemon=True).start()
            for _ in range(running):
                threading.Thread(target=worker, daemon=True).start()
            yield from _batches(ended, running, budget)
    finally:
        closed.set()
    if errors:
        raise errors[0]


def _batches(
    ended: queue.SimpleQueue[list[Done] | None], running: int, budget: Budget
) -> Iterator[list[Done]]:
    """None in the queue says that a thread has ended, and an empty list stands for Ctrl-C."""
    while running:
        stopped = budget.cancelled
        try:
            news = [ended.get(timeout=GRACE_SECONDS)]
        except queue.Empty:
            running = 0 if stopped else running
            continue
        if news[0] and running > _FEW:  # a write for each result would slow them all
            time.sleep(_GATHER_SECONDS)
        news += [ended.get() for _ in range(ended.qsize())]
        running -= news.count(None)
        if [] in news:  # it reaches a job's child processes too, and may spoil what ends after it
            news, running = news[: news.index([])], 0
        if batch := [done for item in news if item for done in item]:
            yield batch
