"""A database's schema in few words: for a prompt, and for repairing a query that failed."""

import re
import sqlite3
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import closing
from difflib import get_close_matches
from functools import cache

from ..wording.plural import counted
from .sql import Database, DatabaseTable
from .text import clip

_TOKEN = re.compile(r"""'(?:[^']|'')*'|"((?:[^"]|"")*)"|`([^`]*)`|\[([^\[\]]*)\]|(\w+)""")
_MISSING = re.compile(r"(no such column|no such table|ambiguous column name): (.+)")
_HELP_LINE_CHARS = 300
_HELP_TABLES = 4
_OTHER_DIALECTS = {
    "year": "strftime('%Y', column)",
    "month": "strftime('%m', column)",
    "day": "strftime('%d', column)",
    "now": "datetime('now')",
    "getdate": "datetime('now')",
    "len": "length(column)",
    "concat": "a || b",
    "datediff": "julianday(a) - julianday(b)",
}


@cache
def quoted(name: str) -> str:
    """The name as a query must spell it: in quotes only if SQLite would misread it bare."""
    if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        with closing(sqlite3.connect(":memory:")) as connection:
            try:
                probe = f"SELECT {name} FROM (SELECT 'bare' AS \"{name}\") {name}"
                if connection.execute(probe).fetchone() == ("bare",):
                    return name
            except sqlite3.OperationalError:
                pass  # a keyword
    return '"' + name.replace('"', '""') + '"'


def describe(database: Database, about: str = "", max_chars: int = 3000) -> str:
    """One line a table, by name. If they do not all fit, those that matter most to `about`."""
    tables = [table for table in database.tables() if table.columns]
    if not tables:
        return "(The database has no tables.)"
    whole = "\n".join(map(_line, tables))
    if len(whole) <= max_chars:
        return whole
    room = max_chars - len(_cut_mark(len(tables))) - 1
    widest = max(room // min(len(tables), 3) - 1, 80)
    lines = {}
    for table in _by_relevance(tables, about):
        line = _line(table, widest, about)
        if len(line) >= room:
            break
        lines[table.name] = line
        room -= len(line) + 1
    kept = [lines[table.name] for table in tables if table.name in lines]
    left_out = len(tables) - len(kept)
    return "\n".join([*kept, _cut_mark(left_out)] if left_out else kept)


def explain_error(database: Database, sql: str, message: str) -> str:
    """A query's error, followed by the facts that are needed to repair it."""
    tables = [table for table in database.tables() if table.columns]
    used = _named_in(sql, tables)
    hints = []
    if missing := _MISSING.match(message):
        fault, (owner, _, name) = missing[1], missing[2].rpartition(".")
        if fault == "no such table":
            hints = _table_hints(name, tables)
        elif fault == "no such column":
            hints = _column_hints(name, owner, used, tables)
        else:
            hints = [f"Put the table or its alias before {name}: {_holding(name, used)}."]
    elif message.startswith("no such function: "):
        if form := _OTHER_DIALECTS.get(message.rpartition(" ")[2].lower()):
            hints = [f"In SQLite, write {form}."]
    elif message.startswith("misuse of aggregate"):
        hints = ["A condition on COUNT, SUM or AVG goes in HAVING, after GROUP BY."]
    elif re.search(r"(?i)\bselect\s+top\s+\d", sql):
        hints = ["SQLite has no TOP. Put LIMIT at the end."]
    columns = [
        f"{quoted(table.name)} has the columns: {_columns(table, _HELP_LINE_CHARS, sql)}"
        for table in used[:_HELP_TABLES]
    ]
    return clip("\n".join([message, *hints, *columns]))


def _cut_mark(left_out: int) -> str:
    return f"[cut: {counted(left_out, 'more table')}, listed in sqlite_master]"


def _line(table: DatabaseTable, width: int | None = None, about: str = "") -> str:
    name = quoted(table.name)
    return f"{name}({_columns(table, None if width is None else width - len(name) - 2, about)})"


def _columns(table: DatabaseTable, width: int | None, about: str) -> str:
    """The column names. If they are wider than `width`, the keys and those that `about` names."""
    whole = ", ".join(quoted(column.name) for column in table.columns)
    if width is None or len(whole) <= width:
        return whole
    wanted, kept = _words(about), set()
    room = width - len(f"[cut: {len(table.columns)} more]")
    for column in sorted(
        table.columns,
        key=lambda c: (not c.primary_key, -len(_words(c.name) & wanted), not c.references),
    ):
        room -= len(quoted(column.name)) + 2
        if room >= 0:
            kept.add(column)
    names = [quoted(column.name) for column in table.columns if column in kept]
    return ", ".join([*names, f"[cut: {len(table.columns) - len(kept)} more]"])


def _words(text: str) -> set[str]:
    """Singular lower-case words, with InvoiceLine and invoice_line split alike."""
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return {re.sub(r"ies$", "y", word).removesuffix("s").removesuffix("e") for word in words}


def _by_relevance(tables: Sequence[DatabaseTable], about: str) -> list[DatabaseTable]:
    """Tables that share words with `about` first, helped by the tables that they join."""
    wanted = _words(about)
    own = {}
    for table in tables:
        name, columns = _words(table.name), _words(" ".join(c.name for c in table.columns))
        own[table.name] = 5 * len(name & wanted) / max(len(name), 1) + len(columns & wanted)
    joins = _joins(tables)

    def score(table: DatabaseTable) -> float:
        return own[table.name] + max((own[other] for other in joins[table.name]), default=0) / 3

    return sorted(tables, key=score, reverse=True)


def _named_in(sql: str, tables: Sequence[DatabaseTable]) -> list[DatabaseTable]:
    """The tables that a query reads from, in its order."""
    by_name = {table.name.lower(): table for table in tables}
    found: dict[str, DatabaseTable] = {}
    in_from = False
    for token in _TOKEN.finditer(sql):
        word = (token[token.lastindex] if token.lastindex else "").replace('""', '"').lower()
        if token[4] and word in ("from", "join", "select", "on", "where", "by", "having"):
            in_from = word in ("from", "join")
        elif in_from and word in by_name:
            found[word] = by_name[word]
    return list(found.values())


def _close(name: str, names: Iterable[str], cutoff: float) -> list[str]:
    by_lower = {real.lower(): real for real in names}
    return [by_lower[match] for match in get_close_matches(name.lower(), by_lower, 2, cutoff)]


def _has(table: DatabaseTable, name: str) -> bool:
    return any(column.name.lower() == name.lower() for column in table.columns)


def _holding(name: str, tables: Iterable[DatabaseTable]) -> str:
    holders = [f"{quoted(table.name)}.{quoted(name)}" for table in tables if _has(table, name)]
    return " or ".join(holders[:_HELP_TABLES])


def _table_hints(name: str, tables: Sequence[DatabaseTable]) -> list[str]:
    close = _close(name, (table.name for table in tables), 0.7)
    if close:
        lines = {table.name: _line(table, _HELP_LINE_CHARS) for table in tables}
        return [f"Did you mean {' or '.join(lines[match] for match in close)}?"]
    if holders := _holding(name, tables):
        return [f"{name} is a column, not a table: {holders}."]
    names = [quoted(table.name) for table in _by_relevance(tables, name)]
    return [f"The tables are: {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}"]


def _column_hints(
    name: str, owner: str, used: Sequence[DatabaseTable], tables: Sequence[DatabaseTable]
) -> list[str]:
    holders = [table for table in tables if _has(table, name)]
    holders = [table for table in holders if table.name.lower() == owner.lower()] or holders
    if here := [table for table in used if table in holders]:
        holder = quoted(here[0].name)
        if owner.lower() == here[0].name.lower():
            return [f"{name} is in {holder}. If that table has an alias, put the alias before it."]
        instead = f", in place of {owner}" if owner else ""
        return [f"{name} is in {holder}. Put that table's name or alias before it{instead}."]
    # With no holder, ArtistName or Artist may still mean Artist.Name.
    places = [(table, name) for table in holders] or [
        (t, c.name)
        for t in tables
        for c in t.columns
        if name.lower().replace("_", "") == (t.name + c.name).lower().replace("_", "")
        or (name.lower() == t.name.lower() and c.name.lower() in ("name", "title"))
    ]
    if not places:
        close = _close(name, (column.name for table in used for column in table.columns), 0.6)
        return [f"Did you mean {' or '.join(map(quoted, close))}?"] if close else []
    joins = _joins(tables)
    routes = [(_route(used, table, joins), table, column) for table, column in places[:50]]
    routes.sort(key=lambda found: len(joins) if found[0] is None else len(found[0]))
    return [
        f"{quoted(column)} is in {quoted(table.name)}" + (f": {' '.join(route)}" if route else ".")
        for route, table, column in routes[:2]
    ]


def _joins(tables: Sequence[DatabaseTable]) -> dict[str, dict[str, str]]:
    """For each table, its neighbours by foreign key and the condition that joins each."""
    joins: dict[str, dict[str, str]] = {table.name: {} for table in tables}
    for table in tables:
        conditions: dict[str, dict[str, str]] = {}  # a key may span several columns
        for column in table.columns:
            if column.references and column.references[0] in joins:
                parent, key = column.references
                left = f"{quoted(table.name)}.{quoted(column.name)}"
                condition = f"{left} = {quoted(parent)}.{quoted(key)}"
                conditions.setdefault(parent, {}).setdefault(key, condition)
        for parent, parts in conditions.items():
            joins[table.name][parent] = joins[parent][table.name] = " AND ".join(parts.values())
    return joins


def _route(
    used: Sequence[DatabaseTable], goal: DatabaseTable, joins: dict[str, dict[str, str]]
) -> list[str] | None:
    """The fewest JOIN clauses that lead from the tables in use to the goal."""
    routes: dict[str, list[str]] = {table.name: [] for table in used}
    waiting = deque(routes)
    while waiting and goal.name not in routes:
        name = waiting.popleft()
        for other, condition in joins[name].items():
            if other not in routes:
                routes[other] = [*routes[name], f"JOIN {quoted(other)} ON {condition}"]
                waiting.append(other)
    return routes.get(goal.name)
