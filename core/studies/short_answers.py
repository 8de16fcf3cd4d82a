"""`short-answers`: students' answers, graded by three people and by many judges."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ..files.download import licence
from ..records import Case, Credit, Grade, GraderInfo, Label, Result
from ..rubric import Criterion, Rubric
from ..trace import Trace
from .study import Study, StudyRun, read_rows

_REPO = "Khan/llm-saq-scoring"
_TABLES = ("items", "human_labels", "llm_labels", "llm_labels_new_models")
_PEOPLE = ("human_1", "human_2", "human_3")
_REPEATS = ("llm_1", "llm_2", "llm_3")
_FIRST_MODEL = "GPT-4o"
# Each rubric of the study: its name here, and a question that stands for it.
_RUBRICS = {
    "Full": (
        "full rubric",
        "Is the student's answer correct, by the scoring criteria and examples in the task?",
    ),
    "Criteria Only": (
        "criteria only",
        "Is the student's answer correct, by the scoring criteria in the task?",
    ),
    "Empty": ("empty rubric", "Is the student's answer correct?"),
}
_SECTIONS = {
    "question": "Question",
    "criteria_for_scoring": "Scoring criteria",
    "correct_answer_examples": "Examples of correct answers",
    "incorrect_answer_examples": "Examples of incorrect answers",
}
_TAGS = ("domain", "response_length", "cognitive_demand", "answer_scope", "scoring_subjectivity")


def _read(paths: Sequence[Path]) -> list[StudyRun]:
    items, answers, earlier, later = map(read_rows, paths)
    questions = {item["item"]: item for item in items}
    verdicts = [*earlier, *later]
    grades: dict[str, list[Grade]] = defaultdict(list)
    for row in verdicts:
        for sample, column in enumerate(_REPEATS):
            grade = _grade(row["model_name"], row["rubric_type"], sample, row[column])
            grades[row["response_id"]].append(grade)
    models = sorted({row["model_name"] for row in verdicts}, key=lambda m: (m != _FIRST_MODEL, m))
    return [
        StudyRun(
            "Students' short answers, graded by people and judges",
            [_judge(model, rubric) for model in models for rubric in _RUBRICS],
            [_result(row, questions[row["item"]], grades[row["response_id"]]) for row in answers],
            [
                Label(row["response_id"], "correct", person, float(row[person]), "public")
                for row in answers
                for person in _PEOPLE
            ],
        )
    ]


def _judge(model: str, rubric: str) -> GraderInfo:
    name, question = _RUBRICS[rubric]
    criteria = (Criterion("correct", question),)
    return GraderInfo(f"{model}, {name}", "judge", model, Rubric(name, criteria))


@cache  # there are over 100,000 grades, but only a few hundred different ones
def _grade(model: str, rubric: str, sample: int, cell: str) -> Grade:
    grader = _judge(model, rubric).name
    if cell == "NA":
        return Grade("ungraded", "The study has no grade here.", grader=grader, sample=sample)
    return Grade("pass" if cell == "1" else "fail", "", float(cell), grader, sample=sample)


def _result(answer: dict[str, str], item: dict[str, str], grades: Sequence[Grade]) -> Result:
    task = "\n\n".join(f"{title}:\n{item[column].strip()}" for column, title in _SECTIONS.items())
    tags = {tag: item[tag] for tag in _TAGS}
    passes = sum(int(answer[person]) for person in _PEOPLE)
    return Result(
        Case(answer["response_id"], task, group=f"question {item['item']}", tags=tags),
        Trace.of_output(task, answer["response"]),
        Grade.of(2 * passes > len(_PEOPLE), f"{passes} of {len(_PEOPLE)} people passed it."),
        tuple(grades),
    )


STUDY = Study(
    "short-answers",
    "Short answers: 15 judges, 3 rubrics, 3 people",
    ("judge",),
    Credit(
        source="Frohn, Burleigh and Chen (Khan Academy), Automated Scoring of Short Answer "
        "Questions with Large Language Models, AIED 2025",
        url=f"https://github.com/{_REPO}",
        licence=licence(_REPO),
        labellers="Three people graded every answer with the full rubric. The run's own verdict "
        "is their majority.",
        caveats="Each input holds the question, its scoring criteria and example answers, so you "
        "or your own judge see what the people saw. Judges with the empty rubric saw only the "
        "question; with criteria only, no examples. The one-line criterion is Redraft's wording, "
        "and the files hold no judge's reasons. Answers were picked to be about half right, and "
        "share 20 questions. Where all three repeats of a judge are missing, the authors count a "
        "fail and Redraft leaves the answer ungraded.",
        look_for="Hold one model's empty rubric against its full one: how much does the rubric "
        "alone change?",
    ),
    tuple((_REPO, f"data/raw/{table}.csv") for table in _TABLES),
    _read,
    ("study-short-answers",),
)
