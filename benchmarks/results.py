"""Print the tables of docs/results.md from the stored samples. No model is called."""

import gzip
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from redraft.core.analysis.accuracy import accuracy
from redraft.core.analysis.by_round import by_round
from redraft.core.analysis.comparison.compare import compare_runs
from redraft.core.analysis.comparison.form_and_content import failed_on_form
from redraft.core.files import bundled
from redraft.core.stats.agreement import cohen_kappa, exact_agreement, pass_fail_counts
from redraft.core.stats.estimate import Estimate
from redraft.core.store import Store
from redraft.core.store.archive import read_archive
from redraft.core.tasks.invoice import DATE_FORM

SQL = ("sql-direct", "sql-vote", "sql-reflect-no-feedback", "sql-reflect")
INVOICES = ("invoice-vague", "invoice-clear", "invoice-reflect")
AGENTS = ("agent-route", "agent-chat", "agent-plan", "agent-react")
OTHERS = ("chart-reflect", "essay-reflect", "essay-converse", "text-reflect")
JUDGED = ("sql-direct", "invoice-clear")
TROUBLES = ("tool_error", "parse_error", "invented", "repeated_action", "step_limit")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def figure(estimate: Estimate, form: str = ".0%") -> str:
    """A value, with its 95% interval in brackets."""
    if estimate.value is None:
        return estimate.undefined
    if estimate.low is None:
        return f"{estimate.value:{form}}"
    return f"{estimate.value:{form}} ({estimate.low:{form}} to {estimate.high:{form}})"


def standing(store: Store, run: str) -> list[object]:
    summary = store.results.summary(run)
    right = f"{summary.passed} of {summary.decided}"
    return [store.runs.get(run).label, right, figure(accuracy(store, run)), summary.calls]


def versions(store: Store, runs: Sequence[str], baselines: Sequence[str] = ()) -> str:
    """Each run after the first against its baseline, which is the first unless given."""
    rows = [[*standing(store, runs[0]), "", "", "", ""]]
    for run, baseline in zip(runs[1:], baselines or runs[:1] * (len(runs) - 1), strict=True):
        found = compare_runs(store, baseline, run)
        points = (100 * value for value in (found.difference, *found.interval))
        change = figure(Estimate(*points, found.pairs), "+.0f")
        p_value = "< 0.001" if found.p_value < 0.001 else f"{found.p_value:.3f}"
        rows.append([*standing(store, run), found.fixed, found.broken, change, p_value])
    header = ("Version", "Right", "Accuracy", "Calls", "Fixed", "Broken", "Change, points", "p")
    return table(header, rows)


def day_and_form(store: Store, runs: Sequence[str]) -> str:
    rows = []
    for name in runs:
        run, summary = store.runs.get(name), store.results.summary(name)
        in_form = sum(bool(DATE_FORM.fullmatch(o.output)) for o in store.results.outcomes(name))
        counts = (summary.passed + failed_on_form(store, run), in_form, summary.passed)
        rows.append([run.label, *(f"{count} of {summary.decided}" for count in counts)])
    return table(("Version", "Right day", "Right form", "Both"), rows)


def critics(store: Store, runs: Sequence[str]) -> str:
    rows = []
    for run in runs:
        critic = by_round(store, run).critic
        mistakes = (critic.wrong_passed, critic.right_attacked)
        rows.append([store.runs.get(run).label, *(f"{m.count} of {m.share.n}" for m in mistakes)])
    return table(("Version", "Wrong versions passed", "Right versions attacked"), rows)


def agents(store: Store, runs: Sequence[str]) -> str:
    results = [list(store.results.each(run)) for run in runs]
    shared = min(map(len, results))
    rows = [
        [
            *standing(store, run),
            sum(result.grade.status == "pass" for result in each[:shared]),
            *(sum(trouble in result.trace.troubles for result in each) for trouble in TROUBLES),
        ]
        for run, each in zip(runs, results, strict=True)
    ]
    troubles = (trouble.replace("_", " ").capitalize() for trouble in TROUBLES)
    return table(("Version", "Right", "Accuracy", "Calls", f"First {shared}", *troubles), rows)


def rounds(store: Store, runs: Sequence[str]) -> str:
    rows = []
    for run in runs:
        found, grader = by_round(store, run), store.runs.get(run).graders[0].name
        rows.append([*standing(store, run), grader, len(found.fixed), len(found.broken)])
    return table(("Version", "Passed", "Pass rate", "Calls", "Grader", "Fixed", "Broken"), rows)


def agreement(
    name: str,
    judge: Sequence[float | None],
    truth: Sequence[float],
    groups: Sequence[str | None] | None = None,
) -> list[object]:
    """A row of `judges`. An ungraded item is None."""
    (failed, false_passes), (false_fails, passed) = pass_fail_counts(judge, truth)
    return [
        name,
        figure(exact_agreement(judge, truth, groups)),
        figure(cohen_kappa(judge, truth, groups), ".2f"),
        f"{false_passes} of {failed + false_passes}",
        f"{false_fails} of {false_fails + passed}",
        list(judge).count(None),
    ]


def judges(first: str, rows: Iterable[Sequence[object]]) -> str:
    return table((first, "Agreement", "Kappa", "False passes", "False fails", "Ungraded"), rows)


def against_code(store: Store, run: str) -> list[object]:
    graded = store.grades.by(run, "judge", "correct")
    code = [float(store.results.get(run, *item).grade.status == "pass") for item, _ in graded]
    return agreement(store.runs.get(run).label, [grade.score for _, grade in graded], code)


def tables() -> dict[str, str]:
    def runs(*names: str) -> list[str]:
        return [f"sample-{name}" for name in names]

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        store = Store(Path(folder) / "samples.sqlite")
        for path in bundled.files("samples").values():
            archive = read_archive(gzip.decompress(path.read_bytes()).decode(), path.name)
            store.add(archive.run, archive.results)
        return {
            "SQL": versions(store, runs(*SQL)),
            "Invoices": versions(store, runs(*INVOICES), runs(*INVOICES[:-1])),
            "Day and form": day_and_form(store, runs(*INVOICES)),
            "Agents": agents(store, runs(*AGENTS)),
            "Other tasks": rounds(store, runs(*OTHERS)),
            "The critic": critics(store, runs(*SQL[2:], "invoice-reflect", "chart-reflect")),
            "The judge": judges("Outputs", [against_code(store, run) for run in runs(*JUDGED)]),
        }


if __name__ == "__main__":
    print("\n\n".join(f"## {title}\n\n{text}" for title, text in tables().items()))
