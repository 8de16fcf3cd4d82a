"""What stands above and below a timeline: the question, the facts, and the grade."""

from html import escape

from redraft.core.analysis.trace_sources import origin_line, sources_line
from redraft.core.records import Result, Run
from redraft.core.reports.charts.traces import TROUBLES
from redraft.dashboard.widgets import steps, text

_LONG_INPUT = 200  # characters, past which an input is set as a paragraph and not as a title


def question(result: Result) -> str:
    words = result.trace.input
    style = "prose" if len(words) > _LONG_INPUT else "lead"
    return f'<div class="{style} trace-question" tabindex="0">{escape(words)}</div>'


def facts(run: Run, result: Result, graded: bool = True) -> str:
    """Return HTML for the grade and the troubles, the model and the data, and the cost."""
    trace = result.trace
    has_grade = graded and (run.origin != "typed" or result.grade.status != "ungraded")
    badges = [text.grade_badge(result.grade)] * has_grade
    badges += [
        text.badge(TROUBLES[trouble][0].lower(), "critique", TROUBLES[trouble][1])
        for trouble in trace.troubles
        if graded and trouble != "step_limit"  # the stop says so
    ]
    told = [f"<b>{escape(line)}</b>" for line in [sources_line(run, trace)] if line]
    told += [f"Repeat {result.repeat + 1} of {run.repeats}"] * (run.repeats > 1)
    told += [steps.facts(trace)] * graded
    told += [f'<span class="trace-origin">{escape(origin_line(run))}</span>']
    return f'<div class="muted trace-facts">{" ".join(badges)} {" · ".join(told)}</div>'


def verdict(result: Result) -> str:
    grade, reference = result.grade, result.case.reference
    against = f"{text.term('reference')}: {escape(reference)}" if reference else ""
    return (
        f'<div class="trace-verdict">{text.grade_badge(grade)} {escape(grade.reason)}'
        f'<div class="muted code">{against}</div></div>'
    )


def credit_line(run: Run, result: Result) -> str:
    """Return the model, the data and the origin as plain text, for presenter mode."""
    return " · ".join(filter(None, (sources_line(run, result.trace), origin_line(run))))
