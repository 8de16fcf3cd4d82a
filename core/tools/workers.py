"""Child processes for work that a model asked for, so that a runaway takes only itself down.

A worker is a script that reads one JSON request a line and writes one JSON reply a line. It ends
itself when a request outlasts its `kill_after` seconds, and when its input closes.
"""

import atexit
import json
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any


class Workers:
    """Up to `size` copies of one script, started on first need and reused. Thread-safe."""

    def __init__(self, script: str, size: int) -> None:
        self._script = script
        self._slots = threading.Semaphore(size)
        self._lock = threading.Lock()
        self._idle: list[subprocess.Popen[bytes]] = []
        self._busy: set[subprocess.Popen[bytes]] = set()

    def ask(self, request: Mapping[str, Any], seconds: float) -> dict[str, Any]:
        """The worker's reply. Raises TimeoutError or ChildProcessError if it ends without one."""
        line = json.dumps({**request, "kill_after": seconds}).encode() + b"\n"
        with self._slots:
            process = self._take()
            assert process.stdin and process.stdout
            started, reply = time.monotonic(), b""
            try:
                self._busy.add(process)
                with suppress(OSError):
                    process.stdin.write(line)
                    process.stdin.flush()
                    reply = process.stdout.readline()
            finally:
                self._busy.discard(process)
                if not reply.endswith(b"\n"):
                    _stop(process)
            if not reply.endswith(b"\n"):
                raise TimeoutError if time.monotonic() - started >= seconds else ChildProcessError
            with self._lock:
                self._idle.append(process)
        return dict(json.loads(reply))

    def close(self) -> None:
        """End every worker. A request that is under way fails."""
        for process in self._busy.copy():
            process.kill()
        with self._lock:
            while self._idle:
                _stop(self._idle.pop())

    def _take(self) -> subprocess.Popen[bytes]:
        with self._lock:
            while self._idle:
                process = self._idle.pop()
                if process.poll() is None:
                    return process
                _stop(process)
            atexit.unregister(self.close)
            atexit.register(self.close)
        return subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name(self._script))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )


def _stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:  # leaving the block closes the pipes and waits
        process.kill()
