"""Tools: plain Python functions, described for a model and guarded against what it sends."""

import ast
import inspect
import json
import re
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..errors import CancelledError, InputError, ModelError, ToolError

_JSON_TYPES: dict[str, type | tuple[type, ...]] = {
    "string": str,
    "integer": int,
    "number": (int, float),
    "boolean": bool,
    "array": (list, tuple),
    "object": dict,
    "null": type(None),
}
_UNREADABLE = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Tool:
    """A function that a model may call. `parameters` is the JSON schema of its arguments."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    function: Callable[..., object]
    # Turns JSON arguments into the function's own types, or raises ToolError.
    convert: Callable[[Mapping[str, Any]], Mapping[str, Any]] = field(
        default=dict, repr=False, compare=False
    )

    @property
    def signature(self) -> str:
        """One line for a prompt. A `?` marks an argument that may be left out."""
        summary = " ".join(self.description.split("\n\n")[0].split())
        return f"{self._call_form}: {summary}" if summary else self._call_form

    @property
    def spec(self) -> dict[str, Any]:
        """This tool's entry in the `tools` of an OpenAI request."""
        entry = {"name": self.name, "description": self.description}
        return {"type": "function", "function": {**entry, "parameters": dict(self.parameters)}}

    def bind(self, raw: object) -> dict[str, Any]:
        """Checked arguments by name, as JSON values, from a model's dict, list or plain text."""
        given = self._named(raw)
        required = self.parameters.get("required", ())
        faults = [f"there is no argument {name}" for name in given if name not in self._properties]
        faults += [f"{name} is missing" for name in required if name not in given]
        arguments = {}
        for name, schema in self._properties.items():
            if name not in given:
                continue
            try:
                arguments[name] = _fit(given[name], schema)
            except ValueError:
                if given[name] is not None or name in required:
                    faults.append(f"{name} must be {_type_name(schema)}, not {given[name]!r:.60}")
        if faults:
            raise self._misuse("; ".join(faults))
        self.convert(arguments)
        return arguments

    def run(self, arguments: Mapping[str, Any]) -> object:
        """Call the function. Its failure becomes a ToolError, which the model can react to."""
        try:
            return self.function(**self.convert(arguments))
        except (CancelledError, ModelError, ToolError):
            raise
        except (Exception, SystemExit) as error:
            raise ToolError(f"{self.name} failed: {type(error).__name__}: {error}") from error

    @property
    def _properties(self) -> Mapping[str, Any]:
        return dict(self.parameters.get("properties", {}))

    @property
    def _call_form(self) -> str:
        required = self.parameters.get("required", ())
        parts = (
            f"{name}{'' if name in required else '?'}: {_type_name(schema)}"
            for name, schema in self._properties.items()
        )
        return f"{self.name}({', '.join(parts)})"

    def _misuse(self, fault: str) -> ToolError:
        return ToolError(f"Wrong input for {self._call_form}: {fault[:400]}.")

    def _named(self, raw: object) -> dict[str, Any]:
        names = list(self._properties)
        if not names or raw is None or (isinstance(raw, str) and not raw.strip()):
            return {}
        needed = names if len(names) == 1 else list(self.parameters.get("required", ()))
        only = needed[0] if len(needed) == 1 else None
        kinds = _types(self._properties[only]) if only else []
        value = _read_arguments(raw, names) if isinstance(raw, str) else raw
        if isinstance(value, Mapping):
            given = {str(key): item for key, item in value.items()}
            if only and given and not given.keys() & set(names):
                if "object" in kinds or (not kinds and len(given) > 1):
                    return {only: given}
                if len(given) == 1:
                    return {only: next(iter(given.values()))}
            return given
        if only and isinstance(raw, str) and "string" in kinds and not isinstance(value, list):
            # A string in quotes loses them. 1.50 and 1, 2 are text here, exactly as written.
            return {only: value if isinstance(value, str) else raw}
        if isinstance(value, list | tuple) and "array" not in kinds:
            if len(value) > len(names):
                raise self._misuse(f"{len(value)} values are too many")
            return dict(zip(names, value, strict=False))
        return {only or names[0]: value}


def as_tool(function: Callable[..., object] | Tool) -> Tool:
    """A tool from a typed function. Its docstring tells the model what it is for."""
    if isinstance(function, Tool):
        return function
    import pydantic

    inner = function.func if isinstance(function, partial) else function
    name = re.sub(r"[^\w-]", "", getattr(inner, "__name__", type(inner).__name__))
    try:
        signature = inspect.signature(function, eval_str=True)
        parameters = [
            p
            for p in signature.parameters.values()
            if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
        ]
        # Fields go by alias, so that an argument may be called `json`, `copy` or `_private`.
        fields: dict[str, Any] = {
            f"field_{p.name}": (
                Any if p.annotation is p.empty else p.annotation,
                pydantic.Field(... if p.default is p.empty else p.default, alias=p.name),
            )
            for p in parameters
        }
        model = pydantic.create_model(name, **fields)
        schema = model.model_json_schema()
    except (TypeError, ValueError, NameError, pydantic.PydanticUserError) as error:
        cause = str(error).partition("\n")[0].split(". ")[0]
        raise InputError(
            f"{name} cannot be a tool: {cause}. Pass a function whose argument types JSON can hold."
        ) from error
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)

    def convert(arguments: Mapping[str, Any]) -> dict[str, Any]:
        try:
            checked = model.model_validate(dict(arguments))
        except pydantic.ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            raise ToolError(f"Wrong input for {name}: {'; '.join(faults)}.") from error
        return {p.name: getattr(checked, f"field_{p.name}") for p in parameters}

    def call(**arguments: object) -> object:
        leading = [arguments.pop(p.name) for p in parameters if p.kind is p.POSITIONAL_ONLY]
        return function(*leading, **arguments)

    return Tool(name, inspect.getdoc(inner) or "", schema, call, convert)


def _literal(text: str) -> object:
    """The JSON value or Python literal that the text spells, or else the text."""
    with suppress(*_UNREADABLE):
        return json.loads(text, strict=False)
    with suppress(*_UNREADABLE), warnings.catch_warnings(action="ignore"):
        value = ast.literal_eval(text.strip())
        plain = json.loads(json.dumps(value))  # refuses sets, bytes and complex numbers
        return tuple(plain) if isinstance(value, tuple) else plain
    return text


def _read_arguments(text: str, names: list[str]) -> object:
    """As `_literal`, and also `a=1, b="x"`."""
    if re.match(rf"\s*({'|'.join(map(re.escape, names))})\s*=", text):
        with suppress(*_UNREADABLE), warnings.catch_warnings(action="ignore"):
            call = ast.parse(f"f({text})", mode="eval").body
            if isinstance(call, ast.Call):
                values = {word.arg: ast.literal_eval(word.value) for word in call.keywords}
                return json.loads(json.dumps(values))
    return _literal(text)


def _types(schema: Mapping[str, Any]) -> list[str]:
    """The JSON types that a schema takes. Empty if it does not say."""
    if "anyOf" in schema:
        options = [_types(option) for option in schema["anyOf"]]
        return [kind for option in options for kind in option] if all(options) else []
    kinds = schema.get("type", [])
    return [kinds] if isinstance(kinds, str) else list(kinds)


def _type_name(schema: Mapping[str, Any]) -> str:
    if "enum" in schema:
        return " or ".join(json.dumps(choice, ensure_ascii=False) for choice in schema["enum"])
    return " or ".join(_types(schema)) or str(schema.get("$ref", "any")).rpartition("/")[2]


def _fit(value: object, schema: Mapping[str, Any]) -> object:
    """The value as the schema's type, if it plainly is one: "3" is 3. Raises ValueError if not."""
    readings = [value]
    if isinstance(value, str):
        readings.append(_literal(value))
    elif isinstance(value, int | float):
        readings.append(str(value))
    readings += [int(r) for r in readings if isinstance(r, float) and r.is_integer()]
    kinds = _types(schema)
    for reading in readings:
        typed = any(
            isinstance(reading, _JSON_TYPES[kind])
            and isinstance(reading, bool) == (kind == "boolean")
            for kind in kinds
        )
        if (typed or not kinds) and ("enum" not in schema or reading in schema["enum"]):
            return reading
    raise ValueError(value)
