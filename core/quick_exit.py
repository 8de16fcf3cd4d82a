"""Ending a command without taking the libraries apart, which takes almost half a second."""

import atexit
import gc
from pathlib import Path
from types import FunctionType

# Their finalisers only let go of what the system will take back.
_HARMLESS = ("openai", "filelock", "asyncio", "regex")

_has_user_code = False


def allow() -> None:
    atexit.register(_leave_the_rest)


def note_user_code() -> None:
    """A user's code may leave work that only a whole exit does, such as flushing a file."""
    global _has_user_code
    _has_user_code = True


def _leave_the_rest() -> None:
    if _work_is_left():
        gc.collect()  # may close the workspace, which folds its write-ahead log into the one file
        if _has_user_code and _work_is_left():
            return
    gc.freeze()


def _work_is_left() -> bool:
    return _a_file_is_open() or (_has_user_code and _a_finaliser_waits())


def _a_file_is_open() -> bool:
    """Whether a file or a pipe is open besides the standard three. If unknown, one may be."""
    try:
        others = [path for path in Path("/dev/fd").iterdir() if int(path.name) > 2]
        return any(path.is_file() or path.is_fifo() for path in others)
    except OSError:
        return True


def _a_finaliser_waits() -> bool:
    finalisers = (getattr(kind, "__del__", None) for kind in set(map(type, gc.get_objects())))
    modules = (str(each.__module__) for each in finalisers if isinstance(each, FunctionType))
    return any(module.partition(".")[0] not in _HARMLESS for module in modules)
