"""Opening the workspace, with the recorded sample runs in it."""

import gzip
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from .. import workspace
from ..errors import WorkspaceError
from ..files import bundled
from ..records import Label, Result, Run
from . import Store
from .archive import read_archive

SUFFIX = ".jsonl.gz"
_FILE = "redraft.sqlite"
_LOADED = "samples loaded"


def open_store() -> Store:
    """The store of the current workspace."""
    store = Store(workspace.home() / _FILE)
    if _recordings().keys() - set(store.settings.get(_LOADED, [])):
        with suppress(WorkspaceError):  # a full or read-only workspace can still be read
            _load_samples(store)
    return store


def open_store_for(*runs: str) -> Store:
    """For work on these runs alone. Unless one may be a sample, loading the samples can wait."""
    if any(name.startswith("sample") for name in runs):
        return open_store()
    return Store(workspace.home() / _FILE)


def read_sample(path: Path) -> tuple[Run, list[Result], list[Label]]:
    archive = read_archive(gzip.decompress(path.read_bytes()).decode(), path.name)
    return archive.run, archive.results, archive.labels


def _recordings() -> dict[str, Path]:
    """The files, each by the sample's name and what tells it from earlier recordings of that."""
    return {path.name.removesuffix(SUFFIX): path for path in bundled.files("samples").values()}


def _load_samples(store: Store) -> None:
    """Each recording is loaded once, so that labels on it stay and a deleted one does not return.

    A sample that was recorded again joins the earlier recording, which keeps its name.
    """
    with store.db.transaction():
        loaded = store.settings.get(_LOADED, [])
        known = {each.partition(".")[0] for each in loaded}
        held = {(bundled.sample_of(run.name), run.created) for run in store.runs.all(["sample"])}
        for recording, path in reversed(_recordings().items()):
            if recording in loaded:
                continue
            run, results, labels = read_sample(path)
            was_deleted = run.name in known and not store.runs.follow(run.name)
            if not was_deleted and (run.name, run.created) not in held:
                if store.runs.find(run.name):
                    name, title = store.runs.free_name(run.name), f"{run.title}, newer"
                    run = replace(run, name=name, title=title)
                store.add(_at_present_revisions(run), results, labels)
            loaded.append(recording)
        store.settings.set(_LOADED, loaded)


def _at_present_revisions(run: Run) -> Run:
    """The present rules give every recorded output its recorded grade. A test checks this."""
    graders = (replace(info, revision=info.present_revision) for info in run.graders)
    return replace(run, graders=tuple(graders))


def restore_samples(store: Store) -> None:
    """Bring back the samples that were deleted, with their labels where those are still kept."""
    with store.db.transaction():
        for run in store.runs.removed():
            if run.origin == "sample" and not store.runs.find(run.name):
                store.runs.restore(run.id)
        store.settings.set(_LOADED, [])
        _load_samples(store)
