"""Which runs are worth setting side by side."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ...records import Run
from ...wording.glossary import provenance
from ..opening import examples_by_name, opening_runs
from .changes import changes

RANKED_AT_ONCE = 20  # of the runs on some cases, unless a person picks more


@dataclass(frozen=True)
class Suggestion:
    question: str
    a: str
    b: str


_SUGGESTIONS = (
    Suggestion(
        "Is ReAct better than trying again? (GPT-3.5)",
        "study-intercode-gpt-3.5-try-again",
        "study-intercode-gpt-3.5-react",
    ),
    Suggestion(
        "Does reflection help on HumanEval? (GPT-4)",
        "study-humaneval-base",
        "study-humaneval-reflection",
    ),
    Suggestion("Does reflection help on MBPP? (GPT-4)", "study-mbpp-base", "study-mbpp-reflection"),
    Suggestion("Does a clearer prompt help?", "sample-invoice-vague", "sample-invoice-clear"),
    Suggestion(
        "Does feedback help reflection?", "sample-sql-reflect-no-feedback", "sample-sql-reflect"
    ),
    Suggestion("Is reflection better than one try?", "sample-sql-direct", "sample-sql-reflect"),
    Suggestion("Is reflection better than a vote?", "sample-sql-vote", "sample-sql-reflect"),
    Suggestion("Is ReAct better than one tool call?", "sample-agent-route", "sample-agent-react"),
    Suggestion("Is a plan better than ReAct?", "sample-agent-react", "sample-agent-plan"),
    Suggestion(
        "Does an agent learn from its failed tries? (study)",
        "study-reflexion-base-5",
        "study-reflexion-reflection-5",
    ),
)


def suggestions(runs: Sequence[Run]) -> list[Suggestion]:
    """The pairs of samples and studies that the workspace holds."""
    named = examples_by_name(runs)
    held = (pair for pair in _SUGGESTIONS if {pair.a, pair.b} <= named.keys())
    return [Suggestion(pair.question, named[pair.a].name, named[pair.b].name) for pair in held]


def opening_pair(runs: Sequence[Run], a: str = "", b: str = "") -> tuple[str, str]:
    """What to compare when one run or neither is named. `runs` are two or more, newest first."""
    named = {run.name: run for run in runs}
    if a not in named and b not in named and (example := opening_runs("compare", runs)):
        return example[0].name, example[1].name
    for pair in suggestions(runs):
        if (a not in named or a == pair.a) and (b not in named or b == pair.b):
            return pair.a, pair.b
    if a in named:
        return a, b if b in named else partner(named[a], runs).name
    newest = next((run for run in runs if len(on_same_cases(run, runs)) > 1), runs[0])
    chosen = named.get(b, newest)
    return partner(chosen, runs).name, chosen.name


def partner(run: Run, runs: Sequence[Run]) -> Run:
    """The newest other run with the fewest changes, on the same cases if there is one."""
    others = [other for other in on_same_cases(run, runs) if other.name != run.name]
    others = others or [other for other in runs if other.name != run.name]
    return min(others, key=lambda other: len(changes(run, other)))


def on_same_cases(run: Run, runs: Sequence[Run]) -> list[Run]:
    """The run itself included."""
    return [
        other
        for other in runs
        if other.name == run.name or (run.cases_hash and other.cases_hash == run.cases_hash)
    ]


def short_labels(runs: Sequence[Run]) -> dict[str, str]:
    """Each run's label by its name, without a heading that all share. Equal labels give way."""
    labels = [run.label for run in runs]
    heading, colon, _ = labels[0].partition(": ")
    if colon and all(label.startswith(heading + colon) for label in labels):
        labels = [label.removeprefix(heading + colon) for label in labels]
    uses = Counter(labels)
    return {
        r.name: each if uses[each] == 1 else r.name for r, each in zip(runs, labels, strict=True)
    }


def origins(runs: Sequence[Run]) -> str:
    """Where some runs came from, in one line."""
    if len({run.credit for run in runs}) == 1 and runs[0].credit:
        return f"Published study: {runs[0].credit.source}"
    found = [*dict.fromkeys(map(provenance, runs))]
    return " · ".join(found[:2]) + f" · and {len(found) - 2} more" * (len(found) > 2)
