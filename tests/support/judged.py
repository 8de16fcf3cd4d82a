"""Small judged runs for tests."""

import json

from redraft.core.records import Case, Grade, GraderInfo, Label, Result, Run
from redraft.core.rubric import Criterion, Rubric
from redraft.core.trace import Trace

CORRECT = Criterion("correct", "Is the answer right?")
RUBRIC = Rubric("answers", (CORRECT,))


def is_good(number):
    return number % 2 == 0


def add_run(store, name="answers", size=40, title="Secret version", extra=""):
    """Even cases are right. The judge also passes every odd case that three divides."""
    results = []
    for n in range(size):
        good, judged = is_good(n), is_good(n) or n % 3 == 0
        case = Case(f"c{n}", f"Question {n}? {extra}", tags={"kind": "late" if n > 19 else "early"})
        output = f"{'Good' if good else 'Bad'} answer {n}. {extra}"
        grade = Grade(
            "pass" if judged else "fail", f"Judge's reason {n}. {extra}", float(judged), "judge"
        )
        verdict = Grade.of(good, f"Code's reason {n}.")
        results.append(Result(case, Trace.of_output(case.input, output), verdict, (grade,)))
    graders = (GraderInfo("exact"), GraderInfo("judge", "judge", "old-model", RUBRIC))
    store.add(Run(name, "import", graders=graders, title=title), results)
    return name


def true_labels(rater, size=40, origin="person"):
    return [Label(f"c{n}", "correct", rater, float(is_good(n)), origin) for n in range(size)]


def careful_judge(body):
    """A reply for the scripted server, which passes exactly the good answers."""
    grade = "pass" if "Good answer" in body["messages"][-1]["content"] else "fail"
    return json.dumps({"reason": "Read with care.", "grade": grade})
