"""Passing a streamed reply to whoever watches it."""

from collections.abc import Callable, Sequence

from .providers import redact
from .replies import cut_at


class Watcher:
    """Shows each piece once, even across retries, and holds back what is not the reply.

    While there is nothing to show it passes on empty text, so that a person can still cancel.
    """

    def __init__(self, on_token: Callable[[str], None], stop: Sequence[str], key: str) -> None:
        self._on_token, self._stop, self._key = on_token, stop, key
        self._shown = ""

    def see(self, content: str) -> None:
        """Take all the content received so far."""
        text = content.lstrip()
        for tag in ("think", "thinking"):
            if text.startswith(f"<{tag}>") or f"<{tag}>".startswith(text):
                text = text.partition(f"</{tag}>")[2].lstrip()
        text = cut_at(redact(text, self._key), self._stop)
        held = max(_overlap(text, mark) for mark in (*self._stop, self._key))
        self._show(text[: len(text) - held].rstrip())

    def finish(self, reply: str) -> None:
        if reply != self._shown:
            self._show(reply)

    def _show(self, text: str) -> None:
        new = text[len(self._shown) :] if text.startswith(self._shown) else ""
        self._shown += new
        self._on_token(new)


def _overlap(text: str, mark: str) -> int:
    """How much of the text's end could be the start of `mark`."""
    return next((n for n in range(len(mark) - 1, 0, -1) if text.endswith(mark[:n])), 0)
