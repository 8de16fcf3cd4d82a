"""A worker's own process: `worker.py SCRIPT LIFELINE` serves that script's `answer` function.

It reads one JSON request a line, and writes one JSON reply a line. It ends when its input closes,
and when a request outlasts its `kill_after` seconds. No Python code can run while `re` or the
chart renderer is busy, so both ways of ending in mid-request work without any.
"""

import faulthandler
import json
import os
import runpy
import select
import signal
import sys
from collections.abc import Callable
from typing import Any


def end_with_parent(lifeline: int) -> None:
    """Only the parent holds this pipe open. When it closes, Linux ends this process by SIGIO."""
    if sys.platform == "linux":
        import fcntl

        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        watched = select.poll()
        watched.register(lifeline)
        if watched.poll(0):  # it closed before we listened
            sys.exit()


def serve(answer: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints must not pass for a reply
    for line in sys.stdin.buffer:
        request = json.loads(line)
        faulthandler.dump_traceback_later(request["kill_after"], exit=True)
        reply = json.dumps(answer(request))
        faulthandler.cancel_dump_traceback_later()
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    end_with_parent(int(sys.argv[2]))
    serve(runpy.run_path(sys.argv[1])["answer"])
