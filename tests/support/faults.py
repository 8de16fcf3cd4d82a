"""Doing one piece of work in a child process, where it can be killed, starved or locked out.

Children are forked from a server that has done the slow imports once. Linux only.
"""

import ctypes
import itertools
import multiprocessing
import os
import resource
import signal
import sqlite3
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from types import ModuleType

import pytest
from commands import redraft

from redraft.core.evaluation import run
from redraft.core.files import bundled
from redraft.core.records import Label
from redraft.core.store import Store, connection, migrations, samples

_PRELOAD = ["openai", "sqlite_utils", "rich.table", "pydantic.type_adapter", "pytest"]
_PRELOAD += [f"redraft.core.cli.{name}" for name in ("evaluate", "transfer", "runs", "questions")]


def empty_store(home):
    """A workspace as it is once its samples were deleted."""
    home.mkdir(parents=True, exist_ok=True)
    store = Store(home / "redraft.sqlite")
    store.settings.set(samples._LOADED, list(samples._recordings()))
    return store


def dump(home):
    """Everything in a workspace, once SQLite has found it sound."""
    with closing(sqlite3.connect(home / "redraft.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert not db.execute("PRAGMA foreign_key_check").fetchall()
        return [*db.execute("PRAGMA user_version"), *db.iterdump()]


def in_child(work, *faults):
    """What `work()` returns or raises after each fault is set up, or the signal that ended it."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOAD)
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_child, args=(work, faults, dict(os.environ), theirs))
    with pytest.MonkeyPatch.context() as patch:  # a child runs `__main__`, which a page may be now
        patch.setitem(sys.modules, "__main__", ModuleType("__main__"))
        child.start()
    theirs.close()
    try:
        return ours.recv()
    except EOFError:
        child.join()
        return signal.Signals(-child.exitcode)
    finally:
        child.kill()
        child.join()
        ours.close()


def _child(work, faults, environment, pipe):
    os.environ.clear()
    os.environ.update(environment)
    for fault in faults:
        fault()
    try:
        pipe.send(work())
    except Exception as error:
        pipe.send(error)


def command(*arguments):
    return partial(redraft, *arguments)


def capped(megabytes=400, seconds=10):
    """A cap on more memory and on processor time, which a busy machine does not use up."""
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (used + megabytes * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 1 + seconds,) * 2)


def disk_full_at(size):
    return partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))


def one_result_a_write():
    """On a busy machine results are saved in larger batches, which moves where a disk fills."""
    run.in_parallel = lambda work, jobs, *limits: ([work(job)] for job in jobs)


def unprivileged():
    """Give up every capability, so that permissions bind even root."""
    header, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert ctypes.CDLL(None).capset(header, none) == 0


def statements(work, kill_at=None):
    """Count the workspace's SQL statements in `work`, and die as number `kill_at` starts."""
    counter, connect = itertools.count(), sqlite3.connect

    def see(statement):
        if next(counter) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)

    def watched(path, *arguments, **options):
        db = connect(path, *arguments, **options)
        if "redraft.sqlite" in str(path):
            db.execute("PRAGMA cache_size = 1")  # so that unfinished work reaches the disk
            db.set_trace_callback(see)
        return db

    sqlite3.connect = watched
    work()
    return next(counter)


def with_samples(paths):
    """Open the workspace as if these were the bundled samples."""
    bundled.files = lambda folder: paths
    return [each.name for each in samples.open_store().runs.all()]


def m999_a_later_format(db):
    db.table("results").add_column("shouted", str)
    db.execute("UPDATE results SET shouted = upper(output)")
    db.table("later").insert_all({"id": number} for number in range(3))
    db.table("labels").create_index(["rater", "created"])


def upgrade():
    """Open the workspace as a later Redraft would."""
    migrations.MIGRATIONS += (m999_a_later_format,)
    migrations.FORMAT = connection.FORMAT = len(migrations.MIGRATIONS)
    samples.open_store()


def add_label(name, case_id, note=""):
    samples.open_store().labels.add(name, [Label(case_id, "correct", "a model", 1, "model", note)])


def children_of(pid):
    processes = (int(path.name) for path in Path("/proc").glob("[0-9]*"))
    return [each for each in processes if _stat(each)[1] == str(pid)]


def is_alive(pid):
    return _stat(pid)[0] not in "ZX"


def seconds_used(pid):
    return sum(map(int, _stat(pid)[11:13])) / os.sysconf("SC_CLK_TCK")


def _stat(pid):
    """The fields after the process's name: its state, its parent, and so on."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return "X", ""


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
