"""Holding back a Ctrl-C, so that it cannot fall into the middle of a save."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def held_back(on_press: Callable[[], None]) -> Iterator[None]:
    """Inside the block, the first Ctrl-C only calls `on_press`. A second one interrupts as usual.

    Outside the main thread, or in a program with a handler of its own, this changes nothing.
    """
    usual = signal.default_int_handler
    in_main = threading.current_thread() is threading.main_thread()
    if not in_main or signal.getsignal(signal.SIGINT) is not usual:
        yield
        return

    def pressed(number: int, frame: object) -> None:
        signal.signal(signal.SIGINT, usual)
        on_press()

    signal.signal(signal.SIGINT, pressed)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
