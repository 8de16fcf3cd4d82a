"""What a caller asks for, and how it is put to a server that does not accept all of it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..trace import Message
from .completion import Fault

THINKING_TOKENS = 8192  # added to the limit of a model that thinks before it replies

# A server's quirks are learnt from its errors. Most are the name of a setting that it refuses.
Quirks = frozenset[str]
IMAGES, THINKS, NO_ROOM = "images", "thinks", "no room to think"
_PLAIN = ("stream_options", "temperature", "seed", "stop", "max_completion_tokens", "stream")
_TOO_LONG = re.compile(r"context.(length|size|window)|too (long|large)|less than or equal|at most")


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    temperature: float | None
    max_tokens: int | None
    stop: tuple[str, ...]
    schema: Mapping[str, Any] | None
    json_mode: bool
    tools: tuple[Message, ...]
    seed: int

    def settings(self, quirks: Quirks) -> dict[str, Any]:
        """The settings to send to a server with these quirks."""
        limit = self.max_tokens
        if limit and THINKS in quirks and NO_ROOM not in quirks:
            limit += THINKING_TOKENS
        wanted = {
            "temperature": self.temperature,
            "max_completion_tokens" if "max_tokens" in quirks else "max_tokens": limit,
            # A stop sequence could end the thinking before any reply.
            "stop": list(self.stop) if self.stop and THINKS not in quirks else None,
            "seed": self.seed,
            "response_format": self._format(quirks),
            "tools": list(self.tools) or None,
        }
        return {k: v for k, v in wanted.items() if v is not None and k not in quirks}

    def _format(self, quirks: Quirks) -> dict[str, Any] | None:
        if self.schema is not None and "json_schema" not in quirks:
            schema = {"name": "reply", "schema": dict(self.schema)}
            return {"type": "json_schema", "json_schema": schema}
        if (self.schema is not None or self.json_mode) and "json_object" not in quirks:
            return {"type": "json_object"}
        return None

    def sent_messages(self, quirks: Quirks) -> tuple[Message, ...]:
        return without_images(self.messages) if IMAGES in quirks else self.messages


def quirk_behind(fault: Fault, body: Mapping[str, Any]) -> str | None:
    """Which part of the body a refusal is about, if it is one that we can do without."""
    words = f"{fault.param} {fault.text[:2000]}".lower()
    if _TOO_LONG.search(words) and "stop" not in words:
        limit = body.get("max_tokens") or body.get("max_completion_tokens") or 0
        return NO_ROOM if limit > THINKING_TOKENS else None
    clues = {name: rf"\b{name}\b" for name in ("max_tokens", *_PLAIN) if name in body}
    if "stream_options" in body:
        clues["stream_options"] = "stream_options|include_usage"
    if "response_format" in body:
        clues[body["response_format"]["type"]] = "response.format|json.(schema|object|mode)|grammar"
    if any(_images(message) for message in body["messages"]):
        clues[IMAGES] = "image|vision|multi.?modal|content.{0,30}string"
    named = [(m.start(), quirk) for quirk, clue in clues.items() if (m := re.search(clue, words))]
    return min(named)[1] if named else None


def without_images(messages: Sequence[Message]) -> tuple[Message, ...]:
    return tuple(_text_only(message) if _images(message) else message for message in messages)


def _images(message: Message) -> bool:
    content = message.get("content")
    return isinstance(content, list | tuple) and any(p.get("type") == "image_url" for p in content)


def _text_only(message: Message) -> Message:
    texts = (part["text"] for part in message["content"] if part.get("type") == "text")
    return {**message, "content": "\n".join(texts)}
