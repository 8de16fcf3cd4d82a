"""Opening the workspace, with the recorded sample runs in it."""

from . import bundled, workspace
from .store import Store

_LOADED = "samples loaded"


def open_store() -> Store:
    """The store of the current workspace."""
    store = Store(workspace.home() / "redraft.sqlite")
    if bundled.files("samples").keys() - set(store.settings.get(_LOADED, [])):
        _load_samples(store)
    return store


def _load_samples(store: Store) -> None:
    """Each sample is loaded once, so that labels on it stay and a deleted one does not return."""
    import gzip

    from .files.archive import read_archive

    with store.db.transaction():
        loaded = store.settings.get(_LOADED, [])
        for name, path in reversed(bundled.files("samples").items()):
            if name in loaded:
                continue
            archive = read_archive(gzip.decompress(path.read_bytes()).decode(), path.name)
            if not store.runs.find(archive.run.name):
                store.add(archive.run, archive.results, archive.labels)
            loaded.append(name)
        store.settings.set(_LOADED, loaded)


def restore_samples(store: Store) -> None:
    """Bring back the samples that were deleted."""
    with store.db.transaction():
        store.settings.set(_LOADED, [])
        _load_samples(store)
