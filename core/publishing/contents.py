"""Which pages a site has: the lesson and the pins, or chosen runs with what compares them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..analysis.agreement.criteria import judges_of
from ..analysis.comparison.pairing import MOVES, UNPAIRED, pair_runs
from ..analysis.opening import opening_runs
from ..classroom.lesson import LESSON, View
from ..classroom.pins import read_pins, what_is_missing
from ..errors import InputError
from ..records import Run
from ..store import Store
from .cases import Content
from .judge_view import judge_content
from .run_views import comparison_content, ranking_content, run_content

# A site stores nothing, so a stop that asks for grades has its own instruction.
_GRADE_ALONE = "Grade the output yourself, and press Step to see the other grades. Do ten cases."


@dataclass(frozen=True)
class Page:
    file: str
    section: str  # of the index
    title: str
    content: Content
    text: str = ""
    to_try: str = ""
    question: str = ""
    answer: str = ""
    first_step_only: bool = False  # each case opens with just its first step on show
    hides_grades: bool = False  # until the answer is opened


def lesson_pages(store: Store, notes: list[str]) -> Iterator[Page]:
    """Yield each stop, and the study that it refers to. What is left out goes into `notes`."""
    for number, topic in enumerate(LESSON, 1):
        if gone := topic.missing(store):
            notes.append(f'Stop {number} is left out: the run "{gone[0]}" is not here.')
            continue
        example = topic.example(store)
        view, title = example.view, f"{number}. {topic.title}"
        grading = view.values.get("view") == "grade"
        yield Page(
            f"lesson-{number}.html",
            "The lesson",
            title,
            content_of(store, view),
            example.text,
            _GRADE_ALONE if grading else topic.to_try,
            topic.question,
            example.answer,
            first_step_only=grading or "step" in view.values,
            hides_grades=view.page in ("rounds", "start") and "view" not in view.values,
        )
        if example.study:
            said, content = example.study[0], content_of(store, example.study[1])
            name = f"A published study for stop {number}"
            yield Page(f"study-{number}.html", "The lesson", name, content, said)


def pin_pages(store: Store, notes: list[str]) -> Iterator[Page]:
    for number, pin in enumerate(read_pins(store), 1):
        try:
            if missing := what_is_missing(store, pin):
                raise InputError(missing)
            content = content_of(store, View(pin.page, pin.view))
        except InputError as error:
            notes.append(f"Pin {number} is left out. {error}")
        else:
            title = f"{number}. {content.title}"
            yield Page(f"pin-{number}.html", "Pinned examples", title, content, pin.note)


def run_pages(store: Store, runs: Sequence[Run]) -> Iterator[Page]:
    """Yield a page for each run and judge. Runs that share cases are compared with their first."""
    compared: list[Content] = []
    waiting = list(runs)
    while waiting:
        baseline = waiting.pop(0)
        others = [run for run in waiting if _share_cases(store, baseline, run)]
        waiting = [run for run in waiting if run not in others]
        compared += [ranking_content(store, [baseline, *others])] if len(others) > 1 else []
        compared += [comparison_content(store, baseline, other) for other in others]
    judged = [judge_content(store, r, {"judge": name}) for r in runs for name in judges_of(r)]
    for section, stem, contents in (
        ("Runs", "run", [run_content(store, run, {}) for run in runs]),
        ("Comparisons", "compare", compared),
        ("Judges", "judge", judged),
    ):
        for number, content in enumerate(contents, 1):
            yield Page(f"{stem}-{number}.html", section, content.title, content)


def content_of(store: Store, view: View) -> Content:
    """Return what a view of the dashboard shows. One that names no run has the page's example."""
    values = view.values
    keys = ("a", "b") if view.page == "compare" else ("run",)
    names = [values.get(key, "") for key in keys]
    if view.page == "compare" and not values.get("b"):
        names += values.get("runs", "").split(",")
    named = {run.id: run for name in names if name and (run := store.runs.follow(name))}
    runs = list(named.values()) or opening_runs(view.page, store.runs.all())
    if len(runs) < len(keys):
        raise InputError("It does not name the runs to show. Open the view, and pin it again.")
    if len(runs) > 2:
        return ranking_content(store, runs)
    if view.page == "compare":
        return comparison_content(store, runs[0], runs[1], values.get("case", ""))
    if view.page == "judge" and judges_of(runs[0]):
        return judge_content(store, runs[0], values)
    return run_content(store, runs[0], values)


def _share_cases(store: Store, a: Run, b: Run) -> bool:
    return pair_runs(store, a.id, b.id).count(*set(MOVES).difference(UNPAIRED)) > 0
