"""The labs and the homework."""

from collections.abc import Mapping
from dataclasses import dataclass

from .lesson import View

ESSAYS = "sample-essay-reflect"


@dataclass(frozen=True)
class Lab:
    title: str
    steps: tuple[tuple[str, View | None], ...]
    question: str  # answered in the student's own words
    script: str  # the same lab over the library, in docs/labs/


LABS: Mapping[str, Lab] = {
    "essay": Lab(
        "Lab 1: Improve a cited essay",
        (
            ("Read a recorded essay, round by round", View("rounds", {"run": ESSAYS})),
            ("Ask for an essay on a question of your own", View("rounds", {"ask": "essay"})),
            ("Edit a critique to say what you would change, and let the loop go on", None),
        ),
        "Which critique changed the essay most? Does each citation support its sentence?",
        "essay.py",
    ),
    "invoices": Lab(
        "Lab 2: Measure ten invoices, and test one change",
        (
            ("Run two versions on the ten lab invoices", View("evaluate")),
            ("On Compare, sort the failures into wrong forms and wrong dates", None),
            ("Copy the better version, change one thing, and run it again", None),
        ),
        "What did you change, and why? What can ten cases show, and what can they not?",
        "invoices.py",
    ),
    "judge": Lab(
        "Lab 3: Check a judge, then grade the essays with it",
        (
            ("Grade the recorded essays blind", View("judge", {"run": ESSAYS, "view": "grade"})),
            ("Read where the judge disagrees with you", View("judge", {"run": ESSAYS})),
            ("Edit the rubric and judge again", View("judge", {"run": ESSAYS, "view": "rubric"})),
        ),
        "Would you report this judge's pass rate for the essays? What would you say beside it?",
        "judge.py",
    ),
    "chart": Lab(
        "Homework: Reflect on a rendered chart",
        (
            ("Read a recorded chart's rounds", View("rounds", {"run": "sample-chart-reflect"})),
            ("Ask for a chart of your own", View("rounds", {"ask": "chart"})),
            ("Look at the picture, write the critique yourself, and let the loop go on", None),
        ),
        "What did you see in the picture that the measured facts missed?",
        "chart.py",
    ),
}
