"""What a server sent back: a completion, whole or streamed, or a fault. Nothing is trusted."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from .. import limits
from ..trace import Message

FaultKind = Literal[
    "passing",  # worth another try
    "hung",
    "unreachable",
    "refused",  # this request will not do
    "too long",  # of the reply
    "key",
    "model",
    "quota",
    "address",
]

_NO_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|no such) model|not a valid model|no models? loaded"
    r"|\bmodel\b[^,]{0,120}(not found|does not exist|decommissioned)"
)
_NO_KEY = re.compile(r"invalid_api_key|(invalid|incorrect|valid) api.key|api.key not valid")
_NO_QUOTA = re.compile(r"insufficient.(quota|credits|balance)|credit balance is too low")


class Fault(Exception):
    """A failed request. Its text is the server's, and may quote the key."""

    def __init__(
        self, kind: FaultKind, text: str, param: str = "", wait: float | None = None
    ) -> None:
        super().__init__(kind)
        self.kind, self.text, self.param, self.wait = kind, text, param, wait

    @classmethod
    def of(cls, status: int, body: bytes, wait: float | None = None) -> "Fault":
        """Sort an error by its status and wording."""
        data = _load(body)
        data = _object(data[0] if isinstance(data, list) and data else data)
        error = data.get("error") or data
        fields = _object(error)
        text = str(fields.get("message") or fields.get("detail") or error or "")
        if not text:
            text = body[:5000].decode(errors="replace").strip()
            text = "a web page, not a model's reply" if text.startswith("<") else text
        code = fields.get("code")
        meant = code if status == 200 and isinstance(code, int) else status
        kind = _kind(meant, f"{code} {fields.get('type')} {text[:2000]}".lower())
        label = f"status {status}: " if status != 200 else ""
        return cls(kind, label + (text or "an empty reply"), str(fields.get("param") or ""), wait)


def _kind(status: int, words: str) -> FaultKind:
    if status == 402 or _NO_QUOTA.search(words):
        return "quota"
    if "image" in words and re.search("support|mmproj|multimodal", words):
        return "refused"  # comes as 400, 404 or 500
    if status == 403 and re.search("moderation|flagged|content.(policy|filter)", words):
        return "refused"
    if status < 500 and status != 429 and _NO_MODEL.search(words):
        return "model"
    if status in (401, 403) or _NO_KEY.search(words):
        return "key"
    if status in (404, 405) or 300 <= status < 400:
        return "address"
    return "refused" if 400 <= status < 500 and status not in (408, 409, 429) else "passing"


@dataclass(frozen=True)
class Completion:
    """A reply as the server gave it."""

    content: str
    reasoning: str
    tool_calls: tuple[Message, ...]
    cut: bool
    prompt_tokens: int | None
    reply_tokens: int | None
    reasoning_tokens: int | None


def read_body(body: bytes) -> Completion:
    data = _object(_load(body))
    choice = _choice(data)
    message = choice.get("message")
    if not isinstance(message, dict) or choice.get("finish_reason") == "error":
        raise Fault.of(200, body)
    return _completion(message, choice.get("finish_reason"), data.get("usage"))


def read_events(events: Iterable[bytes], on_text: Callable[[str], None] | None) -> Completion:
    """Join a stream's pieces. A stream that just ends is a fault, not a short reply."""
    content, reasoning, finish, usage, done = "", "", None, None, False
    calls: dict[str, Message] = {}
    for event in events:
        done = done or event == b"[DONE]"
        if done or not event:
            continue
        data = _load(event)
        if not isinstance(data, dict) or data.get("error"):
            raise Fault.of(200, event)
        choice = _choice(data)
        delta = _object(choice.get("delta"))
        usage, finish = data.get("usage") or usage, choice.get("finish_reason") or finish
        content += _text(delta.get("content") or delta.get("refusal"))
        reasoning += _reasoning(delta)
        for piece in _objects(delta.get("tool_calls")):
            place = piece.pop("index", None)
            if place is None:
                place = piece.get("id") or next(reversed(calls), 0)
            _merge(calls.setdefault(str(place), {}), piece)
        if on_text and delta:
            on_text(_storable(content))
    if finish == "error" or not (finish or done):
        raise Fault("passing", "the stream ended before the reply was complete")
    message = {"content": content, "reasoning": reasoning, "tool_calls": list(calls.values())}
    return _completion(message, finish, usage)


def _completion(message: Message, finish: Any, usage: Any) -> Completion:
    content = _text(message.get("content") or message.get("refusal"))
    usage = _object(usage)
    return Completion(
        _storable(content),
        _storable(_reasoning(message)),
        tuple(_objects(message.get("tool_calls"))),
        finish == "length" or len(content) > limits.CELL_CHARS,
        _count(usage.get("prompt_tokens")),
        _count(usage.get("completion_tokens")),
        _count(_object(usage.get("completion_tokens_details")).get("reasoning_tokens")),
    )


def _merge(call: Message, piece: Message) -> None:
    """Add a streamed piece to a tool call: arguments grow, and other fields are kept."""
    for name, value in piece.items():
        if isinstance(value, dict) and isinstance(call.get(name), dict):
            _merge(call[name], value)
        elif name == "arguments" and isinstance(value, str):
            call[name] = _text(call.get(name)) + value
        elif value or name not in call:
            call[name] = value


def _load(body: bytes) -> Any:
    try:
        return json.loads(body.decode(errors="replace"), strict=False)
    except (ValueError, RecursionError):
        return None


def _choice(data: Message) -> Message:
    return next(iter(_objects(data.get("choices"))), {})


def _object(value: Any) -> Message:
    return value if isinstance(value, dict) else {}


def _objects(value: Any) -> list[Message]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _text(value: Any) -> str:
    """Content is a string, or a list of parts."""
    if isinstance(value, str):
        return value
    return "".join(part["text"] for part in _objects(value) if isinstance(part.get("text"), str))


def _reasoning(message: Message) -> str:
    return _text(message.get("reasoning_content") or message.get("reasoning"))


def _count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 2**31 else None


def _storable(text: str) -> str:
    """Half of a surrogate pair is legal in JSON, but cannot be saved or printed."""
    text = text[: limits.CELL_CHARS]
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
