"""`llm-rubric`: conversations with an assistant, scored from 1 to 4 by a judge and a person."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..files.download import licence
from ..records import Case, Credit, Grade, GraderInfo, Label, Result, overall
from ..rubric import Criterion, Rubric
from ..trace import Trace
from .study import Study, StudyRun, read_rows

_REPO = "microsoft/LLM-Rubric"
_MODEL = "gpt-3.5-turbo-16k"
_FILES = (
    "real_data.json",
    f"{_MODEL}_real_evaluations_FIXED.tsv",
    "human_judges_real_convs_FIXED_ANON.tsv",
)
_Q0 = Criterion(
    "Q0",
    "Overall, how satisfied would the user be with the assistant in this conversation?",
    {1: "Very dissatisfied.", 2: "Dissatisfied.", 3: "Satisfied.", 4: "Very satisfied."},
)


def _read(paths: Sequence[Path]) -> list[StudyRun]:
    dialogues = json.loads(paths[0].read_bytes())
    judged, people = (read_rows(path, "\t") for path in paths[1:])
    grades = {row["text_id"]: _grade(row) for row in judged if row["criterion"] == _Q0.name}
    return [
        StudyRun(
            "LLM-Rubric: conversations scored from 1 to 4",
            [GraderInfo(_MODEL, "judge", _MODEL, Rubric("llm-rubric", (_Q0,)))],
            [_result(dialogue, grades[dialogue["_id"]]) for dialogue in dialogues],
            [_label(row) for row in people],
        )
    ]


def _grade(row: dict[str, str]) -> Grade:
    """The judge's likeliest score, not the one that happened to be sampled."""
    chances = {score: float(row[f"answer{score}_prob"]) for score in _Q0.scale}
    likeliest = max(chances, key=chances.__getitem__)
    shown = ", ".join(f"{chance:.0%} on {score}" for score, chance in chances.items())
    return Grade("scored", f"Its probabilities: {shown}.", float(likeliest), _MODEL, _Q0.name)


def _label(row: dict[str, str]) -> Label:
    rater = f"annotator {row['annotator_id']}"
    return Label(row["text_id"], _Q0.name, rater, float(row[_Q0.name]), "public")


def _result(dialogue: dict[str, Any], grade: Grade) -> Result:
    task = f"Help a user who asks about: {dialogue['topic']}"
    turns = (f"{turn['role'].title()}: {turn['content']}" for turn in dialogue["messages"])
    case = Case(dialogue["_id"], task, tags={"system": str(dialogue["dialogue_version"])})
    return Result(case, Trace.of_output(task, "\n\n".join(turns)), overall([grade]), (grade,))


STUDY = Study(
    "llm-rubric",
    "LLM-Rubric: a judge on a scale of 1 to 4",
    ("judge",),
    Credit(
        source="LLM-Rubric, by Microsoft",
        url=f"https://github.com/{_REPO}",
        licence=licence(_REPO),
        labellers="One person scored each conversation; 13 people in all, known by number.",
        caveats="Only the overall question, Q0, is loaded, and its wording and scale rules here "
        "are Redraft's. The grade is the judge's likeliest score, before the calibration that the "
        "study proposes. No conversation has two people's scores, so their agreement is unknown. "
        "The pages that the assistant retrieved are left out.",
        look_for="Does the judge rank conversations as people do, or give most the same high "
        "score?",
    ),
    tuple((_REPO, f"data/real_data/{name}") for name in _FILES),
    _read,
    ("study-llm-rubric",),
)
