"""What the Compare page has worked out, kept until either run changes, and ways into its cases."""

from collections.abc import Callable
from html import escape
from typing import Any, TypeVar, cast

import streamlit as st

from redraft.core.comparison import breakdown
from redraft.core.comparison.compare import Comparison, compare
from redraft.core.comparison.pairing import Pair, Pairing, pair_runs
from redraft.core.records import Run
from redraft.dashboard import session
from redraft.dashboard.components import links

T = TypeVar("T")

# The URL parameters that choose cases. The last five narrow `show` down.
SELECTION = ("show", "case", "metric", "tag", "value", "side", "reason")
FIRST_DRAFT = "First draft"


def kept(what: object, runs: tuple[Run, ...], make: Callable[[], T]) -> T:
    key = (str(session.store().db.path), what, *((run.name, run.revision) for run in runs))
    return cast(T, _kept(key, make))


@st.cache_resource(max_entries=64, show_spinner=False)
def _kept(key: tuple[object, ...], _make: Callable[[], object]) -> object:
    return _make()


def pairing(a: Run, b: Run) -> Pairing:
    return kept("pairing", (a, b), lambda: pair_runs(session.store(), a.name, b.name))


def comparison(p: Pairing) -> Comparison:
    return kept("comparison", (p.a, p.b), lambda: compare(session.store(), p))


def metrics(p: Pairing) -> list[breakdown.Part]:
    return kept("metrics", (p.a, p.b), lambda: breakdown.by_metric(session.store(), p))


def first_draft(p: Pairing) -> breakdown.Part:
    store, metric = session.store(), breakdown.FIRST_DRAFT
    return kept("draft", (p.a, p.b), lambda: breakdown.on_metric(store, p, FIRST_DRAFT, metric))


def tagged(p: Pairing) -> dict[str, dict[str, list[Pair]]]:
    return kept("tags", (p.a, p.b), lambda: breakdown.tagged(session.store(), p))


def reasons(run: Run) -> dict[str, list[str]]:
    return kept("reasons", (run,), lambda: breakdown.by_reason(session.store(), run.name))


def queries(run: Run) -> breakdown.Queries | None:
    return kept("queries", (run,), lambda: breakdown.sql_tool(session.store(), run.name))


def sides(p: Pairing) -> dict[str, Run]:
    return {"A": p.a, "B": p.b}


def side_html(side: str, name: str = "") -> str:
    return f'<span class="badge hue-{side.lower()}">{side}</span> {escape(name)}'


def opens(label: str, key: str, count: int, look: dict[str, Any] | None = None, **to: str) -> None:
    """A count that opens its cases. The label must be our own words."""

    def open_cases() -> None:
        links.put(**{**dict.fromkeys(SELECTION), **to}, view="cases")

    st.button(label, key=f"compare-{key}", disabled=not count, on_click=open_cases, **look or {})
