"""The example that each page opens on when a link names none."""

from collections.abc import Sequence

from ..files.bundled import sample_of
from ..records import Run

# A strong model's published run comes first, and then a bundled recording.
_EXAMPLES: dict[str, tuple[tuple[str, ...], ...]] = {
    "rounds": (("study-intercode-gpt-4-try-again",), ("sample-sql-reflect",)),
    "trace": (("study-intercode-gpt-3.5-react",), ("sample-agent-react",)),
    "judge": (("study-short-answers",),),
    "compare": (
        ("study-intercode-gpt-3.5-try-again", "study-intercode-gpt-3.5-react"),
        ("sample-invoice-vague", "sample-invoice-clear"),
    ),
}


def examples_by_name(runs: Sequence[Run]) -> dict[str, Run]:
    """The runs by name, without any that bears a study's name and is no published study.

    Where a workspace holds several recordings of a sample, its name stands for the newest.
    """
    named = {r.name: r for r in runs if r.origin == "study" or not r.name.startswith("study-")}
    recordings = sorted((r for r in runs if r.origin == "sample"), key=lambda run: run.created)
    return named | {sample_of(run.name): run for run in recordings}


def opening_runs(page: str, runs: Sequence[Run]) -> list[Run]:
    """The page's best example among `runs`: one run, or A and B. Empty if none of them is one."""
    named = examples_by_name(runs)
    found = (names for names in _EXAMPLES.get(page, ()) if named.keys() >= set(names))
    return [named[name] for name in next(found, ())]


def opening_run(page: str, runs: Sequence[Run]) -> Run | None:
    """The example of a page that shows one run."""
    return next(iter(opening_runs(page, runs)), None)
