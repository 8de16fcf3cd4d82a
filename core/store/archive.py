"""A whole run as JSON Lines: the format of exports and of the bundled samples.

The first line is `{"redraft": 1, "run": {...}}`. Each later one holds a `result` or a `label`.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from math import isfinite
from typing import Any

from ..errors import InputError
from ..files.jsontext import parse_json
from ..records import Label, Result, Run
from . import Store
from .codec import to_json

FORMAT = 1


@dataclass(frozen=True)
class Archive:
    run: Run
    results: list[Result]
    labels: list[Label]


def archive_lines(run: Run, results: Iterable[Result], labels: Iterable[Label]) -> Iterator[str]:
    yield to_json({"redraft": FORMAT, "run": replace(run, owner="", revision=0)}) + "\n"
    for result in results:
        yield to_json({"result": result}) + "\n"
    for label in labels:
        yield to_json({"label": label}) + "\n"


def stored_lines(store: Store, name: str) -> Iterator[str]:
    return archive_lines(store.runs.get(name), store.results.each(name), store.labels.all(name))


def is_archive(text: str) -> bool:
    return text.lstrip()[:40].replace(" ", "").startswith('{"redraft":')


def read_archive(text: str, where: str) -> Archive:
    """Read and check every line. Nothing is stored."""
    found = enumerate(re.finditer("^.*", text, re.MULTILINE), 1)  # one at a time, to spare memory
    lines = ((f"{where}, line {n}", line[0]) for n, line in found)
    entries = ((place, parse_json(line, place)) for place, line in lines if line.strip())
    place, head = next(entries, (where, None))
    if not isinstance(head, dict) or "redraft" not in head:
        raise InputError(f"{where} is not a Redraft export. Make one with `redraft export`.")
    if head["redraft"] != FORMAT:
        raise InputError(f"{where} was written by a newer Redraft. Upgrade Redraft to open it.")
    archive = Archive(_checked(Run, head.get("run"), place), [], [])
    seen = set()
    for place, entry in entries:
        if isinstance(entry, dict) and "label" in entry:
            label = _checked(Label, entry["label"], place)
            _check_numbers([label.repeat], [label.value], place)
            archive.labels.append(label)
            continue
        result = _checked(Result, entry.get("result") if isinstance(entry, dict) else None, place)
        _check_numbers(*_numbers(result), place)
        steps = enumerate(result.trace.steps)
        if not all(s.id == n and (s.parent is None or 0 <= s.parent < n) for n, s in steps):
            raise InputError(f"{place}: the steps are out of order. Export the run again.")
        if (item := (result.case.id, result.repeat)) in seen:
            raise InputError(f'{place}: the case "{item[0]}" is there twice. Remove one line.')
        seen.add(item)
        archive.results.append(result)
    return archive


def _numbers(result: Result) -> tuple[list[int | None], list[float | None]]:
    trace, grades = result.trace, (result.grade, *result.grades, *result.round_grades)
    tokens = [n for call in trace.calls for n in (call.prompt_tokens, call.reply_tokens)]
    counts = [result.repeat, *(grade.sample for grade in grades), *tokens]
    return counts, [*(grade.score for grade in grades), *(step.ended for step in trace.steps)]


def _check_numbers(counts: list[int | None], amounts: list[float | None], place: str) -> None:
    """JSON can hold numbers that SQLite cannot, or that would spoil every sum."""
    if not all(0 <= (n or 0) < 2**40 for n in counts) or not all(isfinite(x or 0) for x in amounts):
        raise InputError(f"{place} holds a number that is out of range. Export the run again.")


def _checked(kind: type, data: object, place: str) -> Any:
    from pydantic import ValidationError

    try:
        return _adapter(kind).validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or kind.__name__.lower()
        raise InputError(f"{place}, {field}: {first['msg']}. Export the run again.") from None


@cache
def _adapter(kind: type) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)
