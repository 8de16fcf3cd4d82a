import signal
import threading
import time

import pytest

from redraft.core.engine.budget import Budget
from redraft.core.evaluation import parallel
from redraft.core.evaluation.deadlines import Deadlines


def test_many_jobs_at_once_are_each_handed_back_once():
    batches = parallel.in_parallel(lambda job: job * 2, range(500), 32, Budget())
    assert sorted(done for batch in batches for done in batch) == list(range(0, 1000, 2))


@pytest.fixture
def usual_ctrl_c():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_in_a_save_loses_neither_that_batch_nor_what_ended_since(usual_ctrl_c):
    saving, last_began, released, saved = *(threading.Event() for _ in range(3)), []

    def work(job):
        if job == 1:
            saving.wait()
        if job == 5:
            last_began.set()
            released.wait()
        return job

    with pytest.raises(KeyboardInterrupt):
        for batch in parallel.in_parallel(work, range(9), 1, Budget()):
            if not saved:
                saving.set()
                last_began.wait()
                signal.raise_signal(signal.SIGINT)
            saved += batch
    released.set()
    assert saved == [0, 1, 2, 3, 4]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_what_ends_after_ctrl_c_is_not_kept(usual_ctrl_c):
    began, pressed, threads, saved = threading.Event(), threading.Event(), [], []

    def work(job):
        if job == "spoilt":
            threads.append(threading.current_thread())
            began.set()
            pressed.wait()
        return job

    with pytest.raises(KeyboardInterrupt):
        for batch in parallel.in_parallel(work, ["whole", "spoilt"], 1, Budget()):
            began.wait()
            signal.raise_signal(signal.SIGINT)
            pressed.set()
            threads[0].join()
            saved += batch
    assert saved == ["whole"]


def test_a_second_ctrl_c_ends_a_save_that_hangs(usual_ctrl_c):
    pressed = 0
    with pytest.raises(KeyboardInterrupt):
        for _ in parallel.in_parallel(lambda job: job, [1], 1, Budget()):
            for pressed in (1, 2, 3):  # noqa: B007
                signal.raise_signal(signal.SIGINT)
    assert pressed == 2


def test_jobs_do_not_run_far_ahead_of_a_slow_save(monkeypatch):
    began, held_up, sleep = [], threading.Event(), time.sleep
    monkeypatch.setattr(parallel.time, "sleep", lambda seconds: held_up.set() or sleep(0.001))
    batches = parallel.in_parallel(began.append, range(5_000), 1, Budget())
    first = next(batches)
    assert held_up.wait(30)
    assert len(began) <= len(first) + 200
    assert len(first) + sum(map(len, batches)) == 5_000


def run_within(seconds, work, jobs):
    deadlines = Deadlines()

    def timed(job):
        return deadlines.within(seconds, lambda: work(job), lambda: "late", lambda got: (job, got))

    batches = parallel.in_parallel(timed, jobs, 1, Budget(), deadlines)
    return [done for batch in batches for done in batch]


def test_a_late_job_ends_once_and_its_thread_takes_no_other_job():
    released, threads = threading.Event(), {}

    def work(job):
        threads[job] = threading.current_thread()
        if job == "slow":
            released.wait()
        if job == "next":
            released.set()
            threads["slow"].join()
        return "in time"

    ended = run_within(1, work, ["slow", "next", "last"])
    assert ended == [("slow", "late"), ("next", "in time"), ("last", "in time")]
    assert threads["slow"] is not threads["next"] is threads["last"]


def test_a_job_that_returns_late_is_late_though_nobody_had_looked(monkeypatch):
    monkeypatch.setattr(parallel, "_WATCH_SECONDS", 60)
    assert run_within(0.001, lambda job: time.sleep(0.03), ["slow"]) == [("slow", "late")]


def test_a_job_that_ignores_a_stop_is_left_behind():
    budget, release = Budget(), threading.Event()

    def work(job):
        if job == "stuck":
            budget.cancel()
            release.wait()
        return job

    batches = list(parallel.in_parallel(work, ["quick", "stuck", "never begun"], 1, budget))
    release.set()
    assert batches == [["quick"]]
