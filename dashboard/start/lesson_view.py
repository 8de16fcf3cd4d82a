"""The Start page's first screen, and the diagram of an evaluation that is the lesson's stop 4."""

from html import escape

import streamlit as st

from redraft.core.analysis.opening import opening_run
from redraft.core.classroom.lesson import CLEAR, LESSON, recording
from redraft.core.records import Run
from redraft.core.reports import rounds_html
from redraft.core.wording.glossary import provenance
from redraft.core.wording.numerals import percent
from redraft.dashboard import session
from redraft.dashboard.classroom import student_strip
from redraft.dashboard.widgets import figure_cache, guide, links, pickers, studies, text

_ARROW = '<div class="arrow" aria-hidden="true">→</div>'
_VIEWS = {
    "rounds": ("Rounds", "Each draft, critique and revision, side by side."),
    "trace": ("Trace", "An agent's thoughts, actions and observations. Step, steer and fork it."),
    "judge": ("Judge", "How far a model's grades agree with people's, and where they part."),
    "compare": ("Compare", "Two versions on the same cases: which is better, how sure, what cost."),
}


def overview() -> None:
    if session.owner():
        student_strip.show()
    if run := opening_run("rounds", session.store().runs.all()):
        _a_real_repair(run)
    studies.offer_starter_set()
    stops, views = st.columns([2, 3], gap="large")
    with stops, st.container(gap=None, key="start-stops"):
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Start the lesson", shortcut="N", type="primary"):
                guide.open_stop(1)
            text.plain(
                "Seven short stops, on real recordings. No model or network needed.", "muted"
            )
        st.space("xsmall")
        for number, topic in enumerate(LESSON, 1):
            if st.button(f"{number}\\. {topic.title}", type="tertiary"):
                guide.open_stop(number)
    with views, st.grid(2, min_column_width=240):
        for page, (name, what) in _VIEWS.items():
            with st.container(border=True, height="stretch", gap="xsmall"):
                links.link(page, f"**{name}**", ":material/arrow_forward:")
                text.plain(what)


def evaluation_parts() -> None:
    """Draw one case's way through an evaluation. What the room should guess stays hidden."""
    store, hidden = session.store(), guide.hides_answer("start")
    run = store.runs.find(recording(store, CLEAR))
    if run is None or run.version is None:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        outcome = pickers.pick_case(run, graded=not hidden, clears=("answer",))
    if outcome is None:
        return
    case, summary, note = outcome.case, store.results.summary(run.name), rounds_html.note
    criterion = "The output is the day by which the invoice must be paid, written YYYY/MM/DD."
    top = [
        _card("note", f"Case (one of {summary.cases})", _block(case.input), wide=True),
        _card("draft", "System", _block(run.version.system) + note(provenance(run))),
        _card("draft", "Output", _block(outcome.output, "start-big")),
    ]
    reference = grade = metric = _block("?", "start-big")
    if not hidden:
        reference = _block(case.reference or "", "start-big")
        grade = f"{text.grade_badge(outcome.grade)}{_block(outcome.grade.reason)}"
        metric = _block(f"{summary.passed} of {summary.decided} pass", "start-big")
        metric += note(f"Accuracy: {percent(figure_cache.accuracy(run))}")
    grading = (
        "Gives each output a grade." if hidden else "Code holds the output against the reference."
    )
    bottom = [
        _card("critique", "Criterion", _block(criterion) + note("What counts as right.")),
        _card("critique", "Reference", reference + note("This case's right answer.")),
        _card("feedback", "Grader", grade + note(grading)),
        _card("answer", "Metric", metric + note("Sums the grades up." if hidden else "")),
    ]
    st.html(_flow(top) + _flow(bottom))


def _a_real_repair(run: Run) -> None:
    """Draw the run's best case from draft to output, if its rounds fixed one."""
    rounds = figure_cache.rounds(run)
    if rounds.example not in rounds.fixed or rounds.example is None:
        return
    result = session.store().results.get(run.name, *rounds.example)
    shown, turns = rounds_html.Shown(run, result, diffs=True), result.trace.rounds
    first = turns[0]
    cells = [("draft", rounds_html.version_html(shown, first, None))]
    if first.feedback:
        cells.append(("feedback", rounds_html.feedback_html(first.feedback)))
    if first.critique:
        cells.append(("critique", rounds_html.critique_html(shown, first.critique)))
    elif len(turns) == 3 and turns[1].feedback:  # with no critic, the model learned from a query
        cells.append(("revision", rounds_html.version_html(shown, turns[1], None)))
        cells.append(("feedback", rounds_html.feedback_html(turns[1].feedback)))
    cells.append(("revision", rounds_html.version_html(shown, turns[-1], first)))
    cards = [f'<div class="card hue-{kind}">{html}</div>' for kind, html in cells]
    honest = (
        f"{provenance(run)}{'' if run.credit else ', a small model'}. This case was picked "
        f"because it improved: of {rounds.results:,}, the rounds fixed {len(rounds.fixed):,} and "
        f"broke {len(rounds.broken):,}."
    )
    question = f'<div class="start-head"><b>{escape(result.case.input)}</b></div>'
    st.html(f"{question}{_flow(cards)}{rounds_html.note(honest)}")
    studies.credit(run)


def _flow(cards: list[str]) -> str:
    return f'<div class="start-flow">{_ARROW.join(cards)}</div>'


def _card(hue: str, name: str, html: str, wide: bool = False) -> str:
    head = f'<div class="start-head"><span class="kind">{name}</span></div>'
    return f'<div class="card hue-{hue}{" wide" * wide}">{head}{html}</div>'


def _block(words: str, style: str = "prose") -> str:
    return f'<div class="{style}">{escape(words)}</div>'
