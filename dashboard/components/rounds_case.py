"""One case: its question, the loop's diagram, and its rounds in one of three views."""

from dataclasses import replace
from functools import cache
from html import escape

import streamlit as st

from redraft.core import words
from redraft.core.agents.pipeline import Pipeline
from redraft.core.agents.system import WRITERS, System
from redraft.core.charts.diagram import pipeline_dot
from redraft.core.evaluation import typed
from redraft.core.jobs import Job
from redraft.core.models.client import Model
from redraft.core.records import Result, Run
from redraft.core.tasks.chart import split_input
from redraft.core.tools.text import counted, first_rows
from redraft.core.trace import Trace
from redraft.core.version import Version
from redraft.dashboard.components import (
    links,
    live,
    presenter,
    progress,
    rounds_grid,
    rounds_twin,
    steps,
    text,
)
from redraft.dashboard.components.rounds_cells import Shown

_VIEWS = {"rounds": "Rounds", "pair": "Two versions", "feedback": "With and without feedback"}
_STRATEGIES = {
    "direct": "One call, no second look",
    "reflect": "Reflection",
    "converse": "Reflection in one chat",
    "vote": "Independent drafts and a vote",
}
_LEAD_CHARS = 170
_PRESENTED_COLUMNS = 3


def show(run: Run, result: Result) -> None:
    live.follow(run, result, lambda latest, job: _draw(run, latest, job))


def present(run: Run, result: Result) -> None:
    """One step for each key press. The last press shows the grades."""
    trace = result.trace
    moments = trace.of("draft", "revision", "feedback", "critique", "vote", "error")
    pauses = [step.seconds for step in moments]
    count = presenter.controls(len(moments) + 1, words.provenance(run), pauses)
    graded = count > len(moments)
    if count < len(moments):
        kept = trace.steps[: moments[count - 1].id + 1] if count else ()
        trace = replace(trace, steps=kept, stop=None)
    shown = Shown(run, replace(result, trace=trace), "", links.get("diff") != "0", graded)
    about, picture = st.columns([3, 2], vertical_alignment="center")
    with about:
        _question(shown)
        if trace.finished:
            st.html(f'<div class="muted">{steps.facts(trace)}</div>')
        if count == len(moments):
            text.plain("Which versions are right? One more press shows the grades.")
        if graded:
            _reference(shown)
    with picture:
        _diagram(run, trace, trace.steps[-1].node if trace.steps else "")
    if trace.error:
        text.notice(trace.error, "error")
    if columns := rounds_grid.round_columns(shown)[-_PRESENTED_COLUMNS:]:
        columns += [[] for _ in range(min(len(result.trace.rounds), 3) - len(columns))]
        rounds_grid.draw(columns, "present", buttons=False)


def _draw(run: Run, result: Result, job: Job | None) -> None:
    shown, trace = Shown(run, result, diffs=links.get("diff") != "0"), result.trace
    about, picture = st.columns([3, 2], vertical_alignment="center")
    with picture:
        _diagram(run, trace, job.node if job else trace.paths[-1][-1] if trace.paths else "")
    with about, st.container(gap="xsmall"):
        _question(shown)
        facts = "Running" if job else steps.facts(trace)
        st.html(f'<div class="muted">{_about(run)} · {facts}</div>')
        with st.container(horizontal=True, vertical_alignment="center"):
            if job:
                st.button("Stop", icon=":material/stop:", on_click=job.budget.cancel)
            view = "rounds" if job else _controls(shown)
    if job:
        rounds_grid.draw(rounds_grid.round_columns(shown, job), "live", buttons=False)
        return
    _unfinished(shown)
    others = []
    if view == "feedback":
        others = rounds_twin.show(shown)
    elif view == "pair":
        _pair(shown)
    elif trace.rounds:
        rounds_grid.draw(rounds_grid.round_columns(shown))
    if not links.get("ask"):
        rounds_grid.open_dialog([shown, *others])


def _about(run: Run) -> str:
    parts, version = [words.provenance(run)], run.version
    if version and version.strategy in _STRATEGIES and not version.function:
        reflects = version.strategy in ("reflect", "converse")
        has_feedback = version.feedback and version.task != "text"
        how = (" with feedback" if has_feedback else " without feedback") if reflects else ""
        parts.append(_STRATEGIES[version.strategy] + how)
    return escape(" · ".join(parts))


def _question(shown: Shown) -> None:
    """The first line leads. A long input, such as an invoice, is behind a click."""
    question, more = shown.trace.input.strip(), ""
    if shown.version.task == "chart":
        question, table = split_input(question)
        more = _details(
            f"The table ({counted(len(table.rows), 'row')})", steps.rows_html(first_rows(table))
        )
    lead = question.partition("\n")[0]
    if shown.version.task == "invoice":
        lead = f"When is this invoice due? {lead}"
    if len(lead) > _LEAD_CHARS:
        lead = lead[:_LEAD_CHARS].rpartition(" ")[0] + "…"
    if shown.version.criteria:
        question += f"\nCriteria: {shown.version.criteria}"
    if question != lead:
        whole = f'<div class="prose scroll card">{escape(question)}</div>'
        label = "The invoice" if shown.version.task == "invoice" else "The whole input"
        more = _details(label, whole, presenter.is_on()) + more
    st.html(f'<div class="lead" role="heading" aria-level="1">{escape(lead)}</div>{more}')


def _details(summary: str, html: str, is_open: bool = False) -> str:
    opened = " open" if is_open else ""
    return f'<details class="source"{opened}><summary>{summary}</summary>{html}</details>'


def _controls(shown: Shown) -> str:
    """The row under the question. Returns the view that is chosen."""
    rounds, version = shown.trace.rounds, shown.version
    has_feedback = version.strategy in ("reflect", "converse") and version.task != "text"
    views = ["rounds"] + ["pair"] * (len(rounds) > 1)
    views += ["feedback"] * bool(rounds and has_feedback and shown.can_continue)
    view = links.get("view") if links.get("view") in views else "rounds"
    state = st.session_state
    state["rounds-view"], state["rounds-diff"] = view, shown.diffs
    if len(views) > 1:
        st.segmented_control(
            "View",
            views,
            format_func=_VIEWS.__getitem__,
            key="rounds-view",
            required=True,
            label_visibility="collapsed",
            on_change=lambda: links.put(view=state["rounds-view"]),
        )
    if view != "rounds" or (len(rounds) > 1 and not shown.voted):
        st.toggle(
            "Mark changes",
            key="rounds-diff",
            on_change=lambda: links.put(diff=None if state["rounds-diff"] else 0),
        )
    if shown.result.case.reference is not None:
        with st.popover("Reference", type="tertiary", size="medium"):
            _reference(shown)
    if fork := shown.run.fork:
        case = {"case": fork.case_id, "repeat": fork.repeat or None}
        links.link("rounds", "The original", ":material/undo:", run=fork.run, **case)
    return view


def _reference(shown: Shown) -> None:
    if (reference := shown.result.case.reference) is not None:
        text.plain("The right answer. Only the grader saw it, after the loop had ended.", "muted")
        text.plain(reference, "code")


def _unfinished(shown: Shown) -> None:
    """After a failure or a stop, the rounds so far stay, and the loop can go on from there."""
    run, trace = shown.run, shown.trace
    if trace.stop not in (None, "error", "cancelled"):
        return
    if trace.error:
        text.notice(trace.error, "error")
    if not shown.can_continue or not progress.model_ready():
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        label = "Continue" if trace.stop == "cancelled" else "Retry from here"
        if st.button(label, icon=":material/replay:", type="primary"):
            own = run.origin == "typed"
            name = run.name if own else live.fork(run, shown.result, trace.resumed())
            live.advance(name)
            links.go("rounds", run=name, case=typed.CASE_ID)
        links.link("rounds", "See a recording instead", ":material/movie:")


def _pair(shown: Shown) -> None:
    rounds = shown.trace.rounds
    numbers = [str(turn.number) for turn in rounds]
    picked = []
    for place, label, parameter, default in zip(
        st.columns(2), ("Before", "After"), ("a", "b"), (numbers[0], numbers[-1]), strict=True
    ):
        if links.get(parameter) not in numbers:  # it was chosen on a case with more rounds
            links.put(**{parameter: None})
        with place:
            number = links.select(
                label, parameter, numbers, lambda n: shown.name(int(n)), default=default
            )
        picked.append(rounds[int(number)])
    before, after = picked
    cell = rounds_grid.version_cell
    rounds_grid.draw([[cell(shown, before, None)], [cell(shown, after, before)]], "pair")


def _diagram(run: Run, trace: Trace, node: str) -> None:
    version = run.version
    if version is None or version.function or version.strategy not in WRITERS:
        return
    path, dark = [node] if node else [], text.is_dark()
    dot = pipeline_dot(
        _pipeline(version.strategy), path, trace.stop or False, across=True, dark=dark
    )
    where = f"Stopped: {words.STOPS[trace.stop]}." if trace.stop else f"Now at: {node or 'start'}."
    with st.container(key="rounds-diagram", horizontal_alignment="right"):
        st.graphviz_chart(dot, alt=f"The steps of this loop. {where}")


@cache
def _pipeline(strategy: str) -> Pipeline:
    """The real wiring, around a model that is never called."""
    version = Version(task="text", strategy=strategy)
    return System(version, connect=lambda name, url: Model(name, cache=False)).pipeline
