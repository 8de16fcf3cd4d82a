"""Traces from a running application: the receiver's switch, what has arrived, and saving it."""

import textwrap
from html import escape

import streamlit as st

from redraft.core import limits
from redraft.core.errors import RedraftError
from redraft.core.receiver import switch
from redraft.core.receiver.saving import save_as_cases
from redraft.core.records import Run
from redraft.core.store.results import Outcome
from redraft.core.wording.plural import counted
from redraft.dashboard import gate, session
from redraft.dashboard.widgets import controls, links, text

TITLE = "Receive traces"

_PAGE = 6
_POLL_SECONDS = 1.0


def is_offered() -> bool:
    return session.may("manage")


def draw() -> None:
    session.require("manage")
    if gate.classroom:
        text.notice(switch.CLOSED_TO_A_CLASS)
        return
    left, right = st.columns([2, 3], gap="medium")
    with left:
        _switch()
    with right:
        st.fragment(_arrivals, run_every=_POLL_SECONDS if switch.running() else None)()


def _switch() -> None:
    text.plain("Watch your own application", "lead")
    if receiver := switch.running():
        text.plain("Listening. Start your application with these settings:", "muted")
        st.code(
            f"OTEL_EXPORTER_OTLP_ENDPOINT={receiver.url}\nOTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf",
            language=None,
            wrap_lines=True,
        )
        st.button("Stop receiving", icon=":material/stop:", on_click=switch.switch_off)
    else:
        text.plain(
            "An application in any language can send its OpenTelemetry traces here. Each model "
            "call and tool call becomes a step. Nothing listens until you start."
        )
        with (
            st.form("receiver", border=False),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            st.number_input(
                "Port",
                0,
                65535,
                switch.USUAL_PORT,
                key="receiver-port",
                width=140,
                help="0 takes any free port.",
            )
            st.form_submit_button("Start receiving", type="primary", on_click=_start)
        if problem := st.session_state.pop("receiver-problem", None):
            text.show_failure(problem)
    text.plain(
        "Only programs on this computer can send, and no web page can. "
        f"A request may hold up to {limits.OTLP_BYTES // 2**20} MB.",
        "muted",
    )


def _start() -> None:
    try:
        session.require("manage")
        switch.switch_on(session.store(), st.session_state["receiver-port"], bool(gate.classroom))
    except RedraftError as problem:
        st.session_state["receiver-problem"] = problem


def _arrivals() -> None:
    receiver, store = switch.running(), session.store()
    if receiver and receiver.last_refusal:
        text.notice(f"A request was refused. {receiver.last_refusal}", "warning")
    if receiver and (unread := receiver.inbox.unread):
        text.notice(f"{counted(len(unread), 'trace')} cannot be shown yet. {unread[-1]}", "warning")
    run = switch.received_run(store)
    if run is None:
        text.plain("No trace has arrived yet.", "muted")
        return
    count = store.results.count(run.id)
    heading = f"<b>{counted(count, 'trace')}</b> in the run {escape(run.name)}, newest first"
    newest = count - controls.pager(count, _PAGE, heading, ("Newer", "Older"))
    oldest = max(0, newest - _PAGE)
    chosen = _chosen(run)
    for outcome in reversed(store.results.outcomes(run.id, limit=newest - oldest, offset=oldest)):
        _row(run, outcome, chosen)
    if chosen:
        _saving(run, chosen)
    elif saved := st.session_state.get("receiver-saved"):
        text.notice(f'Saved as the cases "{saved}". Evaluate lists them.', "good")
    else:
        text.plain("Tick traces to save them as cases.", "muted")


def _chosen(run: Run) -> list[str]:
    """The ticked traces. The workspace keeps them, so a reload loses none."""
    return list(session.store().settings.get(f"ticked {run.id}", []))


def _saves() -> int:
    return int(st.session_state.get("receiver-saves", 0))


def _row(run: Run, outcome: Outcome, chosen: list[str]) -> None:
    id = outcome.case.id
    saves = _saves()
    key = f"receiver-tick-{id}-{saves}"  # a save clears them

    def ticked() -> None:
        if saves != _saves():  # a poll that left the browser before a save still holds its ticks
            return
        others = [other for other in _chosen(run) if other != id]
        session.store().settings.set(f"ticked {run.id}", others + [id] * st.session_state[key])

    question, answer = (
        escape(textwrap.shorten(words[:2000], 90, placeholder=" …") or words[:90])
        for words in (outcome.case.input, outcome.output)
    )
    if outcome.stop != "answered":
        answer = text.badge(*(("failed", "error") if outcome.stop else ("no answer yet",)))
    facts = f"{counted(outcome.calls, 'call')} · {outcome.seconds:.1f} s"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"row-{key}"):
        label = f"Choose trace {outcome.position + 1}"
        st.checkbox(label, id in chosen, key=key, on_change=ticked, label_visibility="collapsed")
        st.html(
            f'<div>{question}</div><div class="muted">{answer} · {facts}</div>', width="stretch"
        )
        links.link("trace", "Open", run=run.name, case=id)


def _saving(run: Run, chosen: list[str]) -> None:
    form = st.form("receiver-save", border=False)
    with form, st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name of the cases", run.name, width=180)
        right = st.checkbox("Their answers are right", help="Each becomes its case's reference.")
        pressed = st.form_submit_button(
            f"Save {counted(len(chosen), 'case')}", type="primary", key="receiver-go"
        )
    if pressed:
        with text.explained():
            session.require("manage")
            store = session.store()
            st.session_state["receiver-saved"] = save_as_cases(store, run.id, chosen, name, right)
            store.settings.remove(f"ticked {run.id}")
            st.session_state["receiver-saves"] = _saves() + 1
            st.rerun()
