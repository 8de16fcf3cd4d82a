"""Measure the samples' model on published data: as a judge against people, and as a SQL writer.

It downloads the studies, calls the model a few hundred times, and goes on where it was stopped.
"""

import argparse
import os
import sys
from dataclasses import replace

from results import agreement, judges, versions

from redraft.core import workspace
from redraft.core.errors import RedraftError
from redraft.core.evaluation.judge import Judge
from redraft.core.evaluation.run import Evaluation
from redraft.core.evaluation.trace_grades import choose_graders
from redraft.core.labelling.rejudge import choose_items, rejudge
from redraft.core.models.client import Model
from redraft.core.progress import Progress
from redraft.core.store import Store
from redraft.core.studies.catalogue import load_study
from redraft.core.studies.spider_chinook import spider_cases
from redraft.core.systems.system import System
from redraft.datasets.record import MODEL, SAMPLES, WORKSPACE, recorded_version

ANSWERS = 40
SEED = 0
JUDGE = "SmolLM2-1.7B"
PUBLISHED_JUDGE = "GPT-4o, full rubric"
WRITERS = ("sql-direct", "sql-reflect-no-feedback", "sql-reflect")


def show(progress: Progress) -> None:
    print(f"\r{progress.done} of {progress.total} ", end="", file=sys.stderr, flush=True)


def short_answers(store: Store) -> str:
    """Against the majority of three people, beside a published judge on the same answers."""
    (run,) = load_study(store, "short-answers")
    rubric = next(g.rubric for g in store.runs.get(run).graders if g.name == PUBLISHED_JUDGE)
    judge = Judge(rubric, Model(MODEL), name=JUDGE)
    rejudge(store, run, judge, sample=ANSWERS, seed=SEED, concurrency=1, on_progress=show)
    items = choose_items(store, run, ANSWERS, SEED)
    results = [store.results.get(run, *item) for item in items]
    people, groups = [r.grade.score for r in results], [r.case.group for r in results]
    rows = []
    for name in (JUDGE, PUBLISHED_JUDGE):
        graded = store.grades.by(run, name, "correct")
        scores = {item: grade.score for item, grade in graded if grade.sample == 0}
        rows.append(agreement(name, [scores[item] for item in items], people, groups))
    return judges("Judge", rows)


def spider_chinook(store: Store) -> str:
    """The first question of each distinct query, so that paraphrases do not count twice."""
    load_study(store, "spider-chinook")
    firsts = {}
    for case in spider_cases():
        firsts.setdefault(case.group, case)
    runs = [f"spider-{name}" for name in WRITERS]
    for name, run in zip(WRITERS, runs, strict=True):
        system = System(replace(recorded_version(name), database="chinook"))
        graders = choose_graders([], system.setup.version, system.setup.writer)
        Evaluation(run, system, [*firsts.values()], graders, concurrency=1).run(store, show)
        store.runs.update(replace(store.runs.get(run), title=SAMPLES[name].title))
    return versions(store, runs)


STUDIES = {"short-answers": short_answers, "spider-chinook": spider_chinook}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=STUDIES)
    parser.add_argument("--workspace", default=str(WORKSPACE), help="where the work is kept")
    options = parser.parse_args()
    os.environ["REDRAFT_HOME"] = options.workspace
    try:
        store = Store(workspace.home() / "redraft.sqlite")
        for name in [options.only] if options.only else STUDIES:
            print(f"\n## {name}\n\n{STUDIES[name](store)}")
    except RedraftError as error:
        sys.exit(f"\n{error}")


if __name__ == "__main__":
    main()
