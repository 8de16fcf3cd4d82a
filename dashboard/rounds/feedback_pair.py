"""The same draft, critiqued with and without feedback."""

from dataclasses import replace
from html import escape

import streamlit as st

from redraft.core.analysis.trace_sources import origin_line
from redraft.core.analysis.twins import find_twin
from redraft.core.engine.jobs import Job
from redraft.core.records import Result
from redraft.core.reports import rounds_html
from redraft.core.reports.rounds_html import Shown
from redraft.core.wording import glossary
from redraft.dashboard import session
from redraft.dashboard.rounds import button_actions, round_grid
from redraft.dashboard.rounds.round_grid import Cell, Column
from redraft.dashboard.widgets import links, live, once, progress, steps, text


def find(shown: Shown) -> Shown | None:
    """Return the result that starts from the same draft, with feedback the other way."""
    view = st.query_params.to_dict()
    twin = find_twin(session.store(), shown.run, shown.result, live.own_runs(), view)
    return replace(shown, run=twin[0], result=twin[1], side="twin") if twin else None


def draw(one: Shown, other: Shown, job: Job | None = None, buttons: bool = True) -> None:
    """Draw the draft, and below it what followed on each side. `job` is writing `other`."""
    _draft(one, buttons)
    # The page's heading names one model, so the sides name theirs only if they differ.
    origin = origin_line if one.version.model == other.version.model else glossary.provenance
    sides = [_column(one, None, origin(one.run)), _column(other, job, origin(other.run))]
    round_grid.draw(sides[:: -1 if one.version.feedback else 1], "twin", buttons)


def show(shown: Shown) -> list[Shown]:
    """Draw both sides, or offer to run the other. Returns the other, if there is one."""
    twin = find(shown)
    if twin is None:
        _offer(shown)
        _draft(shown, True)
        return []

    def both(latest: Result, job: Job | None) -> None:
        if job:
            st.button("Stop", icon=":material/stop:", on_click=job.stop)
        elif latest.trace.stop in (None, "error", "cancelled"):
            text.notice(latest.trace.error or "The other side has not finished.", "warning")
            if twin.run.origin == "typed" and session.may("spend"):
                st.button("Retry the other side", on_click=live.advance, args=(twin.run.name,))
        draw(shown, replace(twin, result=latest), job, buttons=job is None)

    changed = [name for name in shown.version.changed(twin.version) if name != "feedback"]
    if changed:
        also = ", ".join(changed).replace("_", " ")
        text.notice(f"Feedback is not the only difference. These differ too: {also}.", "warning")
    live.follow(twin.run, twin.result, both)
    if twin.run.cases_hash and twin.run.cases_hash == shown.run.cases_hash:
        off, on = sorted((shown, twin), key=lambda side: side.version.feedback)
        label = "One case proves little. Compare the two runs"
        links.link("compare", label, ":material/compare_arrows:", a=off.run.name, b=on.run.name)
    return [twin]


def _draft(shown: Shown, buttons: bool) -> None:
    cell = round_grid.version_cell(shown, shown.trace.rounds[0], None)
    round_grid.draw([[cell]], "draft", buttons)


def _offer(shown: Shown) -> None:
    flipped = not shown.version.feedback
    how = "with" if flipped else "without"
    text.plain(f"This draft has not been critiqued {how} feedback yet.")
    can_run = shown.can_continue and progress.model_ready()
    if can_run and once.button(f"Run it {how} feedback", "twin", type="primary"):
        once.request(button_actions.run_twin, shown)


def _column(shown: Shown, job: Job | None, origin: str) -> Column:
    """Return all that follows the draft, top to bottom."""
    trace, fed = shown.trace, shown.version.feedback
    title = f"<b>{'With' if fed else 'Without'} feedback</b>"
    grade = shown.grade(trace.rounds[-1])
    ending = f" ends in {text.grade_badge(grade)}" if grade else ""
    facts = escape(origin) + (f" · {steps.facts(trace)}" if trace.stop else "")
    head = Cell(f'{title}{ending}<div class="muted">{facts}</div>')
    rest = [cell for column in round_grid.round_columns(shown, job) for cell in column][1:]
    if not fed:
        rest[0] = Cell(rounds_html.note("Nothing ran it. The critic sees the draft alone."))
    return [head, *rest]
