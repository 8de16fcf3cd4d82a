"""Whatever a parser is given, it returns something usable or refuses in words."""

import json
import math
from contextlib import suppress

import pytest
import tomli_w
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from paired_runs import add_run

from redraft.core.agents.critique import read_problems
from redraft.core.agents.plan_graph import filled, order, read_plan
from redraft.core.agents.system import System
from redraft.core.classroom import pins
from redraft.core.errors import InputError, ToolError
from redraft.core.evaluation.judge import read_grade
from redraft.core.exchange.exports import run_csv, run_jsonl
from redraft.core.exchange.imports import import_run
from redraft.core.files.source import Upload
from redraft.core.judging.editing import read_rules, write_rules
from redraft.core.prompts import Prompts
from redraft.core.records import Label
from redraft.core.rubric import Criterion, Rubric
from redraft.core.tasks.essay import check_citations, invented_spans
from redraft.core.trace import Call, Source, Step
from redraft.core.version import Version

fuzz = settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
ODD = [True, -1, 0, 1, 2.5, 2**70, 10**400, math.nan, math.inf, "", "\0", "~nobody-", [], [[]], {}]
VALUES = st.sampled_from([*ODD, {"1": "a", "x": 2}, "1", "$1", "sql"])
SCALE = Criterion("clear", "Clear?", {1: "No.", 2: "Partly.", 3: "Yes."}, 2)


def texts(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=12).map("".join)


def damaged(value, odd):
    """Every copy of a JSON value with one part replaced by `odd`."""
    yield odd
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for part in damaged(value[key], odd):
                copy = value.copy()
                copy[key] = part
                yield copy


def test_an_export_with_any_part_replaced_is_usable_or_refused(store):
    add_run(store, "a", "1")
    store.labels.add("a", [Label("c0", "correct", "a model", 1, "model")])
    lines = [json.loads(line) for line in run_jsonl(store, "a").splitlines()]
    for odd in (None, -1, 2**70, math.nan, math.inf, "", {}):
        for entries in list(damaged(lines, odd))[1:]:
            text = "\n".join(map(json.dumps, entries))
            try:
                summary = import_run(store, Upload("a.jsonl", text.encode()), "b")
            except InputError:
                assert not store.runs.find("b")
                continue
            json.dumps(vars(summary), allow_nan=False)
            assert run_csv(store, "b") and run_jsonl(store, "b")
            store.runs.delete("b")


def test_a_pins_file_with_any_part_replaced_is_usable_or_refused(store):
    add_run(store, "a", "1")
    pins.add_pin(store, pins.Pin("rounds", {"run": "a"}, "Look."))
    whole = json.loads(pins.export_pins(store))
    for data in (data for odd in [None, *ODD] for data in damaged(whole, odd)):
        before = pins.read_pins(store)
        try:
            pins.import_pins(store, Upload("pins.json", json.dumps(data).encode()))
        except InputError:
            assert pins.read_pins(store) == before
    assert all(pin.page in pins.PAGES for pin in pins.read_pins(store))


@pytest.mark.parametrize("setting", vars(Version()))
def test_a_version_file_with_any_value_survives_or_is_refused(tmp_path, setting):
    path = tmp_path / "v.toml"
    for odd in ODD:
        path.write_text(tomli_w.dumps({setting: odd}))
        with suppress(InputError):
            version = Version.load(path)
            path.write_text(version.to_toml())
            assert not Version.load(path).changed(version)


def test_a_rubric_with_any_part_replaced_survives_or_is_refused():
    entry = {"name": "c", "question": "Q?", "scale": {"1": "a", "2": "b"}, "pass_from": 2}
    for odd in ODD:
        for data in list(damaged({"name": "r", "criteria": [entry]}, odd))[1:]:
            with suppress(InputError):
                rubric = Rubric.from_toml(tomli_w.dumps(data))
                assert Rubric.from_toml(rubric.to_toml()) == rubric


@given(texts("[[criteria]]\n", "name=", "question=", "scale.", '"a"', "1", "=", "\n", "{", "["))
def test_any_text_is_a_rubric_or_refused(text):
    with suppress(InputError):
        assert Rubric.from_toml(text).criteria


@given(texts("1", "-2", ": ", "=", "\n", "rule", " ", "\u2028"))
def test_rules_read_back_or_are_refused(text):
    with suppress(InputError):
        scale = read_rules(text)
        assert list(read_rules(write_rules(scale))) == list(scale)


PROMPT = texts("{input}", "{other}", "{", "}", "\n[system]\n", "\n[user]\n", "{0}", "%s")


@fuzz
@given(PROMPT, PROMPT)
def test_a_value_in_any_prompt_stays_one_text(tmp_path, prompt, value):
    (tmp_path / "draft.txt").write_text("{input}")
    with suppress(InputError):
        prompts = Prompts([tmp_path], {"draft": prompt + "{input}"})
        messages = prompts.messages("draft", input=f"<{value}>")
        assert messages[-1]["content"].endswith(f"<{value}>")
        assert len(messages) == len(prompts.messages("draft", input="x"))


@pytest.fixture
def toolbox(server):
    version = Version(strategy="plan", tools=("calculator",), model="m", base_url=server.url)
    return System(version).toolbox


STEP = st.fixed_dictionaries(
    {"tool": st.just("calculator") | VALUES, "input": texts("$1", "${2}", "$3", "+1") | VALUES},
    optional={"id": st.integers(1, 3) | VALUES},
)


@fuzz
@given(st.lists(STEP, max_size=3))
def test_a_plan_can_run_to_its_end_or_is_refused(toolbox, steps):
    try:
        plan = read_plan(json.dumps({"steps": steps}), toolbox)
    except ToolError:
        return
    uses, sorter, results = {use.number: use for use in plan.uses}, order(plan), {}
    while sorter.is_active():
        for number in sorter.get_ready():
            filled(uses[number], results)
            results[number] = Step(0, "observation", "7")
            sorter.done(number)
    assert len(results) == len(steps)


REPLIES = texts("{", "}", "[", "]", '"problems":', '"grade":', '"a"', "2", "null", ",", "```")
REPLIES |= st.dictionaries(st.sampled_from(["problems", "grade", "reason"]), VALUES).map(json.dumps)


@given(REPLIES)
def test_only_a_list_clears_a_draft(reply):
    problems = read_problems(Call("m", (), reply))
    assert all(isinstance(problem, str) and problem for problem in problems)
    assert problems or '"problems"' in reply


@given(REPLIES)
def test_a_judges_reply_is_on_the_scale_or_ungraded(reply):
    grade = read_grade(Call("m", (), reply), SCALE)
    assert (grade.status, grade.score) in {
        ("ungraded", None),
        ("fail", 1),
        ("pass", 2),
        ("pass", 3),
    }


@given(texts("[", "]", ";", "Mars", "Venus", " ", "\n"))
def test_a_citation_is_marked_exactly_when_one_is_invented(essay):
    sources = [Source("Mars", "Red.")]
    real, invented = check_citations(essay, sources)
    spans = invented_spans(essay, sources)
    assert all("mars" in title.lower() for title in real) and bool(spans) == bool(invented)
    assert all(essay[start] + essay[end - 1] == "[]" for start, end in spans)
