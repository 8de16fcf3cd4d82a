import base64
import json
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wikipedia_server import WikipediaServer

from redraft.core import limits
from redraft.core.tools.chart import render_chart
from redraft.core.trace import Rows

TABLE = Rows(
    ("Band", "Sales", "Day"),
    (("Guns N' Roses", 3, "2025-01-01"), ("Queen", 5, "2025-02-01"), ("Abba", 4, "2025-02-09")),
)
X = {"field": "Band", "type": "nominal", "title": "Band"}
Y = {"field": "Sales", "type": "quantitative", "title": "Sales"}


def bar(x=X, y=Y, **more):
    return {"title": "Sales", "mark": "bar", "encoding": {"x": x, "y": y}, **more}


def test_a_good_chart():
    result = render_chart(bar(), TABLE)
    assert result.problems == ()
    assert result.facts == (
        "Mark: bar. x: Band (nominal). y: Sales (quantitative).",
        "3 marks drawn from 3 rows.",
    )
    assert struct.unpack(">II", base64.b64decode(result.picture.png_base64)[16:24]) == (420, 280)


@pytest.mark.parametrize(
    ("spec", "marks"),
    [
        (bar(transform=[{"filter": {"field": "Band", "equal": "Guns N' Roses"}}]), 1),
        (bar({**X, "sort": "-y", "axis": {"labelAngle": -45, "labelColor": "#333"}}), 3),
        (
            bar(
                {**X, "field": "Day", "type": "ordinal", "timeUnit": "month"},
                {**Y, "aggregate": "sum"},
            ),
            2,
        ),
        (bar({**Y, "bin": {"step": 5}}, {"aggregate": "count", "title": "Bands"}), 1),
        (bar(transform=[{"filter": {"field": "Day", "timeUnit": "month", "equal": "feb"}}]), 2),
        (bar(mark={"type": "line", "point": True}), 6),
        (bar(mark="arc", encoding={"theta": Y, "color": X}), 3),
        (bar(encoding={"y": Y, "column": X}), 3),
        (
            {
                "title": "T",
                "encoding": {"x": X, "y": Y},
                "layer": [{"mark": "bar"}, {"mark": "tick"}],
            },
            6,
        ),
        (
            bar(
                transform=[
                    {"window": [{"op": "rank", "as": "r"}], "sort": [{"field": "Sales"}]},
                    {"filter": {"field": "r", "lte": 2}},
                ]
            ),
            2,
        ),
    ],
)
def test_ordinary_vega_lite_is_drawn(spec, marks):
    result = render_chart(spec, TABLE)
    assert result.problems == ()
    assert result.facts[-1].startswith(f"{marks} mark")


@pytest.mark.parametrize(
    ("spec", "problem"),
    [
        ([], "JSON object"),
        ({}, "no mark"),
        (bar(mark="pie"), '"arc"'),
        (bar("Band"), '"x" must be an object'),
        (bar(encoding={}), "empty"),
        (bar(y={**Y, "field": "sales"}), 'no field "sales". Use one of: "Band", "Sales", "Day"'),
        (bar({**X, "type": "quantitative"}), "holds text, not numbers"),
        (bar({**X, "type": "temporal"}), "not dates"),
        (bar({**X, "type": "string"}), "not a type"),
        (bar(y={"field": "Sales"}), "drawn as labels"),
        (bar(y={**Y, "aggregate": "total"}), "not an aggregate"),
        (bar(title=" "), "chart has no title"),
        (bar({"field": "Band"}), "x axis has no title"),
        (bar(transform=[{"filter": {"field": "Sales", "gt": 99}}]), "empty"),
        (bar(encoding={"y": Y, "row": {**X, "spacing": 10**6}}), "too large"),
        (bar(layer=json.loads("[" * 200 + "]" * 200)), "too large"),
    ],
)
def test_problems(spec, problem):
    assert problem in " ".join(render_chart(spec, TABLE).problems)


def test_too_many_labels():
    table = Rows(("Band", "Sales"), tuple((f"b{n}", str(n + 1)) for n in range(50)))
    axis, legend = render_chart(bar(encoding={"x": X, "y": Y, "color": X}), table).problems
    assert "50 labels" in axis and "legend" in legend


def test_odd_column_names():
    names = ('it\'s "a"\\', "SUM(i.Total[0])")
    spec = bar({**X, "field": names[0]}, {**Y, "field": names[1]})
    result = render_chart(spec, Rows(names, (("a", 1), ("b", 2))))
    assert result.problems == () and "2 marks" in result.facts[-1]


@pytest.mark.parametrize(
    "spec",
    [
        bar(transform=[{"calculate": "1 + 1", "as": "two"}]),
        bar(transform=[{"filter": "datum.Sales > 1"}]),
        bar(transform=[{"filter": {"not": {"and": ["true"]}}}]),
        bar(transform=[{"filter": {"field": "Day", "timeUnit": "year", "equal": "abs(1)"}}]),
        bar({"field": "Day", "timeUnit": "year", "axis": {"values": ["abs(1)"]}}),
        {
            "encoding": {"x": {"field": "Day", "sort": ["abs(1)"]}},
            "layer": [{"mark": "bar", "encoding": {"x": {"field": "Day", "timeUnit": "year"}}}],
        },
        bar(params=[{"name": "p", "expr": "1"}]),
        bar(mark={"type": "bar", "color": {"expr": "'red'"}}),
        bar(title={"text": {"signal": "1"}}),
        bar({**X, "axis": {"labelExpr": "1"}}),
        bar({**X, "scale": {"domain": {"expr": "[1]"}}}),
        bar(encoding={"x": X, "color": {"condition": {"test": "true", "value": "red"}}}),
    ],
)
def test_expressions_never_reach_the_renderer(spec, monkeypatch):
    sent = []
    monkeypatch.setattr("redraft.core.tools.chart._draw", lambda s: sent.append(s) or {"error": ""})
    assert "not allowed" in render_chart(spec, TABLE).problems[0]
    assert sent == []


def test_nothing_is_fetched():
    with WikipediaServer() as server:
        url = server.url
        for spec in (
            bar(mark={"type": "image", "url": url}),
            bar(mark={"type": "bar", "href": url}),
            bar(mark={"type": "bar", "fill": f"url({url})"}),
            bar(encoding={"x": X, "url": {"value": url}}),
            bar(transform=[{"lookup": "Band", "from": {"data": {"url": url}, "key": "a"}}]),
        ):
            assert render_chart(spec, TABLE).problems
        for data in ({"url": url}, {"values": [{"Band": "x", "Sales": 1}]}):
            for spec in (bar(data=data), {"title": "T", "layer": [bar(data=data)]}):
                facts = render_chart(spec, TABLE).facts
                assert "own data was ignored" in facts[0] and "3 marks" in facts[-1]
        assert server.requests == []


KEYS = st.sampled_from(
    ["field", "type", "title", "format", "axis", "sort", "value", "aggregate", "as", "expr", "url"]
)
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(["Band", "bar", "sum", 'a"+b', "\\"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(VALUES, st.sampled_from(["mark", "title", "transform", "layer", "encoding", "x", "step"]))
def test_any_json_is_cleaned_or_refused(value, place):
    placed = {"x": bar(value), "step": bar(transform=[{"filter": value}])}
    sent = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("redraft.core.tools.chart._draw", lambda s: sent.append(s) or {"error": ""})
        assert render_chart(placed.get(place, bar(**{place: value})), TABLE).problems
    for text in sent:
        assert not any(part in text for part in ('"expr"', '"url"', '\\"', "\\\\", "NaN"))


def test_a_slow_render_is_stopped_and_not_remembered(monkeypatch):
    table = Rows(("Band", "Sales"), tuple((f"b{n}", n) for n in range(200)))
    with monkeypatch.context() as patch:
        patch.setattr(limits, "CHART_SECONDS", 0.001)
        assert "took more than" in render_chart(bar(), table).problems[0]
    assert render_chart(bar(), table).picture
