"""The part of Vega-Lite that a model may use: nothing that fetches, and no expressions.

A spec is copied key by key. Numbers and booleans are harmless; text and objects pass only under
the keys listed here. Vega-Lite pastes text into expressions of its own, so text also loses its
straight quotes and backslashes.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from .. import limits

Spec = dict[str, Any]


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


MARKS = _names("""bar line point area arc rect circle square tick rule text trail boxplot errorbar
    errorband""")
TYPES = _names("quantitative nominal ordinal temporal")
AGGREGATES = _names("""sum mean count min max median average distinct valid missing product stdev
    stdevp stderr variance variancep q1 q3 ci0 ci1""")
_CHANNELS = _names("""x y color theta size x2 y2 xOffset yOffset xError yError theta2 radius radius2
    fill stroke opacity fillOpacity strokeOpacity strokeWidth strokeDash shape angle text tooltip
    detail order row column facet""")
_TRANSFORMS = _names("""filter aggregate joinaggregate window bin timeUnit fold stack regression
    loess density""")
_SET_BY_US = _names(
    "$schema data datasets width height autosize background padding config usermeta"
)
_CODE = _names("expr signal calculate params param selection")
_FETCHING = _names("url href")

_FIELD_KEYS = _names("field as groupby fold on regression loess density")
_DATA_KEYS = _names("equal lt lte gt gte oneOf domain values datum sort")
_TEXT_KEYS = (*_DATA_KEYS, *_names("title subtitle text format"))
_WORD_KEYS = _names("""type aggregate op timeUnit unit order stack offset encoding scheme range
    color fill stroke shape orient anchor align baseline direction interpolate font extent method
    value point month day nice content frame x y size""")
_WORD_ENDINGS = _names("Color Align Anchor Baseline Orient Font Weight Style Overlap Cap Type")
_OBJECT_KEYS = _names("""axis legend scale header title sort bin timeUnit point line tooltip filter
    and or not condition test aggregate joinaggregate window equal lt lte gt gte oneOf range domain
    values box median outliers ticks rule""")
_WORD = re.compile(r"#?[\w-]+|(?:rgb|hsl)a?\([\d\s.,%]+\)")
_TIME_UNIT = re.compile(
    r"(binned)?(utc)?(year|quarter|month|week|dayofyear|day|date|hours|minutes|(milli)?seconds)+"
)
_TIME_VALUE = re.compile(r"-?#?\w+|\d[\d/:. TZ-]*|[A-Za-z]+ \d[\d, ]*")
_QUOTES = str.maketrans({'"': "”", "'": "’", "\\": "/"})


def plain(text: str) -> str:
    """Text that cannot end a string in a Vega expression."""
    return "".join(char if char.isprintable() else " " for char in text.translate(_QUOTES))


def field_name(name: str) -> str:
    """As `plain`, and without the dots and brackets that Vega-Lite reads as a path."""
    return re.sub(r"[.\[\]]", "_", plain(re.sub(r"\\(?=[.\[\]])", "", name)))


@dataclass
class Cleaner:
    """Copies what is allowed of a spec, and keeps account of the rest."""

    rename: Callable[[str], str]  # a field's name in the data that is drawn
    refused: list[str] = field(default_factory=list)  # faults that leave nothing worth drawing
    dropped: list[str] = field(default_factory=list)  # faults that the chart can be drawn without
    facts: list[str] = field(default_factory=list)

    def chart(self, spec: Spec) -> Spec:
        """The allowed part of a spec. It must not be drawn if anything was refused."""
        clean = self._view(spec)
        for text in _timed_text(clean):
            if not _TIME_VALUE.fullmatch(text):
                self.refused.append(
                    f'"{text:.40}" is not allowed with a timeUnit. Use a number or a date.'
                )
        return clean

    def _view(self, spec: Spec) -> Spec:
        """A whole chart, or one of its layers."""
        clean: Spec = {}
        for key, value in spec.items():
            if key == "mark":
                clean[key] = self._mark(value)
            elif key == "encoding" and isinstance(value, dict):
                clean[key] = self._encoding(value)
            elif key == "layer" and _objects(value) and len(value) <= limits.CHART_LAYERS:
                clean[key] = [self._view(layer) for layer in value]
            elif key == "transform" and (value == [] or _objects(value)):
                clean[key] = [self._transform(step) for step in value]
            elif key in ("encoding", "layer", "transform"):
                form = "an object" if key == "encoding" else "a short list of objects"
                self.refused.append(f'"{key}" must be {form}.')
            elif key == "resolve" and isinstance(value, dict):
                clean[key] = self._options(value)
            elif key == "title" and isinstance(value, str | list | dict):
                clean |= self._options({key: value})
            elif key in _SET_BY_US or key in ("name", "description"):
                self._ignore(key, value)
            elif key in _CHANNELS:
                self.dropped.append(f'"{key}" is in the wrong place. Move it inside "encoding".')
            else:
                self._forbid(key, value)
        if "mark" not in spec and "layer" not in spec:
            self.refused.append('The spec has no mark. Add one, such as "mark": "bar".')
        return clean

    def _ignore(self, key: str, value: object) -> None:
        if key in ("data", "datasets") and value and not _only_a_name(value):
            self.facts.append("The spec's own data was ignored. The chart shows the given table.")
        elif key == "config" and value:
            self.facts.append("The spec's config was ignored.")

    def _forbid(self, key: str, value: object) -> None:
        if key in _FETCHING:
            self.refused.append(f'"{key}" is not allowed: a chart may not load or link. Remove it.')
        elif key in ("filter", "test", "and", "or", "not"):
            self.refused.append(
                f'An expression in "{key}" is not allowed. Write {{"field": NAME, "gt": 0}}, '
                "with equal, lt, gt, range or oneOf."
            )
        elif key in _CODE or key.endswith("Expr"):
            self.refused.append(f'"{key:.40}" is not allowed: a chart may not run code. Remove it.')
        else:
            self.dropped.append(f'"{key:.40}": {value!r:.40} is not supported here. Remove it.')

    def _mark(self, mark: object) -> Spec:
        options = mark if isinstance(mark, dict) else {"type": mark}
        kind = options.get("type")
        if kind not in MARKS:
            advice = {"pie": '"arc" with a "theta" encoding', "scatter": '"point"'}
            choice = advice.get(str(kind), f"one of: {', '.join(MARKS[:6])}")
            self.refused.append(f"The mark {kind!r:.40} is not allowed. Use {choice}.")
            return {}
        return self._options(options)

    def _encoding(self, encoding: Spec) -> Spec:
        clean: Spec = {}
        for channel, value in encoding.items():
            if channel in _FETCHING:
                self._forbid(channel, value)
            elif channel not in _CHANNELS:
                self.dropped.append(f'"{channel:.40}" is not a channel. Use x, y, color or theta.')
            elif isinstance(value, dict):
                clean[channel] = self._options(value, ("value",) if channel == "text" else ())
            elif channel in ("tooltip", "detail", "order") and _objects(value):
                clean[channel] = [self._options(item) for item in value]
            elif value is not None:
                self.refused.append(
                    f'"{channel}" must be an object: {{"field": NAME, "type": TYPE}}.'
                )
        return clean

    def _transform(self, step: Spec) -> Spec:
        if not any(key in step for key in (*_TRANSFORMS, *_CODE)):
            self.refused.append(
                f"The transform {next(iter(step), '')!r:.40} is not allowed. "
                "Use filter, aggregate, bin, timeUnit, window or fold."
            )
            return {}
        return self._options(step)

    def _options(self, options: Spec, text_keys: tuple[str, ...] = ()) -> Spec:
        if "field" in options:
            text_keys = (*text_keys, "range")  # a predicate's range may hold dates
        clean = {}
        for key, value in options.items():
            try:
                if key in _CODE or key in _FETCHING or not re.fullmatch("[A-Za-z0-9]+", key):
                    raise ValueError
                clean[key] = self._value(key, value, key in _TEXT_KEYS or key in text_keys)
            except ValueError:
                self._forbid(key, value)
        return clean

    def _value(self, key: str, value: object, is_text: bool) -> object:
        """The allowed form of a value. Raises ValueError if it has none."""
        if isinstance(value, list):
            return [self._value(key, item, is_text) for item in value]
        if isinstance(value, dict) and key in _OBJECT_KEYS:
            return self._options(value)
        if isinstance(value, dict) and (code := [name for name in _CODE if name in value]):
            self._forbid(code[0], value)
            return None
        if key in _FIELD_KEYS and isinstance(value, str | int):
            return self.rename(str(value))
        if value is None or (isinstance(value, int | float) and abs(value) < 1e300):
            return value
        if isinstance(value, str) and is_text:
            return plain(value)
        if isinstance(value, str) and (key in _WORD_KEYS or key.endswith(_WORD_ENDINGS)):
            if key in ("timeUnit", "unit") and not _TIME_UNIT.fullmatch(value):
                self.refused.append(f"{value!r:.40} is not a timeUnit. Use year or yearmonth.")
            if _WORD.fullmatch(value):
                return value
        raise ValueError


def _timed_text(chart: Spec) -> Iterator[str]:
    """Values that meet a timeUnit, which Vega-Lite pastes into an expression without quotes."""
    parts = list(_parts(chart))
    groups = [[part] for part in parts]
    # Layers share a channel's settings, so its timeUnit and its values may stand apart.
    encodings = [part["encoding"] for part in parts if isinstance(part.get("encoding"), dict)]
    groups += [list(_parts([each.get(channel) for each in encodings])) for channel in _CHANNELS]
    for group in groups:
        if any("timeUnit" in part for part in group):
            for part in _parts(group):
                yield from _texts([part.get(key) for key in (*_DATA_KEYS, "range")])


def _parts(value: object) -> Iterator[Spec]:
    """Every object in a JSON value."""
    if isinstance(value, dict):
        yield value
        yield from _parts(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _parts(item)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)


def _objects(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _only_a_name(data: object) -> bool:
    return isinstance(data, dict) and not any(data[key] for key in data if key != "name")
