"""Record the sample runs from an embedded model.

    python -m redraft.datasets.record [NAME...]

The model's file must be in the current folder; docs/models.md says how to make it.
The work is kept in a folder of its own, so a recording that is stopped goes on where it was.
Delete that folder to start afresh.
"""

import argparse
import gzip
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import platformdirs

from redraft.core import workspace
from redraft.core.errors import InputError, RedraftError
from redraft.core.evaluation.run import Evaluation
from redraft.core.evaluation.trace_grades import choose_graders
from redraft.core.files import bundled
from redraft.core.files.cases import read_cases
from redraft.core.progress import Progress
from redraft.core.store import Store
from redraft.core.store.archive import archive_lines
from redraft.core.store.samples import SUFFIX
from redraft.core.systems.system import System
from redraft.core.version import Version
from redraft.datasets import FOLDER

MODEL = "local:SmolLM2-1.7B-Instruct-Q4_0.gguf"
# A small model can repeat itself without end, so each task's replies have a limit.
MAX_TOKENS = {"sql": 200, "invoice": 200, "text": 300, "chart": 400, "essay": 400}
WORKSPACE = platformdirs.user_cache_path("redraft", appauthor=False) / "recordings"


@dataclass(frozen=True)
class Sample:
    title: str
    cases: str
    first: int | None = None  # how many of the cases, from the top; None for all
    graders: tuple[str, ...] = ()  # the first gives the verdict; none for the task's own


# Each is named after its file in versions/.
SAMPLES = {
    "sql-direct": Sample("SQL: direct", "sql", graders=("sql", "judge")),
    "sql-reflect": Sample("SQL: reflection with feedback", "sql"),
    "sql-reflect-no-feedback": Sample("SQL: reflection without feedback", "sql"),
    "sql-vote": Sample("SQL: vote of three", "sql"),
    "invoice-vague": Sample("Invoices: vague system message", "invoices"),
    "invoice-clear": Sample("Invoices: clear system message", "invoices", None, ("date", "judge")),
    "invoice-reflect": Sample("Invoices: reflection with feedback", "invoices"),
    "agent-route": Sample("Agent: router", "sql", 16),
    "agent-chat": Sample("Agent: chat with memory", "sql", 16),
    "agent-react": Sample("Agent: ReAct", "sql"),
    "agent-plan": Sample("Agent: planner", "sql", 16),
    "essay-reflect": Sample("Essays: reflection with search", "essays", 6, ("judge", "citations")),
    "essay-converse": Sample("Essays: one conversation", "essays", 2, ("judge", "citations")),
    "chart-reflect": Sample("Charts: reflection with feedback", "charts", 8),
    "text-reflect": Sample("Writing: reflection", "texts", 4),
}


def recorded_version(name: str) -> Version:
    """A bundled version on the recorded model, with the worked examples that it needs."""
    version = Version.load(bundled.files("versions")[name])
    files = sorted((FOLDER / "prompts" / version.task).glob("*.txt"))
    prompts = {path.stem: path.read_text("utf-8").strip() for path in files}
    return replace(version, model=MODEL, prompts=prompts, max_tokens=MAX_TOKENS[version.task])


def evaluation(name: str) -> Evaluation:
    """What is run to make a sample."""
    sample = SAMPLES[name]
    version = recorded_version(name)
    system = System(version)
    cases = read_cases(bundled.files("cases")[sample.cases])[: sample.first]
    graders = choose_graders(sample.graders, version, system.setup.writer)
    return Evaluation(f"sample-{name}", system, cases, graders, sample.cases, concurrency=1)


def record(name: str, store: Store, folder: Path) -> Path:
    """Run what is missing of a sample, and write its file."""

    def show(progress: Progress) -> None:
        print(f"\r{name}: {progress.done} of {progress.total}", end="", file=sys.stderr, flush=True)

    work = evaluation(name)
    summary = work.run(store, show)
    print(f", {summary.passed} passed, {summary.errors} ended in an error", file=sys.stderr)
    run = replace(store.runs.get(work.name), origin="sample", title=SAMPLES[name].title)
    text = "".join(archive_lines(run, store.results.each(run.name), ()))
    path = folder / f"{run.name}.{run.created[:10]}{SUFFIX}"  # a workspace loads each name once
    partial = folder.with_name(f"{path.name}.partial")  # where nothing takes it for a sample
    partial.write_bytes(gzip.compress(text.encode(), mtime=0))
    for earlier in folder.glob(f"{run.name}.*"):
        earlier.unlink()
    return partial.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=f"Record the sample runs from {MODEL}.")
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: every sample")
    parser.add_argument("--workspace", default=str(WORKSPACE), help="default: %(default)s")
    options = parser.parse_args()
    os.environ["REDRAFT_HOME"] = options.workspace
    try:
        if unknown := [name for name in options.names if name not in SAMPLES]:
            raise InputError(f'No sample is named "{unknown[0]}". Use: {", ".join(SAMPLES)}.')
        store = Store(workspace.home() / "redraft.sqlite")
        for name in options.names or SAMPLES:
            record(name, store, FOLDER / "samples")
    except RedraftError as error:
        sys.exit(f"\n{error}")
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run the same command to go on.")


if __name__ == "__main__":
    main()
