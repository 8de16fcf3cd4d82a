"""A comparison in words. None of them is a user's text, so they are safe in any markup."""

import math
from collections import Counter
from collections.abc import Iterator

from ..plural import counted
from ..records import Summary
from ..stats.estimate import Estimate
from ..stats.paired import Verdict
from .changes import changes, graders_differ
from .pairing import Measured, Pairing

VERDICTS: dict[Verdict, str] = {
    "better": "B is better",
    "worse": "B is worse",
    "cannot_tell": "Cannot tell yet",
}

WHY_FEW = (
    "Only the cases that changed tell A from B. If the two were equally good, each change would "
    "be a coin toss, and five tosses fall the same way one time in 16. So it takes at least six "
    "changes, all in one direction, and ten cases rarely hold that many."
)


def sentence(measured: Measured, a: Summary, b: Summary) -> str:
    test = measured.test
    if not test.difference.n:
        return "Cannot tell yet: no case was graded in both runs."
    up, down = ("scored higher on", "lower on") if measured.scored else ("fixed", "broke")
    subject = "B" if test.verdict == "cannot_tell" else "it"
    text = (
        f"{VERDICTS[test.verdict]}: {subject} {up} {test.fixed:,} and {down} {test.broken:,} of "
        f"{counted(test.difference.n, 'case')}, {gap(test.difference, measured.scored)}"
        f"{_price(a, b)}."
    )
    if test.verdict != "cannot_tell":
        return text
    if test.cases_needed is None:
        return f"{text} They are level here; only more cases can narrow the interval."
    needed = _roughly(test.cases_needed)
    return f"{text} About {needed:,} cases in all would likely settle it."


def warnings(pairing: Pairing, a: Summary, b: Summary) -> Iterator[str]:
    """Whatever makes the comparison less fair than it looks."""
    changed = changes(pairing.a, pairing.b)
    if pairing.a.name == pairing.b.name:
        yield "A and B are the same run."
    if len(changed) > 1:
        settings = Counter(change.setting for change in changed)
        names = ", ".join(name if n == 1 else f"{n} {name}" for name, n in settings.items())
        yield (
            f"More than one thing changed ({names}), so the result cannot "
            "say which of them mattered."
        )
    if graders_differ(pairing.a, pairing.b):
        yield "The graders differ, so the difference may come from the grading."
    if pairing.mixed:
        yield "One run is graded pass or fail and the other has scores. All are read as scores."
    for side, run, summary in (("A", pairing.a, a), ("B", pairing.b, b)):
        if summary.results < run.planned:
            yield f"{side} is unfinished: it has {summary.results:,} of {run.planned:,} results."
        if summary.errors:
            as_what = f"a score of {pairing.error_score:g}" if pairing.scored else "not passed"
            yield f"{side} had {counted(summary.errors, 'system error')}, counted as {as_what}."
    yield from _left_out(pairing)


def gap(difference: Estimate, scored: bool) -> str:
    """Such as "+20 points (95% interval +4 to +34)"."""
    if difference.value is None or difference.low is None or difference.high is None:
        return difference.undefined
    value, low, high = (
        signed(x, scored) for x in (difference.value, difference.low, difference.high)
    )
    return f"{value} {'in mean score' if scored else 'points'} (95% interval {low} to {high})"


def signed(value: float, scored: bool) -> str:
    """A difference in points or in score. Only zero is written as 0, so signs match the verdict."""
    if value == 0:
        return "0"
    value *= 1 if scored else 100
    digits = max(2 if scored else 0, -math.floor(math.log10(abs(value))))
    return f"{value:+,.{min(digits, 9)}f}".replace("-", "−")


def figure(value: float | None, scored: bool) -> str:
    """A pass rate or a mean score."""
    if value is None:
        return "none"
    if not scored:
        return f"{value:.0%}" if value in (0, 1) or 0.01 <= value <= 0.99 else f"{value:.1%}"
    return f"{value:,.2f}" if abs(value) >= 0.1 else f"{value:.2g}"


def with_interval(estimate: Estimate, scored: bool) -> str:
    """Such as "40% (27% to 55%)"."""
    value, low, high = (figure(x, scored) for x in (estimate.value, estimate.low, estimate.high))
    return value if estimate.low is None else f"{value} ({low} to {high})"


def chance(p_value: float | None) -> str:
    if p_value is None:
        return "no test"
    return "p < 0.0001" if p_value < 0.0001 else f"p = {round(p_value, 4):.3g}"


def _left_out(pairing: Pairing) -> Iterator[str]:
    moves = Counter(pair.move for pair in pairing.cases)
    if moves["only_a"] or moves["only_b"]:
        yield (
            f"The cases differ: {moves['only_a']:,} only in A and {moves['only_b']:,} only in B. "
            "Unpaired cases are left out."
        )
    if moves["mismatched"]:
        yield (
            f"The cases differ: another input or reference stands under the same id in "
            f"{counted(moves['mismatched'], 'case')}, left out as unpaired."
        )
    if moves["ungraded"]:
        yield f"Left out as ungraded in A or B: {counted(moves['ungraded'], 'case')}."


def _price(a: Summary, b: Summary) -> str:
    if not a.calls or not b.calls:
        return ""
    ratio = (b.calls / b.results) / (a.calls / a.results)
    if f"{ratio:.1f}" == "1.0":
        return f", for {'' if ratio == 1 else 'about '}as many calls"
    return f", for {ratio:.{1 if ratio > 1 else 2}f} times the calls"


def _roughly(number: int) -> int:
    """Rounded up to two figures, as the estimate is no better than that."""
    step = 10 ** max(len(str(number)) - 2, 0)
    return int(math.ceil(number / step) * step)
