"""Dates in any common spelling. Where one could mean two days, neither is guessed."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from ..errors import InputError
from .grid import excerpt
from .values import MISSING

_MONTHS = (  # English, German, French, Spanish, Italian, Portuguese, Dutch; without accents
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz maerz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre setiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_DAY = r"(?P<d>\d{1,2})(?:st|nd|rd|th|er|ste|de|e|\.?[º°ª]|o)?"
_MONTH = r"(?P<m>[a-zà-ÿ]{3,10})"
_GAP = r"[\s,./-]{0,4}"
_OF = rf"{_GAP}(?:(?:of|de|del|the)\s)?"
_YEAR = r"(?P<y>\d{4}|(?<=[/.-])\d\d|['’]\d\d|(?<=[a-z] )\d\d(?! ?\w|[:%]|[.,]\d))"
_START, _END = r"(?<!\d)(?<!\d\.)", r"(?!\d)"
_NUMERIC = (
    r"(?P<a>\d{4}|\d{1,2}) ?(?P<mark>[-/.\\_–‑／]) ?(?P<b>\d{1,2}) ?(?P=mark) ?"
    r"(?P<c>\d{4}|\d{1,2})(?!\.\d{1,3}\b)",
    r"(?P<a>(?:19|20)\d\d) (?P<b>\d{1,2}) (?P<c>\d{1,2})(?![:.,]\d)",
    r"(?P<a>\d{1,2}) (?P<b>\d{1,2}) (?P<c>(?:19|20)\d\d)",
)
_ONE_ORDER = (
    r"(?P<y>\d{4}|\d\d) ?[年년] ?(?P<m>\d{1,2}) ?[月월] ?(?P<d>\d{1,2})(?: ?[日일号])?",
    rf"{_DAY}{_OF}{_MONTH}{_OF}{_YEAR}",
    rf"\b{_MONTH}{_OF}{_DAY}(?!\d){_OF}{_YEAR}",
    rf"\b{_MONTH} {_DAY}, (?P<y>\d\d)(?! ?\w|[:%]|[.,]\d)",
    rf"(?P<y>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}",
    r"(?<![\w#-])(?P<y>(?:19|20)\d\d)(?P<m>0[1-9]|1[0-2])(?P<d>[0-2]\d|3[01])",
)
_EXCEL_EPOCH = date(1899, 12, 30)

_Readings = dict[str, date]  # by order: "dmy", "mdy", "ymd", or "" where the order is plain


@dataclass(frozen=True)
class FoundDate:
    """A date in a text. 03/04/2025 has two readings, and 2025/02/30 has none."""

    text: str
    readings: tuple[date, ...]
    start: int


def spell(day: date) -> str:
    """As YYYY/MM/DD."""
    return day.isoformat().replace("-", "/")


def find_dates(text: str) -> list[FoundDate]:
    """Every date with a day, a month and a year, in the order of the text."""
    return [
        FoundDate(match[0], tuple(dict.fromkeys(readings.values())), match.start())
        for match, readings in _scan(text)
    ]


def read_dates(texts: Sequence[str], lines: Sequence[int]) -> list[date | None]:
    """A column of dates. Rows such as 25/04/2025 settle the order of day and month for the rest."""
    cells: dict[str, _Readings] = {}
    for text, line in zip(texts, lines, strict=True):
        if text not in cells and text.strip().lower() not in MISSING:
            cells[text] = _read_cell(text, line)
    orders = {"dmy", "mdy", "ymd"}.intersection(*(r for r in cells.values() if "" not in r))
    orders = orders - {"ymd"} or orders  # spreadsheets put a two-digit year last
    settled = {}
    for text, readings in cells.items():
        days = {day for order, day in readings.items() if order in orders}
        days = days or {day for order, day in readings.items() if order != "ymd"}
        first, *others = sorted(days or readings.values())
        if others:
            raise InputError(
                f"Row {lines[texts.index(text)]}: {excerpt(text)} could be "
                f"{first.day} {first:%B %Y} or {others[0].day} {others[0]:%B %Y}, and the other "
                "rows do not settle which. Write the dates as YYYY/MM/DD."
            )
        settled[text] = first
    return [settled.get(text) for text in texts]


def _read_cell(text: str, line: int) -> _Readings:
    if serial := re.fullmatch(r"([1-7][0-9]{4})(?:[.,][0-9]+)?", text.strip()):
        return {"": _EXCEL_EPOCH + timedelta(days=int(serial[1]))}
    found = _scan(text)
    if len(found) == 1 and found[0][1]:
        return found[0][1]
    cause = "holds several dates" if len(found) > 1 else "is not a date"
    raise InputError(
        f"Row {line}: {excerpt(text)} {cause}. Write one day of the calendar as YYYY/MM/DD."
    )


def _scan(text: str) -> list[tuple[re.Match[str], _Readings]]:
    """Where two matches overlap, the one that starts first stands."""
    spaced = re.sub(r"[\xa0\u2009\u202f]", " ", text)
    found = []
    for pattern in _patterns():
        at = 0
        while match := pattern.search(spaced, at):
            readings = _numeric(match) if "a" in pattern.groupindex else _one_order(match)
            at = match.start() + 1
            if readings is not None:
                found.append((match, readings))
                at = match.end()
    kept: list[tuple[re.Match[str], _Readings]] = []
    for match, readings in sorted(found, key=lambda pair: (pair[0].start(), -pair[0].end())):
        if not kept or match.start() >= kept[-1][0].end():
            kept.append((match, readings))
    return kept


def _numeric(match: re.Match[str]) -> _Readings | None:
    """`None` if the numbers are not shaped like a date, as in version 1.2.3."""
    a, b, c = match["a"], match["b"], match["c"]
    if len(a) == 4:
        orders = {"": (a, b, c)} if len(c) <= 2 else {}
    else:
        orders = {"dmy": (c, b, a), "mdy": (c, a, b)} if len(c) > 1 else {}
        if len(a) == len(c) == 2:
            orders["ymd"] = (a, b, c)
    readings = {order: day for order, parts in orders.items() if (day := _date(*parts))}
    return readings if readings or (orders and 4 in (len(a), len(c))) else None


def _one_order(match: re.Match[str]) -> _Readings | None:
    month = match["m"] if match["m"].isdigit() else _month_numbers().get(_unaccented(match["m"]))
    if month is None:
        return None
    day = _date(match["y"].lstrip("'’"), month, match["d"])
    return {"": day} if day else {}


def _date(year: str, month: str, day: str) -> date | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    try:
        return date(century + int(year), int(month), int(day))
    except ValueError:
        return None


def _unaccented(word: str) -> str:
    return unicodedata.normalize("NFKD", word.lower()).encode("ascii", "ignore").decode()


@cache
def _month_numbers() -> dict[str, str]:
    """Every name, and every abbreviation of three or four letters that fits only one month."""
    numbers = {
        name[:length]: str(number)
        for number, names in enumerate(_MONTHS, 1)
        for name in names.split()
        for length in (3, 4, None)
    }
    del numbers["jui"]  # juin or juillet
    return numbers


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(_START + pattern + _END, re.I) for pattern in _NUMERIC + _ONE_ORDER]
