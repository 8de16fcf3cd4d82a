"""`reflexion`: a ReAct agent tries the same questions five times, with and without reflection."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..files.download import licence
from ..records import Case, Credit, Grade, GraderInfo, Result
from ..trace import Step, ToolUse, Trace
from .study import Study, StudyRun

_REPO = "noahshinn/reflexion"
_ARMS = {"base": "without reflection", "reflection": "with reflection"}
_TRIALS = (5, 4, 3, 2, 1)
_GRADER = "exact match"
_EPISODE = re.compile(r"^Question: (.*?)^(Thought 1:.*?)^Correct answer: ([^\n]*)", re.M | re.S)
_LINE = re.compile(r"^(Thought|Action|Observation) (\d+):", re.M)
_ACTION = re.compile(r"(\w+)\[(.*)\]")
_RETRY = "You have attempted to answer"
_TOOL_FAILURES = ("Could not find", "No Results", "Invalid Action", "The last page Searched")
_MISSING = "The published log has no episode for this question in this trial."


@dataclass(frozen=True)
class Episode:
    """One try at one question."""

    question: str
    reference: str
    reflections: tuple[str, ...]  # on earlier tries; the agent read them before this one
    log: str


def _read(paths: Sequence[Path]) -> list[StudyRun]:
    logs = {arm: _trials(path.read_text("utf-8")) for arm, path in zip(_ARMS, paths, strict=True)}
    episodes = sorted(logs["base"][1].items())  # the log's own order would give the outcome away
    cases = [Case(f"q{n:03}", text, e.reference) for n, (text, e) in enumerate(episodes, 1)]
    return [
        StudyRun(
            f"Reflexion: trial {trial}, {described}",
            [GraderInfo(_GRADER, "imported")],
            [_result(case, logs[arm][trial].get(case.input)) for case in cases],
        )
        for trial in _TRIALS
        for arm, described in _ARMS.items()
    ]


def _trials(log: str) -> dict[int, dict[str, Episode]]:
    """Each trial's episodes by question, so that one listed twice counts once."""
    trials = enumerate(log.split("BEGIN TRIAL")[1:], 1)
    return {number: {e.question: e for e in _episodes(text)} for number, text in trials}


def _episodes(trial: str) -> Iterator[Episode]:
    for head, log, reference in _EPISODE.findall(trial):
        question, _, retry = head.partition(_RETRY)
        reflections = tuple(text.strip() for text in retry.split("\n- ")[1:])
        yield Episode(question.strip(), reference.strip(), reflections, log)


def _result(case: Case, episode: Episode | None) -> Result:
    if episode is None:
        trace = Trace(case.input, (Step(0, "error", _MISSING),), "error")
        grade = Grade.of(False, f"{_MISSING} It counts as failed.")
    else:
        steps = tuple(replace(step, id=i) for i, step in enumerate(_steps(episode)))
        answered = steps[-1].kind == "answer"
        trace = Trace(case.input, steps, "answered" if answered else "step_limit")
        right = episode.log.rstrip().endswith("Answer is CORRECT")
        reason = f"The study's exact match {'accepted' if right else 'rejected'} the answer."
        grade = Grade.of(right, reason if answered else "No answer: the agent was halted.")
    return Result(case, trace, grade, (replace(grade, grader=_GRADER),))


def _steps(episode: Episode) -> Iterator[Step]:
    """What follows `Finish` is the study's grade, so it is no step."""
    for reflection in episode.reflections:
        yield Step(0, "critique", reflection, problems=(reflection,))
    parts = _LINE.split(episode.log)[1:]
    for label, numeral, raw in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        text, number = raw.strip(), int(numeral)
        if label == "Thought":
            yield Step(0, "thought", text, number)
        elif label == "Observation":
            problems = (text,) if text.startswith(_TOOL_FAILURES) else ()
            yield Step(0, "observation", text, number, problems=problems)
        elif not (action := _ACTION.fullmatch(text)):
            yield Step(0, "unreadable", text, number)
        elif action[1] == "Finish":
            yield Step(0, "answer", action[2], number)
            return
        else:
            use = ToolUse(action[1], {"query": action[2]})
            yield Step(0, "action", f"{use.tool}: {action[2]}", number, detail=use)


STUDY = Study(
    "reflexion",
    "Reflexion: ReAct with and without reflection",
    ("trace", "compare"),
    Credit(
        source="Reflexion, by Shinn and others: ReAct on 100 HotpotQA questions",
        url=f"https://github.com/{_REPO}",
        licence=licence(_REPO),
        labellers="The study's code matched each answer exactly against HotpotQA's own.",
        caveats="The agent was told when its answer was wrong, which a live system seldom is, and "
        "solved questions were carried forward, so later trials can only gain. The two sides also "
        "differ in trial 1, before any reflection. An episode that a log lists twice counts once, "
        "and a missing one counts as failed. The logs name no model and hold no prompts, tokens "
        "or times.",
        look_for="Compare the two runs of trial 5, open a fixed question, and read the "
        "reflections that lead its trace.",
    ),
    tuple(
        (_REPO, f"hotpotqa_runs/root/ReAct/{folder}/100_questions_5_trials.txt")
        for folder in ("base", "reflexion")
    ),
    _read,
    tuple(f"study-reflexion-{arm}-{trial}" for trial in _TRIALS for arm in _ARMS),
)
