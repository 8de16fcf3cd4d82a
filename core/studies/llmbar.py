"""`llmbar`: pairs of outputs with a known winner, judged in both orders."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..evaluation.judge import pair_output
from ..files.download import licence
from ..records import Case, Credit, Grade, GraderInfo, Label, Result, overall
from ..rubric import Criterion, Rubric
from ..trace import Trace
from .study import Study, StudyRun

_REPO = "princeton-nlp/LLMBar"
_SUBSETS = (
    "Natural",
    "Adversarial/Neighbor",
    "Adversarial/GPTInst",
    "Adversarial/GPTOut",
    "Adversarial/Manual",
)
_JUDGES = {  # each judge's folder, under the name that it has here
    "GPT-4": "GPT-4/Vanilla",
    "ChatGPT": "ChatGPT/Vanilla",
    "GPT-4, no rules": "GPT-4/Vanilla_NoRules",
}
_ORDERS = ("swap = False", "swap = True")
_BETTER = Criterion("better", "Which output follows the instruction better?", pairwise=True)


def _read(paths: Sequence[Path]) -> list[StudyRun]:
    files = (json.loads(path.read_bytes()) for path in paths)
    results, labels = [], []
    for subset in _SUBSETS:
        name = subset.removeprefix("Adversarial/")
        by_judge = [next(files) for _ in _JUDGES]
        for number, entries in enumerate(zip(*by_judge, strict=True), 1):
            pair = entries[0]
            case = Case(f"{name.lower()}-{number}", pair["input"], tags={"subset": name})
            trace = Trace.of_output(case.input, pair_output(pair["output_1"], pair["output_2"]))
            grades = _grades(entries)
            results.append(Result(case, trace, overall(grades[:1]), grades))
            labels.append(Label(case.id, _BETTER.name, "gold", float(pair["label"]), "public"))
    rubric = Rubric("llmbar", (_BETTER,))
    judges = [GraderInfo(name, "judge", at.split("/")[0], rubric) for name, at in _JUDGES.items()]
    return [StudyRun("LLMBar: which of two outputs is better", judges, results, labels)]


def _grades(entries: Sequence[dict[str, Any]]) -> tuple[Grade, ...]:
    """The files give each winner in the original numbering, as Redraft's judge does."""
    grades = []
    for judge, entry in zip(_JUDGES, entries, strict=True):
        for sample, order in enumerate(_ORDERS):
            verdict = entry["results"][-1][order]
            reason = f'It replied "{verdict["completion"][0]}", where (a) was shown first.'
            winner = float(verdict["winner"])
            grades.append(Grade("scored", reason, winner, judge, _BETTER.name, sample))
    return tuple(grades)


STUDY = Study(
    "llmbar",
    "LLMBar: pairs judged in both orders",
    ("judge",),
    Credit(
        source="LLMBar, by Princeton NLP",
        url=f"https://github.com/{_REPO}",
        licence=licence(_REPO),
        labellers="The study's authors settled one gold winner for each pair.",
        caveats="Four of the five subsets were built to mislead a judge, so agreement here is "
        "lower than on everyday outputs; the subset is a tag. With one gold label a pair, people "
        "cannot be compared with each other. The judges named a winner and gave no reason. The "
        "criterion is Redraft's wording, not the study's prompt.",
        look_for="Pick ChatGPT, and see how often its winner is whichever output came first.",
    ),
    tuple(
        (_REPO, f"Dataset/LLMBar/{subset}/evaluators/{folder}/result.json")
        for subset in _SUBSETS
        for folder in _JUDGES.values()
    ),
    _read,
    ("study-llmbar",),
)
