"""What stands around the rounds: the question, the facts, and the loop's diagram."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from redraft.core.analysis.trace_parts import pipeline_of
from redraft.core.analysis.trace_sources import origin_line, sources_line
from redraft.core.reports.charts.diagram import pipeline_dot
from redraft.core.reports.rounds_html import Shown
from redraft.core.strategies import writers
from redraft.core.tasks import has_feedback
from redraft.core.tools.text import first_rows
from redraft.core.wording import glossary
from redraft.core.wording.plural import counted
from redraft.dashboard.widgets import steps, text

_LEAD_CHARS = 170


def question(shown: Shown, whole_text: bool = False) -> None:
    """Draw the question's first line as a title. What is too long goes behind a click."""
    whole, rows = shown.task.split(shown.task.asks or shown.trace.input.strip())
    table = ""
    if rows:
        size = f"The table ({counted(len(rows.rows), 'row')})"
        table = _details(size, steps.rows_html(first_rows(rows)))
    if shown.version.criteria:
        whole += f"\nCriteria: {shown.version.criteria}"
    lead, _, rest = whole.partition("\n")
    if len(lead) > _LEAD_CHARS:
        lead, rest = f"{lead[:_LEAD_CHARS]}…", whole
    more = f'<div class="prose">{escape(rest.strip())}</div>'
    if not whole_text and (len(rest) > _LEAD_CHARS or "\n" in rest.strip()):
        more = _details(rest[:_LEAD_CHARS], f'<div class="scroll card">{more}</div>')
    st.html(f'<div class="lead" role="heading" aria-level="1">{escape(lead)}</div>{more}{table}')


def beside_input(shown: Shown) -> st.delta_generator.DeltaGenerator:
    """Return the place for the rounds. A document, such as an invoice, stands beside them."""
    if not shown.task.asks:
        return st.container()
    left, right = st.columns([1, 3], gap="xsmall")
    title = f'<div class="kind">{escape(shown.task.title)}</div>'
    document = f'<div class="prose rounds-text" tabindex="0">{escape(shown.trace.input)}</div>'
    left.html(f'<div class="card rounds-input">{title}{document}</div>')
    return right


def facts(shown: Shown, running: bool) -> None:
    """Draw one line: the model and the data, how the loop works, its cost and its origin."""
    run, strategy = shown.run, shown.strategy
    parts = [f"<b>{escape(line)}</b>" for line in [sources_line(run, shown.trace)] if line]
    if run.version and strategy.revises:
        fed = run.version.feedback and has_feedback(run.version)
        own = f" from {run.version.own_code}" if fed and run.version.own_code else ""
        parts.append(escape(f"{strategy.title}, {'with' if fed else 'without'} feedback{own}"))
    elif run.strategy in writers():
        parts.append(escape(strategy.label()))
    parts += ["Running" if running else steps.facts(shown.trace), escape(origin_line(run))]
    st.html(f'<div class="muted">{" · ".join(parts)}</div>')


def reference(shown: Shown) -> None:
    if (answer := shown.result.case.reference) is not None:
        text.plain("The right answer. Only the grader saw it, after the loop had ended.", "muted")
        text.plain(answer, "code")


def diagram(shown: Shown, path: Sequence[str]) -> None:
    """Draw the loop with the last node of `path` lit. A run made elsewhere has no diagram."""
    stop, lit = shown.trace.stop, [n for n in path[-1:] if n]
    if shown.run.strategy not in writers():
        return
    pipeline = pipeline_of(shown.run.strategy)
    dot = pipeline_dot(pipeline, lit, stop or False, across=True, dark=text.is_dark())
    where = (
        f"Stopped: {glossary.STOPS[stop]}." if stop else f"Now at: {''.join(lit) or 'the start'}."
    )
    with st.container(key="rounds-diagram", horizontal_alignment="center"):
        st.graphviz_chart(dot, alt=f"The steps of this loop. {where}")


def _details(summary: str, html: str) -> str:
    line = f'<summary class="rounds-line">{escape(summary)}</summary>'
    return f'<details class="source">{line}{html}</details>'
