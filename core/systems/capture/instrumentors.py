"""Switching on every installed OpenInference instrumentor, each once its library is imported."""

import logging
import re
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from importlib import metadata
from typing import TYPE_CHECKING, Any

import wrapt

from ...models.call_listener import LISTENER, CallListener

if TYPE_CHECKING:
    from .tracer import CaseTracerProvider

_INSTRUMENTED = re.compile(r"([\w.-]+).*extra == .instruments.")
# Left to itself, this one would remove the framework's other listeners.
_OPTIONS = {"openai_agents": {"exclusive_processor": False}}

_lock = threading.RLock()
_overheard: list[object] = []  # the user's providers that we listen to
_openai: list[tuple[metadata.EntryPoint, object]] = []  # its instrumentor, and the wrapper it made


def start_capture() -> None:
    """Make sure that model calls reach the running case. Outside a case nothing is kept."""
    with _lock:
        _listen_to_own_provider()
        _install()
        if _openai and not _wraps_openai(_openai[0][1]):  # the user's `uninstrument` took it too
            _instrument(_openai.pop()[0])


@cache
def _install() -> None:
    wrapt.wrap_function_wrapper(threading.Thread, "start", _start_thread)
    wrapt.wrap_function_wrapper(ThreadPoolExecutor, "submit", _submit)
    for entry in metadata.entry_points(group="openinference_instrumentor"):
        if package := _package_of(entry):
            wrapt.register_post_import_hook(partial(_instrument, entry), package)


@cache
def _provider() -> "CaseTracerProvider":
    from .tracer import CaseTracerProvider  # a function that calls no model need not wait for it

    return CaseTracerProvider()


def _package_of(entry: metadata.EntryPoint) -> str | None:
    """The package that an instrumentor works on, if that is installed."""
    requirements = (entry.dist.requires or ()) if entry.dist else ()
    libraries = [found[1] for line in requirements if (found := _INSTRUMENTED.match(line))]
    if not libraries:
        return __name__  # it names none, so it starts at once
    try:
        library = metadata.distribution(libraries[0])
    except metadata.PackageNotFoundError:
        return None
    if libraries[0] in sys.modules:  # which spares reading the long list of its files
        return libraries[0]
    files = library.files or ()
    packages = [".".join(file.parts[:-1]) for file in files if file.name == "__init__.py"]
    return min(packages, key=len, default=libraries[0].replace("-", "_"))


def _instrument(entry: metadata.EntryPoint, imported: object = None) -> None:
    from .tracer import trace_config

    try:
        kind = entry.load()
        if entry.name != "openai" and _overheard and kind().is_instrumented_by_opentelemetry:
            return  # its spans reach us through the user's provider
        # An instrumentor is a singleton. A second one leaves the first to the user.
        instrumentor = object.__new__(kind)
        instrumentor.__init__()
        options = {"config": trace_config(), **_OPTIONS.get(entry.name, {})}
        instrumentor.instrument(tracer_provider=_provider(), **options)
    except Exception as error:
        logging.getLogger("redraft").warning(
            f"The instrumentor {entry.name} did not start ({type(error).__name__}: {error}), "
            "so calls through its library may not be counted. Upgrade it, or uninstall it."
        )
    else:
        if entry.name == "openai":
            _openai.append((entry, vars(sys.modules["openai"].OpenAI).get("request")))


def _wraps_openai(wrapper: object) -> bool:
    method = vars(sys.modules["openai"].OpenAI).get("request")
    while method is not None and method is not wrapper:
        method = getattr(method, "_self_parent", None) or getattr(method, "__wrapped__", None)
    return method is wrapper


def _listen_to_own_provider() -> None:
    if "opentelemetry.sdk.trace" not in sys.modules:
        return
    own = sys.modules["opentelemetry.trace"].get_tracer_provider()
    if hasattr(own, "add_span_processor") and own not in _overheard:
        from .tracer import Eavesdropper

        _overheard.append(own)
        own.add_span_processor(Eavesdropper(_provider()))


def _start_thread(start: Callable[..., None], thread: Any, args: Any, kwargs: Any) -> None:
    """A thread that is started for a case works for that case."""
    if listener := LISTENER.get():
        thread.run = partial(_for_case, listener, thread.run)
    start(*args, **kwargs)


def _submit(submit: Callable[..., Any], pool: Any, args: Any, kwargs: Any) -> Any:
    """A pool's thread serves many cases, so each job carries its own."""
    return submit(_for_case, LISTENER.get(), *args, **kwargs)


def _for_case(
    listener: CallListener | None, work: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    token = LISTENER.set(listener)
    try:
        return work(*args, **kwargs)
    finally:
        LISTENER.reset(token)
