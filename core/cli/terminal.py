"""What a command prints. Results go to standard output; notes and progress to standard error.

Every text is printed as plain text, so nothing that a model or a file says can act on a terminal.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, TextIO

from ..progress import OnDownload, so_far

if TYPE_CHECKING:
    from rich.console import Console

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CELL_CHARS = 200
_LIVE_CHARS = 600
_PIPED_WIDTH = 120


def plain(text: str) -> str:
    """The text with its control characters spelled out."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, limit: int = _CELL_CHARS) -> str:
    line = " ".join(text[: 4 * limit].split())
    return line if len(line) <= limit else line[: limit - 3] + "..."


class Terminal:
    """With `as_json`, only `result` reaches standard output. Without it, all but `result` does."""

    def __init__(self, out: TextIO, err: TextIO, as_json: bool) -> None:
        self.as_json = as_json
        self._out = out
        self._err = err

    def result(self, data: Mapping[str, object]) -> None:
        if self.as_json:
            self._out.write(json.dumps(data, allow_nan=False) + "\n")

    def note(self, text: str) -> None:
        if text:
            print(plain(text), file=self._err, flush=True)

    def say(self, text: str = "", style: str = "") -> None:
        if self.as_json:
            return
        if self._out.isatty():
            self._console.print(plain(text), style=style, soft_wrap=True)
        else:
            print(plain(text), file=self._out)

    def table(
        self, columns: Sequence[str], rows: Iterable[Sequence[object]], whole: int = 1
    ) -> None:
        """Long cells are cut to fit, except in the first `whole` columns, which hold names."""
        if self.as_json:
            return
        from rich.table import Table
        from rich.text import Text

        cells = [[plain(one_line("" if c is None else str(c))) for c in row] for row in rows]
        table = Table(box=None, pad_edge=False, header_style="bold")
        for index, column in enumerate(columns):
            table.add_column(Text(plain(column)), no_wrap=index < whole, overflow="fold")
        for row in cells:
            table.add_row(*map(Text, row))
        with self._console.capture() as captured:
            self._console.print(table)
        self._out.writelines(line.rstrip() + "\n" for line in captured.get().splitlines())

    @contextmanager
    def progress(self) -> Iterator[OnDownload]:
        """Gives a function of (what, done, total). A log gets a line for every tenth."""
        if not self._err.isatty():
            yield self._logged()
            return
        from rich import progress as bars

        columns = (
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TextColumn("{task.fields[amount]}"),
            bars.TimeRemainingColumn(),
        )
        tasks: dict[str, bars.TaskID] = {}
        with bars.Progress(*columns, console=_console(self._err), transient=True) as shown:

            def advance(what: str, done: int, total: int | None) -> None:
                if what not in tasks:
                    tasks[what] = shown.add_task(plain(what), completed=done, amount="")
                shown.update(tasks[what], completed=done, total=total, amount=so_far(done, total))

            yield advance

    @contextmanager
    def live(self) -> Iterator[Callable[[str | None], None] | None]:
        """Gives a function that shows a reply as it is written, and clears it on None.

        Where nobody is watching there is no such function, so nothing is streamed.
        """
        if self.as_json or not self._out.isatty():
            yield None
            return
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        waiting, written = Spinner("dots"), ""
        with Live(waiting, console=self._console, transient=True) as shown:

            def show(token: str | None) -> None:
                nonlocal written
                written = "" if token is None else (written + token)[-_LIVE_CHARS:]
                shown.update(
                    Text(plain(written), "dim") if written else waiting, refresh=not written
                )

            yield show

    def _logged(self) -> OnDownload:
        tenths: dict[str, int] = {}

        def advance(what: str, done: int, total: int | None) -> None:
            tenth = 10 * done // total if total else 0
            if tenths.get(what) != tenth:
                tenths[what] = tenth
                self.note(f"{what}: {so_far(done, total)}" if total else what)

        return advance

    @cached_property
    def _console(self) -> "Console":
        return _console(self._out)


def _console(stream: TextIO) -> "Console":
    from rich.console import Console

    width = None if stream.isatty() else _PIPED_WIDTH
    return Console(file=stream, markup=False, highlight=False, emoji=False, width=width)
