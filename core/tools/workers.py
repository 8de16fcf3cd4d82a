"""Child processes for work that a model asked for, so that a runaway takes only itself down."""

import atexit
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent


class Worker:
    """One running copy of worker.py."""

    def __init__(self, script: str) -> None:
        theirs, ours = os.pipe()
        self._lifeline = os.fdopen(ours, "wb")
        with os.fdopen(theirs, "rb"):
            self.process = subprocess.Popen(
                [sys.executable, "-P", _HERE / "worker.py", _HERE / script, str(theirs)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs] if sys.platform == "linux" else [],
            )

    def exchange(self, line: bytes) -> bytes:
        """Send a line, and read one. It is empty if the worker ended first."""
        assert self.process.stdin and self.process.stdout
        with suppress(OSError):
            self.process.stdin.write(line)
            self.process.stdin.flush()
            if (reply := self.process.stdout.readline()).endswith(b"\n"):
                return reply
        return b""

    def stop(self) -> None:
        with suppress(OSError), self._lifeline, self.process:  # closes the pipes, and waits
            self.process.kill()


class Workers:
    """Up to `size` workers for one script, started on first need and reused. Thread-safe."""

    def __init__(self, script: str, size: int) -> None:
        self._script = script
        self._slots = threading.Semaphore(size)
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()

    def ask(self, request: Mapping[str, Any], seconds: float) -> dict[str, Any]:
        """The worker's reply. Raises TimeoutError or ChildProcessError if it ends without one."""
        line = json.dumps({**request, "kill_after": seconds}).encode() + b"\n"
        with self._slots:
            worker = self._take()
            started, reply = time.monotonic(), b""
            try:
                self._busy.add(worker)
                reply = worker.exchange(line)
            finally:
                self._busy.discard(worker)
                if not reply:
                    worker.stop()
            if not reply:
                raise TimeoutError if time.monotonic() - started >= seconds else ChildProcessError
            with self._lock:
                self._idle.append(worker)
        return dict(json.loads(reply))

    def close(self) -> None:
        """End every worker. A request that is under way fails."""
        for worker in self._busy.copy():
            worker.process.kill()
        with self._lock:
            while self._idle:
                self._idle.pop().stop()

    def _take(self) -> Worker:
        with self._lock:
            while self._idle:
                worker = self._idle.pop()
                if worker.process.poll() is None:
                    return worker
                worker.stop()
            atexit.unregister(self.close)
            atexit.register(self.close)
        return Worker(self._script)
