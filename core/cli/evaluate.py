"""`eval`: run one version or several on cases, and grade them."""

import shlex
from argparse import Namespace
from collections.abc import Sequence

from ..analysis.first_figures import save_figures
from ..engine.budget import Budget
from ..errors import InputError, ModelError
from ..evaluation import assemble
from ..evaluation.batch import unjudged
from ..evaluation.graders.catalogue import Grader
from ..evaluation.judge import Judge
from ..evaluation.run import Evaluation
from ..evaluation.trace_grades import GraderChoice, choose_graders
from ..evaluation.version_set import alike, free_set_name, run_names, workload
from ..models.client import Model
from ..records import Case, Summary
from ..store import Store
from ..store.samples import open_store_for
from ..systems.system import System, shared_url
from ..wording.plural import counted
from . import whole_process
from .choices import chosen_versions, system_of
from .summaries import say_summary, summary_json
from .terminal import Terminal


def evaluate(args: Namespace, terminal: Terminal) -> None:
    start, versions = chosen_versions(args, terminal)
    with whole_process.importing():
        systems = [system_of(version, args, terminal) for version in versions]
        for system in systems:
            if system.own:
                system.own.prepare()
    store = open_store_for(args.name or start.name)
    if len(systems) > 1:
        wanted = "set" if len(args.versions) > 1 else assemble.usual_name(start)
        name = free_set_name(store, wanted, versions) if args.name is None else args.name
        evaluations = _evaluations(args, systems, run_names(name, versions))
        return _evaluate_set(evaluations, store, terminal, _resume(name, "set"))
    name = assemble.free_name(store, systems[0].version) if args.name is None else args.name
    (evaluation,) = _evaluations(args, systems, [name])
    evaluation.always_new = args.name is None
    summary = _run(evaluation, store, terminal)
    terminal.result(_json(evaluation, store))
    say_summary(terminal, store, summary)
    return _say_what_is_left([evaluation], store, terminal, _resume(evaluation.name))


def _evaluations(
    args: Namespace, systems: Sequence[System], names: Sequence[str]
) -> list[Evaluation]:
    """The runs of one command share their cases, their judge's model and their cap on calls."""
    first, budget = systems[0], Budget(args.max_calls)
    paths = {assemble.cases_file(args.cases, system.setup.version) for system in systems}
    if len(paths) > 1:
        raise InputError("These versions are of different tasks. Name their cases with --cases.")
    (path,) = paths
    columns = {role: getattr(args, role) for role in ("id", "input", "reference", "group")}
    columns |= {"encoding": args.encoding, "sheet": args.sheet} if args.cases else {}
    sets = {  # versions that are given other fields read the file for themselves
        fields: assemble.cases_for(path, version, args.grader, **columns)[: args.limit]
        for fields, version in {s.version.fields: s.setup.version for s in systems[::-1]}.items()
    }
    judge, pace = _judges_model(args, first), (args.repeats, args.concurrency, budget)
    evaluations = []
    for name, system in zip(names, systems, strict=True):
        cases = sets[system.version.fields]
        graders = _graders(args, system, cases, judge)
        evaluations.append(Evaluation(name, system, cases, graders, path.stem, *pace))
        if system.own or not any(other.own for other in systems):
            evaluations[-1].timeout = args.timeout
    return evaluations


def _evaluate_set(
    evaluations: Sequence[Evaluation], store: Store, terminal: Terminal, resume: str
) -> None:
    """Run one after the other. A model that cannot be used does not hold up the other versions."""
    for evaluation in evaluations:
        evaluation.check(store)
    for one, other in alike(evaluations):
        terminal.note(f"{other} differs from {one} in nothing that it uses.")
    terminal.note(workload(store, evaluations).sentence)
    failure = None
    for evaluation in evaluations:
        try:
            _run(evaluation, store, terminal, resume)
        except ModelError as error:
            terminal.note(f"{evaluation.name} stopped. {error}")
            failure = failure or ModelError(f"Not every version could be run. {resume}")
    stored = [each for each in evaluations if store.runs.find(each.name)]
    names = [each.name for each in stored]
    terminal.result({"runs": [_json(each, store) for each in stored]})
    if len(names) > 1 and not terminal.as_json:
        from ..analysis.comparison.ranking import rank_runs  # numpy is slow to import
        from .ranking import say_ranking

        say_ranking(terminal, rank_runs(store, names))
        terminal.say(f"\nFor the gate or a report: redraft compare {shlex.join(names)}")
    _say_what_is_left(stored, store, terminal, resume)
    if failure:
        raise failure


def _json(evaluation: Evaluation, store: Store) -> dict[str, object]:
    summary = store.results.summary(evaluation.name)
    missing = len(evaluation.cases) * evaluation.repeats - summary.results
    return {**summary_json(store, summary), "missing": missing}


def _say_what_is_left(
    evaluations: Sequence[Evaluation], store: Store, terminal: Terminal, resume: str
) -> None:
    summaries = [store.results.summary(evaluation.name) for evaluation in evaluations]
    ended = any(evaluation.budget.ended for evaluation in evaluations)
    if ended:
        planned = sum(len(each.cases) * each.repeats for each in evaluations)
        missing = counted(planned - sum(summary.results for summary in summaries), "result")
        terminal.note(f"{evaluations[0].budget.ended} {missing} to go. {resume}")
    for summary in summaries:
        if summary.errors and summary.errors == summary.results:
            first = store.results.outcomes(summary.run, limit=1)[0].grade.reason
            of_run = f" of {summary.run}" if len(summaries) > 1 else ""
            raise ModelError(f"Every case{of_run} ended in an error. The first: {first} {resume}")
    if (errors := sum(summary.errors for summary in summaries)) and not ended:
        terminal.note(f"{counted(errors, 'case')} ended in an error. {resume}")
    elif (left := sum(unjudged(store, summary.run) for summary in summaries)) and not ended:
        terminal.note(f"The judge left {counted(left, 'result')} ungraded. {resume}")


def _run(evaluation: Evaluation, store: Store, terminal: Terminal, resume: str = "") -> Summary:
    name = evaluation.name
    earlier = store.results.summary(name) if store.runs.find(name) else None
    judges = [grader.model for grader in evaluation.graders if isinstance(grader, Judge)]
    with terminal.progress() as advance:
        evaluation.system.prepare(advance)
        for model in judges:
            model.prepare(advance)
    notice = evaluation.system.notice
    terminal.note(notice or next((m.notice for m in judges if m.notice), ""))
    try:
        with terminal.progress() as advance:
            summary = evaluation.run(store, lambda now: advance(name, now.done, now.total))
    except KeyboardInterrupt as stop:
        if saved := _what_is_saved(evaluation, store, resume):
            stop.add_note(saved)
        raise
    except ModelError as error:
        if saved := _what_is_saved(evaluation, store, resume):
            raise ModelError(f"{error} {saved}") from None
        raise
    if evaluation.system.notice != notice:
        terminal.note(evaluation.system.notice)
    save_figures(store, summary.run)
    if earlier and (kept := earlier.results - earlier.errors):
        terminal.note(f"Kept {counted(kept, 'earlier result')}. To run afresh, use a new --name.")
    return summary


def _what_is_saved(evaluation: Evaluation, store: Store, resume: str) -> str:
    run = store.runs.follow(evaluation.name)
    return f"What had ended is saved. {resume or _resume(run.name)}" if run else ""


def _judges_model(args: Namespace, system: System) -> Model:
    if not args.judge_model and not args.judge_base_url:
        return system.setup.writer
    name = args.judge_model or system.setup.version.model
    url = args.judge_base_url or shared_url(name, system.setup.version)
    return Model(name, base_url=url, cache=not args.no_cache)


def _graders(args: Namespace, system: System, cases: Sequence[Case], model: Model) -> list[Grader]:
    """A rubric or a judge's model asks for a judge, whether or not `--grader` names one."""
    version, names = system.setup.version, list(args.grader)
    if (args.rubric or args.judge_model or args.judge_base_url) and "judge" not in names:
        names.append("judge")
    choices: list[GraderChoice] = [
        Judge(assemble.rubric_for(args.rubric or system.setup.task.rubric_file()), model)
        if choice == "judge"
        else choice
        for choice in assemble.grader_choices(names, version, cases)
    ]
    return choose_graders(choices, version, model)


def _resume(name: str, what: str = "run") -> str:
    return f"To finish the {what}, give the same command with --name {shlex.quote(name)}."
