"""Records to and from the JSON kept in the store's columns."""

import json
from typing import Any

from ..records import Credit, Fork, GraderInfo, Run
from ..rubric import Rubric
from ..trace import Call, Detail, Note, Picture, Plan, Rows, Source, Sources, Step, ToolUse
from ..version import Version

_ENCODER = json.JSONEncoder(
    ensure_ascii=False, separators=(",", ":"), default=vars, check_circular=False
)


def to_json(value: object) -> str:
    """JSON for plain values and for the dataclasses of `trace` and `records`."""
    return _ENCODER.encode(value)


def step_record(step: Step) -> str:
    """What is left of a step once its id, kind, text and call have their own columns."""
    return to_json({k: v for k, v in vars(step).items() if k not in ("id", "kind", "text", "call")})


def read_step(number: int, kind: Any, text: str, record: str, call: str | None) -> Step:
    data = json.loads(record)
    data.update(problems=tuple(data["problems"]), detail=_detail(data["detail"]))
    return Step(number, kind, text, call=read_call(call), **data)


def read_call(text: str | None) -> Call | None:
    if text is None:
        return None
    data = json.loads(text)
    data.update(messages=tuple(data["messages"]), tool_calls=tuple(data["tool_calls"]))
    return Call(**data)


def read_run(name: str, revision: int, record: str) -> Run:
    data = json.loads(record)
    data.update(
        name=name,
        revision=revision,
        version=data["version"] and Version(**data["version"]),
        credit=data["credit"] and Credit(**data["credit"]),
        fork=data["fork"] and Fork(**data["fork"]),
        graders=tuple(
            GraderInfo(**{**info, "rubric": info["rubric"] and Rubric.from_dict(info["rubric"])})
            for info in data["graders"]
        ),
    )
    return Run(**data)


def _detail(data: dict[str, Any] | None) -> Detail | None:
    """Each kind of detail is known by a field that no other has."""
    if data is None:
        return None
    if "columns" in data:
        return Rows(tuple(data["columns"]), tuple(map(tuple, data["rows"])), data["cut"])
    if "found" in data:
        found = tuple(Source(**source) for source in data["found"])
        return Sources(data["query"], data["origin"], found, tuple(data["invented"]))
    if "png_base64" in data:
        return Picture(**data)
    if "uses" in data:
        return Plan(tuple(map(_tool_use, data["uses"])))
    return _tool_use(data) if "tool" in data else Note(**data)


def _tool_use(data: dict[str, Any]) -> ToolUse:
    return ToolUse(data["tool"], data["arguments"], data["number"], tuple(data["needs"]))
