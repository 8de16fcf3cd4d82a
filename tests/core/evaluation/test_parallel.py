import threading

import pytest

from redraft.core.engine.budget import Budget
from redraft.core.evaluation import parallel


def test_many_jobs_at_once_are_each_handed_back_once():
    batches = parallel.in_parallel(lambda job: job * 2, range(500), 32, Budget())
    assert sorted(done for batch in batches for done in batch) == list(range(0, 1000, 2))


def test_what_had_ended_is_handed_back_when_ctrl_c_comes_while_gathering(monkeypatch):
    def interrupted(seconds):
        raise KeyboardInterrupt

    monkeypatch.setattr(parallel.time, "sleep", interrupted)
    released = threading.Event()
    batches = parallel.in_parallel(lambda job: job and released.wait(), range(32), 32, Budget())
    try:
        assert next(batches) == [0]
        with pytest.raises(KeyboardInterrupt):
            next(batches)
    finally:
        released.set()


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
