"""The one way to a model: any OpenAI-compatible endpoint, the embedded model included."""

import json
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..errors import ModelUnavailableError
from ..progress import OnDownload
from ..trace import Call, Message
from . import embedded, weights
from .cache import ReplyCache, cache_key
from .completion import Completion, Fault
from .failures import explain, wait_before_retry
from .providers import find_endpoint, redact
from .replies import cut_at, split_reasoning
from .request import IMAGES, THINKS, Quirks, Request, quirk_behind, without_images
from .watch import Watcher

if TYPE_CHECKING:
    from .wire import Wire

REMOTE_CONCURRENCY = 8
EMBEDDED_PATIENCE = 10  # times the timeout: on a slow computer, requests queue for minutes


class Model:
    """A model to call. It is cheap to make, and many threads may share one."""

    def __init__(
        self,
        name: str = "local",
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        cache: bool = True,
        timeout: float = 180.0,
    ) -> None:
        self.name = name  # the model really used: `prepare` may turn local into local-small
        self.notice = ""  # says so, if it did
        self.base_url = base_url or ""
        self.embedded = weights.is_embedded(name) and not base_url
        self._remote = None if self.embedded else find_endpoint(name, base_url, api_key)
        self._key = self._remote.key if self._remote else ""
        self._timeout = timeout * EMBEDDED_PATIENCE if self.embedded else timeout
        self._cache = ReplyCache() if cache else None
        self._quirks: Quirks = frozenset([IMAGES] if self.embedded else [])
        self._identity = ""  # what the cache knows this model by
        self._wire: Wire | None = None
        self._has_answered = False
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        return f"Model({self.name!r})"

    @property
    def concurrency(self) -> int:
        """How many cases to run at once, unless told otherwise."""
        return embedded.slots(self.name) if self.embedded else REMOTE_CONCURRENCY

    def prepare(self, on_progress: OnDownload | None = None) -> None:
        """Settle which model this is, and download and convert it if need be.

        The embedded server starts with the first call that the cache cannot answer.
        """
        if self._identity:
            return
        with self._lock:
            if self._remote and self._remote.lacks_key:
                raise ModelUnavailableError(
                    f"The model {self.name} at {self._remote.base_url} needs a key. "
                    f"{self._remote.key_advice} The model named local needs none."
                )
            if self._remote:
                self._identity = f"{self._remote.base_url} {self._remote.model}"
            elif not self._identity:
                used = weights.resolve(self.name, on_progress)
                if used != self.name:
                    self.name, self.notice = used, weights.FALLBACK_NOTICE
                self._identity = weights.fingerprint(weights.path_of(used))

    def complete(
        self,
        messages: Sequence[Message],
        *,
        temperature: float | None = None,
        max_tokens: int | None = None,
        stop: Sequence[str] = (),
        schema: Mapping[str, Any] | None = None,
        json_mode: bool = False,
        tools: Sequence[Message] = (),
        repeat: int = 0,
        sample: int = 0,
        on_token: Callable[[str], None] | None = None,
    ) -> Call:
        """Ask the model. Another `repeat` or `sample` gives another seed and cache entry.

        Raises ModelError if this call failed, and ModelUnavailableError if every call would.
        """
        self.prepare()
        if self.embedded:
            max_tokens = max_tokens or embedded.MAX_TOKENS
        seed = (1 + repeat * 1_000_003 + sample) % 2**31
        request = Request(
            tuple(messages),
            temperature,
            max_tokens,
            tuple(stop),
            schema,
            json_mode,
            tuple(tools),
            seed,
        )
        watcher = Watcher(on_token, request.stop, self._key) if on_token else None
        key = cache_key(self._identity, vars(request), repeat, sample)
        call = self._recall(key, request)
        if call is None:
            call = self._ask(request, watcher)
            self._remember(key, request, call)
        if watcher:
            watcher.finish(call.reply)
        return call

    def _ask(self, request: Request, watcher: Watcher | None) -> Call:
        """Send until there is a reply: adapt to a refusal, and wait out a passing fault."""
        quirks, failures = self._quirks, 0
        while True:
            wire = self._connect()
            messages, settings = request.sent_messages(quirks), request.settings(quirks)
            body = {"model": wire.endpoint.model, "messages": messages, **settings}
            if watcher and "stream" not in quirks:
                body["stream"] = True
                if "stream_options" not in quirks:
                    body["stream_options"] = {"include_usage": True}
            started = time.perf_counter()
            try:
                completion = wire.send(body, watcher.see if watcher else None)
            except Fault as fault:
                quirk = quirk_behind(fault, body) if fault.kind == "refused" else None
                if quirk and quirk not in quirks:
                    quirks |= {quirk}
                    continue
                failures += 1
                self._wait_or_raise(fault, failures, wire, watcher)
                continue
            call = Call(self.name, messages, "", settings, seconds=time.perf_counter() - started)
            call = self._filled(call, completion, request.stop)
            thought = call.reasoning or completion.reasoning_tokens
            starved = thought and not call.tool_calls and (call.cut or not call.reply)
            if starved and request.settings(quirks | {THINKS}) != settings:
                quirks |= {THINKS}
                continue
            self._has_answered = True
            if not quirks <= self._quirks:  # only what led to a reply is worth remembering
                with self._lock:
                    self._quirks |= quirks
            return call

    def _wait_or_raise(
        self, fault: Fault, failures: int, wire: "Wire", watcher: Watcher | None
    ) -> None:
        wait = wait_before_retry(fault, failures)
        never_there = fault.kind == "unreachable" and not (self._has_answered or self.embedded)
        if wait is None or never_there:
            raise explain(fault, wire.endpoint, self.embedded) from None
        while wait > 0:
            if watcher:
                watcher.see("")  # a chance to cancel
            time.sleep(min(wait, 0.5))
            wait -= 0.5

    def _connect(self) -> "Wire":
        """The connections to the server. An embedded one has a new address after a crash."""
        endpoint = self._remote
        if endpoint is None:
            endpoint = embedded.running(weights.path_of(self.name), self.concurrency).endpoint
        with self._lock:
            if self._wire is None or self._wire.endpoint is not endpoint:
                from .wire import Wire  # importing openai takes a second

                self._wire = Wire(endpoint, self._timeout)
            return self._wire

    def _filled(self, call: Call, completion: Completion, stop: Sequence[str]) -> Call:
        text, reasoning = split_reasoning(redact(completion.content, self._key))
        reply = cut_at(text, stop)
        tool_calls = completion.tool_calls
        if tool_calls:
            tool_calls = tuple(json.loads(redact(json.dumps(tool_calls), self._key)))
        return replace(
            call,
            reply=reply.rstrip(),
            reasoning=f"{redact(completion.reasoning, self._key)}\n{reasoning}".strip(),
            tool_calls=tool_calls,
            cut=completion.cut and reply == text,
            prompt_tokens=completion.prompt_tokens,
            reply_tokens=completion.reply_tokens,
        )

    def _remember(self, key: str, request: Request, call: Call) -> None:
        if self._cache and (call.reply or call.tool_calls):
            kept = {k: v for k, v in vars(call).items() if k not in ("model", "messages", "cached")}
            self._cache.put(key, {"call": kept, "blind": call.messages != request.messages})

    def _recall(self, key: str, request: Request) -> Call | None:
        entry = self._cache.get(key) if self._cache else None
        if entry is None:
            return None
        try:
            messages = without_images(request.messages) if entry["blind"] else request.messages
            kept = {**entry["call"], "tool_calls": tuple(entry["call"]["tool_calls"])}
            return Call(self.name, messages, cached=True, **kept)
        except (KeyError, TypeError):
            return None
