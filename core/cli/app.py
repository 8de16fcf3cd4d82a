"""Running a command, and turning whatever goes wrong into one message and an exit code."""

import importlib
import io
import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import TextIO

from ..errors import RedraftError
from . import whole_process
from .arguments import parser
from .terminal import Terminal, plain

INTERRUPTED, PIPE_CLOSED, UNEXPECTED = 130, 141, 70


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command line, by default this process's own, and return its exit code."""
    args = parser().parse_args(argv)
    if args.command is None:
        return _open_dashboard(args)
    if argv is None:
        whole_process.claim()
    out = _claim_stdout() if argv is None else sys.stdout
    terminal = Terminal(out, sys.stderr, args.json)
    module, function = args.handler.split(":")
    try:
        with redirect_stdout(sys.stderr), _notes_from_library():
            with whole_process.importing():
                _import_sqlite_utils_alone()
                command = getattr(importlib.import_module(f".{module}", __package__), function)
            code: int = command(args, terminal) or 0
        out.flush()
    except RedraftError as error:
        terminal.note(f"Error: {error}")
        return error.exit_code
    except KeyboardInterrupt as stop:
        terminal.note(" ".join(["Interrupted.", *getattr(stop, "__notes__", [])]))
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), out.fileno())  # or the last flush fails too
        return PIPE_CLOSED
    except Exception as error:
        if os.environ.get("REDRAFT_DEBUG"):
            raise
        terminal.note(
            f"Error: Redraft did not expect this {type(error).__name__}: {error}. "
            "Set REDRAFT_DEBUG=1 and run the command again to see where it happened."
        )
        return UNEXPECTED
    return code


def _import_sqlite_utils_alone() -> None:
    """Spare every command half a second: it imports numpy and pandas for types we never store."""
    hidden = {"numpy", "pandas"} - sys.modules.keys()
    for name in hidden:
        sys.modules[name] = None  # type: ignore[assignment]  # this makes its import fail
    try:
        importlib.import_module("sqlite_utils")
    finally:
        for name in hidden:
            del sys.modules[name]


@contextmanager
def _notes_from_library() -> Iterator[None]:
    """Print what the library logs, such as a wait for a rate limit, above any progress bar."""
    import logging

    class Notes(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            print(plain(record.getMessage()), file=sys.stderr, flush=True)

    logger, notes = logging.getLogger("redraft"), Notes(logging.WARNING)
    logger.addHandler(notes)
    try:
        yield
    finally:
        logger.removeHandler(notes)


def _claim_stdout() -> TextIO:
    """Keep standard output for results. What a user's code or its children print goes to errors."""
    out = io.TextIOWrapper(
        os.fdopen(os.dup(1), "wb"), sys.stdout.encoding, "backslashreplace", line_buffering=True
    )
    os.dup2(2, 1)
    return out


def _open_dashboard(args: Namespace) -> int:
    """Hand the process over, since the library never imports the dashboard."""
    command = [sys.executable, "-P", "-m", "redraft.dashboard.launch"]
    valued = {"--port": args.port, "--bind": args.bind, "--public-url": args.public_url}
    for flag, value in valued.items():
        command += [flag, str(value)] if value is not None else []
    command += ["--no-browser"] * args.no_browser + ["--share"] * args.share
    if os.name != "nt":
        os.execv(sys.executable, command)
    import subprocess

    try:
        return subprocess.call(command)
    except KeyboardInterrupt:
        return INTERRUPTED
