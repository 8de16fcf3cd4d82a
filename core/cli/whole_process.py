"""Settings of the interpreter for a command that has the process to itself."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from .. import quick_exit

_YOUNG_OBJECTS = 50_000  # before a collection: large files make many objects, and few are garbage

_claimed = False


def claim() -> None:
    global _claimed
    _claimed = True
    gc.set_threshold(_YOUNG_OBJECTS)
    sys.setswitchinterval(0.02)  # or many waiting threads spend their time on waking up
    quick_exit.allow()


@contextmanager
def importing() -> Iterator[None]:
    """What imports make stays to the end, so the collector is spared a look through it."""
    if not _claimed:
        yield
        return
    gc.set_threshold(10 * _YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.freeze()
        gc.unfreeze()  # which moves everything to the oldest generation
        gc.set_threshold(_YOUNG_OBJECTS)
