"""Calling a user's function, plain or async."""

import asyncio
import inspect
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from concurrent.futures import Future
from contextvars import Context
from functools import cache

from ..errors import ToolError
from ..models.stop_switch import StopSwitch
from ..trace import Trace
from .answers import answer_of, awaited_answer

Outcome = str | Trace | BaseException
_Ending = tuple[object, BaseException | None]  # what was returned, or else raised

_local = threading.local()
_starting = threading.Lock()


def outcome_of(function: Callable[[], object], switch: StopSwitch) -> Outcome:
    """The function's answer, or what it raised. The switch cancels an async one."""
    try:
        result = function()
        if not (inspect.isawaitable(result) or isinstance(result, AsyncIterator)):
            return answer_of(result)
        task = _schedule(_value_or_error(awaited_answer(result)))

        def cancel() -> None:
            task.cancel()

        with switch.interrupting(cancel):
            answer, raised = task.result()
        return answer_of(answer) if raised is None else raised
    except BaseException as error:
        return error


def awaited(result: object) -> object:
    """Return a function's result. An async one is first finished on the shared event loop."""
    if not inspect.isawaitable(result):
        return result
    if getattr(_local, "runs_the_loop", False):  # it would wait for itself
        if inspect.iscoroutine(result):
            result.close()
        raise ToolError("It is async, and its caller blocks the event loop. Use asyncio.to_thread")
    value, error = _schedule(_value_or_error(result)).result()
    if error is not None:
        raise error
    return value


def out_of_time(seconds: float) -> ToolError:
    return ToolError(
        f"There was no answer within the time limit of {seconds:g} seconds. "
        "To wait longer, raise the timeout."
    )


async def _value_or_error(work: Awaitable[object]) -> _Ending:
    try:
        return await work, None
    except BaseException as error:  # a SystemExit would end the loop for every case
        return None, error


def _schedule(work: Coroutine[object, object, _Ending]) -> Future[_Ending]:
    with _starting:
        loop = _event_loop()
    return asyncio.run_coroutine_threadsafe(work, loop)


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """The one loop of all async functions. It has its own thread, since a notebook's is busy."""
    loop = asyncio.new_event_loop()

    def run() -> None:
        _local.runs_the_loop = True
        while True:
            try:
                loop.run_forever()
            except SystemExit:  # from a task that a function started; the function gets it too
                continue

    Context().run(threading.Thread(target=run, daemon=True).start)
    return loop
