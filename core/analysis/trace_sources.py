"""Which models wrote a trace, and which data they worked on."""

from ..records import Run
from ..strategies import strategy_of
from ..tools.data_sources import database_name, search_name
from ..trace import Trace
from ..version import Version
from ..wording.glossary import provenance


def models_used(run: Run, trace: Trace) -> list[str]:
    """Return the models that were really called, in order. Before any call, the run's own."""
    called = dict.fromkeys(call.model for call in trace.calls if call.model)
    named = run.version.model if run.strategy and run.version else run.settings.get("model")
    return list(called) or ([named] if named else [])


def data_used(version: Version | None) -> list[str]:
    """Return the names of the data that a version's task or tools read."""
    if version is None or version.own_system:
        return []
    strategy, tools = strategy_of(version), set(version.tools)
    if strategy.uses_tools:
        queries, searches = bool(tools & {"sql", "ask_database"}), "documents" in tools
    else:
        queries, searches = (s in strategy.settings_used(version) for s in ("database", "search"))
    names = [database_name(version.database)] * queries + [search_name(version.search)] * searches
    names += ["Wikipedia"] if strategy.uses_tools and "wikipedia" in tools else []
    return list(dict.fromkeys(names))


def sources_line(run: Run, trace: Trace) -> str:
    """Return a line such as "Model: local · Data: pets.sqlite". What is unknown is left out."""
    known = {"Model": models_used(run, trace), "Data": data_used(run.version)}
    return " · ".join(f"{what}: {', '.join(names)}" for what, names in known.items() if names)


def origin_line(run: Run) -> str:
    """Return where a run came from, for a line that already names the model."""
    if run.origin == "typed":
        return f"{'Forked' if run.fork else 'Asked'} {run.created[:10]}"
    return provenance(run, names_model=bool(run.version and run.version.own_system))
