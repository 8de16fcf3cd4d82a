"""Records to and from the JSON kept in the store's columns."""

import json
from typing import Any

from ..errors import WorkspaceError
from ..records import Case, Credit, Fork, Grade, GraderInfo, Result, Run
from ..rubric import Rubric
from ..trace import (
    Call,
    Detail,
    Exchange,
    Note,
    Picture,
    Plan,
    Rows,
    Source,
    Sources,
    Step,
    ToolUse,
    Trace,
)
from ..version import Version

_ENCODER = json.JSONEncoder(
    ensure_ascii=False, separators=(",", ":"), default=vars, check_circular=False
)


def to_json(value: object) -> str:
    """JSON for plain values and for the dataclasses of `trace` and `records`."""
    return _ENCODER.encode(value)


def from_json(text: str) -> Any:
    """SQLite keeps no checksums, so damage inside a value shows only here."""
    try:
        return json.loads(text)
    except ValueError:
        raise WorkspaceError(
            "The workspace file is damaged: a record in it cannot be read. "
            "Restore it from a copy, or set REDRAFT_HOME to another folder."
        ) from None


def step_record(step: Step) -> str:
    """What is left of a step once its id, kind, text and call have their own columns."""
    return to_json({k: v for k, v in vars(step).items() if k not in ("id", "kind", "text", "call")})


def read_step(number: int, kind: Any, text: str, record: str, call: str | None) -> Step:
    own = {"id": number, "kind": kind, "text": text, "call": call and from_json(call)}
    return _step(from_json(record) | own)


def read_call(text: str | None) -> Call | None:
    return None if text is None else _call(from_json(text))


def result_from(data: dict[str, Any]) -> Result:
    """A result as `to_json` wrote it. Nothing is checked, so this is not for a user's file."""
    trace = data["trace"]
    trace.update(
        steps=tuple(map(_step, trace["steps"])),
        memory=tuple(Exchange(**exchange) for exchange in trace["memory"]),
        paths=tuple(map(tuple, trace["paths"])),
    )
    grades, rounds = (tuple(map(_grade, data[name])) for name in ("grades", "round_grades"))
    case, verdict = Case(**data["case"]), _grade(data["grade"])
    return Result(case, Trace(**trace), verdict, grades, rounds, data["repeat"])


def read_run(name: str, revision: int, record: str) -> Run:
    return run_from(from_json(record) | {"name": name, "revision": revision})


def run_from(data: dict[str, Any]) -> Run:
    data.update(
        version=data["version"] and Version(**data["version"]),
        credit=data["credit"] and Credit(**data["credit"]),
        fork=data["fork"] and Fork(**data["fork"]),
        graders=tuple(
            GraderInfo(**{**info, "rubric": info["rubric"] and Rubric.from_dict(info["rubric"])})
            for info in data["graders"]
        ),
    )
    return Run(**data)


def _step(data: dict[str, Any]) -> Step:
    data.update(
        problems=tuple(data["problems"]), detail=_detail(data["detail"]), call=_call(data["call"])
    )
    return Step(**data)


def _grade(data: dict[str, Any]) -> Grade:
    data.update(call=_call(data["call"]))
    return Grade(**data)


def _call(data: dict[str, Any] | None) -> Call | None:
    if data is None:
        return None
    data.update(messages=tuple(data["messages"]), tool_calls=tuple(data["tool_calls"]))
    return Call(**data)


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
