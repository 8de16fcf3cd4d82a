"""What is wrong with an allowed spec for a given table. Vega-Lite would draw most of it anyway."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ..trace import Cell
from .chart_spec import AGGREGATES, TYPES, Spec

Holds = Literal["numbers", "dates", "text", "unknown"]
Fields = Mapping[str, Holds]

_DATE = re.compile(r"\d{4}[-/]\d\d?([-/]\d\d?([T ].+)?)?|\d\d?/\d\d?/\d{4}|[A-Z]\w+ \d\d?,? \d{4}")
_COUNTING = ("count", "distinct", "valid", "missing")
_DEFAULT_OUTPUTS = {"fold": ("key", "value"), "density": ("value", "density")}
_LISTED_FIELDS = 30


@dataclass(frozen=True)
class Layer:
    """One mark, with the encodings and transforms that it inherits."""

    mark: str
    encoding: Spec
    transforms: tuple[Spec, ...]

    @property
    def channels(self) -> list[tuple[str, Spec]]:
        """The channels that show data, each with its definition."""
        return [
            (channel, definition)
            for channel, value in self.encoding.items()
            for definition in _listed(value)
            if "field" in definition or "aggregate" in definition
        ]


def holds(cells: Sequence[Cell]) -> Holds:
    """What kind of values a column has."""
    filled = [cell for cell in cells if cell is not None]
    if not filled:
        return "unknown"
    if all(isinstance(cell, int | float) for cell in filled):
        return "numbers"
    return "dates" if all(_DATE.fullmatch(str(cell)) for cell in filled) else "text"


def layers(view: Spec, outer: Layer | None = None) -> Iterator[Layer]:
    outer = outer or Layer("", {}, ())
    encoding = dict(outer.encoding)
    for channel, own in view.get("encoding", {}).items():
        shared = encoding.get(channel)
        merges = isinstance(shared, dict) and isinstance(own, dict)
        encoding[channel] = encoding[channel] | own if merges and "field" in own else own
    transforms = (*outer.transforms, *view.get("transform", ()))
    layer = Layer(view.get("mark", {}).get("type", ""), encoding, transforms)
    if layer.mark:
        yield layer
    for inner in view.get("layer", ()):
        yield from layers(inner, layer)


def field_problems(layer: Layer, columns: Fields) -> Iterator[str]:
    """Fields that do not exist, and types that do not fit their column."""
    fields = dict(columns)
    for step in layer.transforms:
        yield from _unknown(step, fields)
        made = [*_under(step, ("as",))] or [
            name for key, names in _DEFAULT_OUTPUTS.items() if key in step for name in names
        ]
        if "bin" in step or "stack" in step:
            made += [f"{name}_end" for name in made]
        if "aggregate" in step:
            fields = {name: fields.get(name, "unknown") for name in _under(step, ("groupby",))}
        fields.update(dict.fromkeys(made, "unknown"))
    yield from _unknown(layer.encoding, fields)
    for channel, definition in layer.channels:
        yield from _misfits(channel, definition, fields.get(str(definition.get("field"))))
    if layer.mark == "arc" and layer.channels and "theta" not in layer.encoding:
        yield 'An arc needs "theta" in "encoding", with a quantitative field.'


def title_problems(view: Spec) -> Iterator[str]:
    if not any(_titled(part) for part in (view, *view.get("layer", ()))):
        yield 'The chart has no title. Add "title" at the top of the spec.'
    channels = [pair for layer in layers(view) for pair in layer.channels]
    for axis in ("x", "y"):
        shown = [d for channel, d in channels if channel == axis and d.get("axis", {}) is not None]
        if shown and not any(_titled(d) or _titled(d.get("axis")) for d in shown):
            yield f'The {axis} axis has no title of its own. Add "title" inside "{axis}".'


def summary(layer: Layer) -> str:
    """Such as `Mark: bar. x: Country (nominal). y: sum of Total (quantitative).`"""
    parts = [f"Mark: {layer.mark}."]
    for channel, definition in layer.channels:
        shown = " of ".join(str(definition[k]) for k in ("aggregate", "field") if definition.get(k))
        kind = f" ({definition['type']})" if "type" in definition else ""
        parts.append(f"{channel}: {shown}{kind}.")
    return " ".join(parts)


def _misfits(channel: str, definition: Spec, content: Holds | None) -> Iterator[str]:
    name, kind, aggregate = (definition.get(key) for key in ("field", "type", "aggregate"))
    says_type = kind or aggregate or definition.get("bin")
    lead = f'In "{channel}", "{name}" holds {content}'
    if kind is not None and kind not in TYPES:
        yield f'In "{channel}", "{kind}" is not a type. Use one of: {", ".join(TYPES)}.'
    elif aggregate and aggregate not in AGGREGATES:
        yield f'In "{channel}", "{aggregate}" is not an aggregate. Use sum, mean or count.'
    elif aggregate in _COUNTING or content in (None, "unknown"):
        return
    elif content != "numbers" and (definition.get("bin") or aggregate not in (None, "min", "max")):
        yield f"{lead}, not numbers. Remove its aggregate or bin, or use a field of numbers."
    elif content != "numbers" and kind == "quantitative" and not definition.get("timeUnit"):
        fitting = "temporal" if content == "dates" else "nominal"
        yield f'{lead}, not numbers. Set "type": "{fitting}".'
    elif content != "dates" and (kind == "temporal" or definition.get("timeUnit")):
        fitting = "ordinal" if content == "numbers" else "nominal"
        unit = " and remove its timeUnit" if definition.get("timeUnit") else ""
        yield f'{lead}, not dates. Set "type": "{fitting}"{unit}.'
    elif content == "numbers" and channel in ("x", "y", "theta") and not says_type:
        yield f'{lead} but is drawn as labels. Set "type": "quantitative".'


def _unknown(part: Spec, fields: Fields) -> Iterator[str]:
    real = ", ".join(f'"{name}"' for name in list(fields)[:_LISTED_FIELDS])
    for name in _under(part, ("field", "groupby", "fold", "on", "regression", "loess", "density")):
        if name not in fields and name != "*":
            yield f'There is no field "{name:.60}". Use one of: {real}.'


def _under(part: object, keys: tuple[str, ...]) -> Iterator[str]:
    """Every name under one of these keys, at any depth."""
    for item in _listed(part):
        for key, value in item.items():
            if key in keys:
                yield from map(str, value if isinstance(value, list) else [value])
            else:
                yield from _under(value, keys)


def _listed(value: object) -> list[Spec]:
    return [v for v in (value if isinstance(value, list) else [value]) if isinstance(v, dict)]


def _titled(part: object) -> bool:
    title = part.get("title") if isinstance(part, dict) else None
    text = title.get("text") if isinstance(title, dict) else title
    return bool(text and str(text).strip())
