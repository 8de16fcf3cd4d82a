import json
from dataclasses import dataclass
from datetime import date
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from redraft.core.errors import CancelledError, InputError, ModelError, ToolError
from redraft.core.tools.function import Tool, as_tool

SCHEMA = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
SQL = Tool("sql", "Run one read-only query.", SCHEMA, lambda query: query)


@as_tool
def scale(a: int, b: float, unit: Literal["m", "km"] = "m"):
    """Multiply two numbers.

    More words.
    """
    return f"{a * b}{unit}"


def test_descriptions():
    assert SQL.signature == "sql(query: string): Run one read-only query."
    assert (
        scale.signature == 'scale(a: integer, b: number, unit?: "m" or "km"): Multiply two numbers.'
    )
    assert scale.spec["function"]["parameters"]["required"] == ["a", "b"]
    assert as_tool(SQL) is SQL


@pytest.mark.parametrize(
    "raw", ["1.50", {"sql": "1.50"}, ["1.50"], "{'q': '1.50'}", 'query="1.50"']
)
def test_one_argument(raw):
    assert SQL.bind(raw) == {"query": "1.50"}


@pytest.mark.parametrize("raw", [{"a": "2", "b": 3}, [2.0, "3"], "2, 3", "a=2, b=3", "[2, 3]"])
def test_several_arguments(raw):
    assert scale.run(scale.bind(raw)) == "6.0m"


@pytest.mark.parametrize(
    ("raw", "fault"),
    [
        ({"a": 1}, "b is missing"),
        ({"a": 1.5, "b": 1}, "a must be integer"),
        ({"a": True, "b": 1}, "a must be integer"),
        ({"a": 1, "b": 1, "c": 1}, "no argument c"),
        ([1, 1, "mile"], 'unit must be "m" or "km"'),
        ([1, 2, 3, 4], "too many"),
        ("", "a is missing"),
    ],
)
def test_faults_are_named(raw, fault):
    with pytest.raises(ToolError, match=fault):
        scale.bind(raw)


def test_rich_types_are_bound_as_json_and_run_as_python():
    @dataclass
    class Point:
        x: int

    def move(day: date, /, point: Point, json: list[int] | None = None):
        return day.year, point.x, json

    tool = as_tool(move)
    bound = tool.bind({"day": "2025-04-02", "point": {"x": "1"}, "json": ["2"]})
    assert tool.run(json.loads(json.dumps(bound))) == (2025, 1, [2])
    with pytest.raises(ToolError, match="day"):
        tool.bind({"day": "soon", "point": {"x": 1}})


def test_a_type_that_json_cannot_hold_is_refused():
    def bad(error: ToolError): ...

    with pytest.raises(InputError, match="bad cannot be a tool"):
        as_tool(bad)


@pytest.mark.parametrize(
    ("raised", "seen"),
    [(KeyError, ToolError), (CancelledError, CancelledError), (ModelError, ModelError)],
)
def test_failures(raised, seen):
    def fail():
        raise raised("why")

    with pytest.raises(seen, match="why"):
        as_tool(fail).run({})


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abq"), inner),
        max_leaves=5,
    )
)
def test_anything_binds_or_is_a_tool_error(raw):
    for tool in (SQL, scale):
        for form in (raw, repr(raw)):
            try:
                bound = tool.bind(form)
            except ToolError:
                continue
            assert isinstance(tool.run(bound), str)
