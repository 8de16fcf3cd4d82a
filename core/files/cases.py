"""From a table to cases."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from ..errors import InputError
from ..records import Case
from .dates import read_dates, spell
from .grid import excerpt
from .source import Source
from .table import Table, read_table


def read_cases(
    source: Source | Table,
    *,
    id: str | None = None,
    input: str | None = None,
    reference: str | None = None,
    group: str | None = None,
    dates: bool = False,
    ignore: Sequence[str] = (),
) -> list[Case]:
    """One case a row, in the order of the file.

    `id`, `input`, `reference` and `group` name columns, by default those of the same name.
    Other columns become tags, unless in `ignore`. `dates` respells references as YYYY/MM/DD.
    """
    chosen = {"id": id, "input": input or "input", "reference": reference, "group": group}
    names = {role: name or role for role, name in chosen.items()}
    table = source if isinstance(source, Table) else read_table(source, expect=[*names.values()])
    taken = {table.find(name) for name in chosen.values() if name}
    cells = {
        role: [cell.strip() for cell in table.column(name)]
        for role, name in names.items()
        if chosen[role] or table.find(name) not in {None, *taken}
    }
    if not table.rows:
        raise InputError(f"{table.name} has column names but no cases. Add a row for each case.")
    inputs = cells["input"]
    _check_filled(table, inputs, "input")
    ids = _checked_ids(table, cells["id"]) if "id" in cells else _made_ids(inputs)
    blank = [""] * len(inputs)
    references, groups = cells.get("reference", blank), cells.get("group", blank)
    if dates:
        references = _as_dates(table, references)
    tags = _tags(table, [*names.values(), *ignore])
    return [
        Case(ids[i], inputs[i], references[i] or None, groups[i] or None, tags[i])
        for i in range(len(inputs))
    ]


def _check_filled(table: Table, cells: list[str], what: str) -> None:
    if empty := [line for line, cell in zip(table.lines, cells, strict=True) if not cell]:
        raise InputError(
            f"{table.name}, {_rows(empty)}: the {what} is empty. Fill it in, or remove the row."
        )


def _checked_ids(table: Table, ids: list[str]) -> list[str]:
    _check_filled(table, ids, "id")
    for id, count in Counter(ids).items():
        if count > 1:
            lines = [line for line, other in zip(table.lines, ids, strict=True) if other == id]
            raise InputError(
                f"{table.name}, {_rows(lines)}: the id {excerpt(id)} is repeated. "
                "Give each case its own id."
            )
    return ids


def _made_ids(inputs: list[str]) -> list[str]:
    """Ids that depend on the input alone, so that a reordered file still pairs with the old."""
    seen: Counter[str] = Counter()
    ids = []
    for text in inputs:
        # The letter keeps a spreadsheet from taking the id for a number.
        digest = "c" + hashlib.sha256(text.encode()).hexdigest()[:11]
        seen[digest] += 1
        ids.append(digest if seen[digest] == 1 else f"{digest}-{seen[digest]}")
    return ids


def _as_dates(table: Table, references: list[str]) -> list[str]:
    try:
        days = read_dates(references, table.lines)
    except InputError as error:
        raise InputError(f"{table.name}, row{str(error).removeprefix('Row')}") from None
    return [spell(day) if day else text for day, text in zip(days, references, strict=True)]


def _tags(table: Table, used: list[str]) -> list[dict[str, str]]:
    skipped = {table.find(name) for name in used}
    columns = [
        (index, name.lower().replace(" ", "_"))
        for index, name in enumerate(table.columns)
        if name not in skipped
    ]
    return [{tag: text for i, tag in columns if (text := row[i].strip())} for row in table.rows]


def _rows(lines: list[int]) -> str:
    if len(lines) == 1:
        return f"row {lines[0]}"
    last = lines[-1] if len(lines) <= 6 else f"{len(lines) - 5:,} more"
    return f"rows {', '.join(map(str, lines[:-1][:5]))} and {last}"
