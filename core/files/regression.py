"""Chosen cases as a cases file, so that what once failed is tried again."""

import re
from collections.abc import Sequence
from pathlib import Path

from .. import workspace
from ..errors import InputError
from ..records import Case
from ..store import Store
from ..store.results import Filter
from .write import csv_bytes, write_atomically

_COLUMNS = ("id", "input", "reference", "group")
_NAME = re.compile(r"\w[\w .-]{0,59}")


def regression_csv(store: Store, runs: Sequence[str], case_ids: Sequence[str]) -> bytes:
    """Each case as the last of `runs` that holds it has it, tags included."""
    only = Filter(case_ids=tuple(case_ids))
    found = {o.case.id: o.case for run in runs for o in store.results.outcomes(run, only)}
    return _csv([found[case_id] for case_id in case_ids])


def save_regression_set(name: str, data: bytes) -> Path:
    """Into the workspace's cases folder. It never replaces a file."""
    name = name.strip().removesuffix(".csv")
    if not _NAME.fullmatch(name):
        raise InputError("Name the set with up to 60 letters, digits, spaces, dots and dashes.")
    path = workspace.folder("cases") / f"{name}.csv"
    if path.exists():
        raise InputError(f'A set of cases named "{name}" exists already. Choose another name.')
    write_atomically(path, data)
    return path


def _csv(cases: Sequence[Case]) -> bytes:
    tags = list(dict.fromkeys(tag for case in cases for tag in case.tags if tag not in _COLUMNS))
    rows = ((c.id, c.input, c.reference, c.group, *map(c.tags.get, tags)) for c in cases)
    return csv_bytes([*_COLUMNS, *tags], rows)
