"""An OpenTelemetry tracer that hands each span to the case that it was made for.

It stands beside a user's own tracer provider, and never in its place. Its spans take on the
identity of the span around them, so the user's own traces keep their shape.
"""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from openinference.instrumentation import TraceConfig
from opentelemetry import trace
from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor

from ...spans.openinference import is_model_call
from ...spans.span import Event, Span
from .recording import Recording, current_recording


class _NothingHidden(TraceConfig):
    def mask(self, key: str, value: Any, *, externalize: bool = True) -> Any:
        if self is not _NOTHING_HIDDEN:  # a copy, by which `using_trace_config` hides something
            return super().mask(key, value, externalize=externalize)
        return value() if callable(value) else value


_NOTHING_HIDDEN = _NothingHidden()


def trace_config() -> TraceConfig:
    """What the user's environment hides. If that is nothing, the costly look for it is spared."""
    hides = any(name.startswith("OPENINFERENCE_") for name in os.environ)
    return TraceConfig() if hides else _NOTHING_HIDDEN


class CaseTracerProvider(trace.TracerProvider):
    def __init__(self) -> None:
        self.scopes: set[str] = set()  # the libraries that report to it

    def get_tracer(self, instrumenting_module_name: str, *args: Any, **kwargs: Any) -> trace.Tracer:
        self.scopes.add(instrumenting_module_name)
        return _CaseTracer(instrumenting_module_name)


class _CaseTracer(trace.Tracer):
    def __init__(self, scope: str) -> None:
        self.scope = scope

    def start_span(self, name: str, context: Any = None, *args: Any, **options: Any) -> trace.Span:
        around, recording = trace.get_current_span(context), current_recording()
        attributes = dict(options.get("attributes") or {})
        is_call = is_model_call(name, attributes, self.scope)
        if recording is None:
            if is_call and attributes.get("input.value", "{}") != "{}":  # ours send raw bytes
                Recording.note_stray_call()
            return trace.NonRecordingSpan(around.get_span_context())
        span = _CaseSpan(recording, around, name, self.scope, attributes, options.get("start_time"))
        if is_call:
            recording.pay(span.id, self.scope)
        recording.put(span.id, span.so_far)
        return span

    @contextmanager
    def start_as_current_span(  # type: ignore[override]
        self, name: str, *args: Any, end_on_exit: bool = True, **options: Any
    ) -> Iterator[trace.Span]:
        with trace.use_span(self.start_span(name, *args, **options), end_on_exit) as span:
            yield span


class _CaseSpan(trace.NonRecordingSpan):
    def __init__(
        self,
        recording: Recording,
        around: trace.Span,
        name: str,
        scope: str,
        attributes: dict[str, Any],
        start: int | None,
    ) -> None:
        super().__init__(around.get_span_context())
        self.id, self.name, self.attributes = recording.new_id(), name, attributes
        self._parent_id: str = around.id if isinstance(around, _CaseSpan) else _id(around)
        self._recording, self._scope, self._error = recording, scope, ""
        self._start, self._ended = start or time.time_ns(), False

    def is_recording(self) -> bool:
        return not self._ended

    def set_attribute(self, key: str, value: Any) -> None:
        self.attributes[key] = value

    def set_attributes(self, attributes: Mapping[str, Any]) -> None:
        self.attributes.update(attributes)

    def update_name(self, name: str) -> None:
        self.name = name

    def set_status(self, status: Any, description: str | None = None) -> None:
        if getattr(status, "status_code", status) is trace.StatusCode.ERROR:
            self._error = description or getattr(status, "description", "") or "It failed."

    def end(self, end_time: int | None = None) -> None:
        if not self._ended:
            self._ended = True
            self._recording.put(self.id, self.so_far(end_time))

    def so_far(self, end: int | None = None) -> Span:
        times, values = (self._start, end or time.time_ns()), dict(self.attributes)
        return Span(
            "", self.id, self._parent_id, self.name, *times, values, self._error, self._scope
        )


class Eavesdropper(SpanProcessor):
    """Gives a case the spans that a user's own provider records for it, such as those of tools."""

    def __init__(self, provider: CaseTracerProvider) -> None:
        self._known = provider.scopes
        self._open: dict[str, Recording] = {}

    def on_start(self, span: Any, parent_context: Any = None) -> None:
        if (recording := current_recording()) and _scope(span) not in self._known:
            self._open[_id(span)] = recording

    def on_end(self, span: ReadableSpan) -> None:
        if recording := self._open.pop(id := _id(span), None):
            parent = f"{span.parent.span_id:016x}" if span.parent else ""
            error = "" if span.status.is_ok else span.status.description or "It failed."
            events = tuple(Event(event.name, dict(event.attributes or {})) for event in span.events)
            times, values = (span.start_time or 0, span.end_time or 0), dict(span.attributes or {})
            kept = Span("", id, parent, span.name, *times, values, error, _scope(span), events)
            recording.put(id, kept)


def _id(span: Any) -> str:
    return f"{span.get_span_context().span_id:016x}"


def _scope(span: ReadableSpan) -> str:
    return span.instrumentation_scope.name if span.instrumentation_scope else ""
