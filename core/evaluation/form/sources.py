"""Where a form's versions come from: an example, a file, an upload, a service or a stored run."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ... import workspace
from ...errors import InputError
from ...files import bundled
from ...files.source import Upload, read_text
from ...files.toml import parse_toml, read_toml
from ...files.write import file_stem, write_atomically
from ...models.weights import is_downloaded
from ...records import Run
from ...store import Store
from ...systems import variants
from ...tasks import TASKS
from ...version import Version
from .. import case_sets
from ..batch import Grading, grading_of
from ..graders.catalogue import default_grader
from .editing import (
    COPY,
    MANY,
    NEW,
    RUN,
    SERVICE,
    UPLOAD,
    USUAL_BODY,
    VERSION,
    Form,
    VersionSide,
    checked,
    in_focus,
)

_MADE_HERE = ("live", "sample")


def example(store: Store, task: str = "invoice") -> Form:
    """Return a task's cases, with two versions that differ in one thing."""
    first, second = TASKS[task].example_versions or ("", "")
    known = bundled.files("versions")
    a = side_from(store, VERSION + first if first in known else NEW + task)
    reflecting = VersionSide(COPY, replace(a.version, strategy="reflect"))
    b = side_from(store, VERSION + second) if second in known else reflecting
    grading = Grading((default_grader(a.version),))
    return in_focus(Form(_usual_cases(task), a, replace(b, suggested=True), grading))


def can_copy(run: Run) -> bool:
    """Return whether a page can run this run's version again."""
    version = run.version
    return bool(version and not version.own_code and (run.origin == "live" or not version.url))


def run_of(store: Store, source: str) -> Run | None:
    """Return the run that a source names, unless it is no run or was deleted."""
    return store.runs.follow(source.removeprefix(RUN)) if source.startswith(RUN) else None


def with_identities(store: Store, form: Form) -> Form:
    """Name each run by its identity. Forms that older releases kept hold names."""

    def lasting(source: str) -> str:
        return RUN + run.id if (run := run_of(store, source)) else source

    a = replace(form.a, source=lasting(form.a.source))
    return replace(form, a=a, cases=lasting(form.cases))


def side_from(store: Store, source: str) -> VersionSide:
    name = source.partition(":")[2]
    if source.startswith(NEW):
        return VersionSide(source, Version(task=name, model=""))
    if run := run_of(store, source):
        if run.version is None:
            raise InputError(f'"{run.label}" was made elsewhere, so it has no version to copy.')
        if run.origin not in _MADE_HERE:
            return _foreign(RUN + run.id, run.version)
        version = checked(run.version)
        model = "" if _was_only_recorded(run, version.model) else version.model
        return VersionSide(RUN + run.id, replace(version, model=model))
    path = bundled.files("versions").get(name) if source.startswith(VERSION) else None
    if path is None:
        raise InputError(f'There is no run or version "{name}". It may have been deleted.')
    version = checked(Version.load(path))
    names_model = version.url or {"model", "base_url"} & read_toml(path).keys()
    return VersionSide(source, version if names_model else replace(version, model=""))


def new_service(like: Version) -> VersionSide:
    """Return a service with no address yet, whose outputs are graded as those of `like` are."""
    version = Version("service", like.task, database=like.database, body=USUAL_BODY)
    return VersionSide(SERVICE, replace(version, answer="answer"))


def uploaded(file: Upload) -> VersionSide:
    data = {"name": Path(file.name).stem, **parse_toml(read_text(file), file.name)}
    side = _foreign(UPLOAD + file.name, Version.from_dict(data, file.name))
    names_model = {"model", "base_url", "critic_model", "critic_base_url"} & data.keys()
    return side if names_model else replace(side, named=None)


def with_a(store: Store, form: Form, a: VersionSide) -> Form:
    """Choose another A. The user's own cases and their graders stay, and others follow A."""
    task, run = a.version.task, run_of(store, a.source)
    changed = replace(form, a=a, b=_b_beside(form, a))
    if task != form.a.version.task:
        varied = {s: values for s, values in form.varied.items() if not variants.is_text(s)}
        changed = replace(changed, varied=varied, others=())
    if case_sets.is_own(form.cases):
        return changed
    if task != form.a.version.task:
        grading = Grading((default_grader(a.version),))
        changed = replace(changed, grading=grading, cases=_usual_cases(task))
    if run is None:
        return changed
    if (grading := _grading_from(run)).names:
        changed = replace(changed, grading=replace(grading, names=grading.names[:1]))
    return replace(changed, cases=a.source, limit=None, repeats=run.repeats)


def with_b(store: Store, form: Form, source: str | None) -> Form:
    """Choose another B, or none."""
    a = form.a.version
    if source is None or source in (COPY, MANY):
        return replace(form, b=VersionSide(source, a) if source else None)
    b = new_service(a) if source == SERVICE else side_from(store, source)
    return in_focus(replace(form, b=b))


def starting_from(store: Store, form: Form, name: str) -> Form:
    """Return the form that a link asks for: A is the run of that name, or else the version."""
    a = side_from(store, (RUN if store.runs.follow(name) else VERSION) + name)
    if a.source == form.a.source:
        return form
    fresh = example(store, a.version.task)
    if a.source != fresh.a.source:
        fresh = with_a(store, fresh, a)
    return replace(fresh, concurrency=form.concurrency, max_calls=form.max_calls)


def of_comparison(store: Store, form: Form, a: str, b: str, cases: str) -> Form:
    """Return a form with two runs' versions and graders, on the whole of a set of cases."""
    first, second = side_from(store, RUN + a), side_from(store, RUN + b)
    runs = [store.runs.get(side.origin) for side in (first, second)]
    grading = next((found for found in map(_grading_from, runs) if found.names), Grading(()))
    if first == second:
        second = VersionSide(COPY, first.version)
    fresh = Form(cases, first, second, grading, repeats=runs[0].repeats)
    return in_focus(replace(fresh, concurrency=form.concurrency, max_calls=form.max_calls))


def save_version(name: str, version: Version) -> str:
    """Keep a version in the workspace, where the command line finds it too. None is replaced."""
    stem = file_stem(name)
    data = replace(version, name=stem).to_toml().encode(errors="replace")
    for known, path in bundled.files("versions").items():
        if known.casefold() == stem.casefold() and path.read_bytes() != data:
            raise InputError(f'A version named "{stem}" exists already. Choose another name.')
    write_atomically(workspace.own_folder("versions") / f"{stem}.toml", data)
    return stem


def _foreign(source: str, version: Version) -> VersionSide:
    """Leave out the models that someone else wrote down, so that no case goes to them unasked."""
    if version.url or version.body or version.headers:
        raise InputError(
            "This version came from elsewhere and calls a service, which could be sent this "
            'computer\'s keys. To call it, choose "An HTTP service" and type its address.'
        )
    unnamed = replace(version, model="", base_url="", critic_model="", critic_base_url="")
    return VersionSide(source, checked(unnamed), version)


def _was_only_recorded(run: Run, model: str) -> bool:
    """Return whether a sample's model is a file that is not here. The chosen model stands in."""
    return run.origin == "sample" and model.startswith("local:") and not is_downloaded(model)


def _grading_from(run: Run) -> Grading:
    """Return a run's graders, without a judge's address that someone else wrote down."""
    grading = grading_of(run)
    if _was_only_recorded(run, grading.judge_model):
        grading = replace(grading, judge_model="")
    return grading if run.origin in _MADE_HERE else replace(grading, judge_model="", judge_url="")


def _b_beside(form: Form, a: VersionSide) -> VersionSide | None:
    """Return what B becomes beside a new A. A copy of A keeps its edits, where they fit."""
    b, same_task = form.b, a.version.task == form.a.version.task
    if b is None:
        return None
    if b.source == MANY and not a.is_service:
        return replace(b, version=a.version)
    if a.source == SERVICE and not b.is_service and b.source != MANY:
        return replace(b, source=NEW + b.version.task) if b.source == COPY else b
    copy = VersionSide(COPY, a.version, run_name=b.run_name)
    if b.suggested or b.source == MANY:
        return copy
    if b.is_service and not (a.is_service and b.source == COPY):
        source = SERVICE if b.source == COPY else b.source
        return replace(b, source=source, version=replace(b.version, task=a.version.task))
    if b.source != COPY:
        return b if same_task else copy
    for setting in variants.changes(form.a.version, b.version):
        if same_task or not variants.is_text(setting):
            with suppress(InputError):  # a prompt may name a field that this A lacks
                value = variants.value_of(b.version, setting)
                version = checked(variants.with_value(copy.version, setting, value))
                copy = replace(copy, version=version)
    return copy


def _usual_cases(task: str) -> str:
    return TASKS[task].first_cases or TASKS[task].cases
