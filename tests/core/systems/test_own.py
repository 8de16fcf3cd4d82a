"""Every kind of own system, and what it may return."""

import asyncio
import contextvars
import dataclasses
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import openai
import pydantic
import pytest
from weather_agent import cases, results_of, told

from redraft.core import (
    Case,
    Finish,
    Model,
    Pipeline,
    RedraftError,
    Runner,
    System,
    Version,
    evaluate,
    mark,
)

ONE = [Case("a", "hello", "HELLO")]


async def shout(text):
    await asyncio.sleep(0)
    return text.upper()


async def letters(text):
    for letter in text:
        yield letter.upper()


class Shouter:
    async def __call__(self, text):
        return text.upper()


@pytest.mark.parametrize(
    "function",
    [shout, letters, Shouter(), lambda text: shout(text), lambda text: (c.upper() for c in text)],
)
def test_async_functions_and_generators(function):
    assert evaluate(function, ONE, graders=["exact"]).passed == 1


def test_async_functions_share_one_loop_even_when_another_is_running():
    loops = set()

    async def note_loop(text):
        loops.add(asyncio.get_running_loop())
        return text

    async def notebook_cell():
        return evaluate(note_loop, cases(10))

    with ThreadPoolExecutor(1) as kernel:  # a browser test may have left a loop in this thread
        summaries = [kernel.submit(asyncio.run, notebook_cell()).result() for _ in range(2)]
    assert [summary.failed for summary in summaries] == [10, 10]
    assert len(loops) == 1


def test_eight_cases_run_at_once():
    together = threading.Barrier(8, timeout=10)
    assert evaluate(lambda text: together.wait(), cases(16)).errors == 0


def test_one_at_a_time_means_one_thread():
    connections = []

    def query(text):
        connections.append(connections[0] if connections else sqlite3.connect(":memory:"))
        return connections[0].execute("SELECT 1").fetchone()[0]

    assert evaluate(query, cases(3), concurrency=1).errors == 0


@dataclasses.dataclass
class Point:
    x: int


class Place(pydantic.BaseModel):
    name: str


@pytest.mark.parametrize(
    ("value", "output"),
    [
        (3, "3"),
        ({"a": [1]}, '{"a": [1]}'),
        (Point(1), '{"x": 1}'),
        (Place(name="é"), '{"name": "é"}'),
    ],
)
def test_data_becomes_json(value, output):
    assert results_of(evaluate(lambda text: value, ONE))[0].trace.output == output


async def forgets_to_await(text):
    return shout(text)


async def exits(text):
    sys.exit(0)


async def is_cancelled(text):
    raise asyncio.CancelledError


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (str.encode, "returned bytes"),
        (forgets_to_await, "missing await"),
        (lambda text: None, "returned None"),
        (lambda text: object(), "type object, which is no answer"),
        (lambda text: iter([b"a"]), "yielded a value of the type bytes"),
        (lambda text: openai.types.Completion.construct(), "Return its text"),
        (exits, "raised SystemExit"),
        (is_cancelled, "raised CancelledError"),
    ],
)
def test_what_is_no_answer_is_an_error_that_names_the_cause(function, cause):
    [result] = results_of(evaluate(function, ONE))
    assert (result.grade.status, cause in result.grade.reason) == ("error", True)


@pytest.mark.parametrize("kind", ["plain", "async"])
def test_a_slow_case_is_given_up_and_the_others_go_on(kind):
    released = threading.Event()

    def plain(text):
        mark("draft", "so far")
        return released.wait() if text == "Land0" else text

    async def waits(text):
        mark("draft", "so far")
        return await asyncio.sleep(60) if text == "Land0" else text

    summary = evaluate(plain if kind == "plain" else waits, cases(3), timeout=0.5, concurrency=1)
    released.set()
    slow = results_of(summary)[0]
    assert (summary.errors, summary.failed, slow.trace.server_failed) == (1, 2, False)
    assert "time limit of 0.5 seconds" in slow.grade.reason
    assert told(slow.trace)[0] == ("draft", "so far")
    assert slow.trace.seconds >= 0.5


def test_a_context_variable_that_one_case_sets_does_not_reach_the_next():
    seen = contextvars.ContextVar("seen", default="nothing")

    def remembers(text):
        before = seen.get()
        seen.set(text)
        return before

    summary = evaluate(remembers, cases(3), concurrency=1)
    assert [result.trace.output for result in results_of(summary)] == ["nothing"] * 3


def pipeline_for(server):
    model = Model("m", base_url=server.respond(lambda body: "HELLO").url, cache=False)
    client = openai.OpenAI(base_url=server.url, api_key="none")
    messages = [{"role": "user", "content": "Say it."}]

    def think(current):
        current.ask(model, messages)
        current.add("thought", f"{current.fields.get('topic')}, {len(current.trace.memory)} known")

    def answer(current):
        reply = client.chat.completions.create(model="m", messages=messages)
        current.add("answer", reply.choices[0].message.content)

    return Pipeline({"think": think, "answer": answer}, {"think": "answer", "answer": Finish()})


@pytest.mark.parametrize("wrap", [lambda p: p, Runner, lambda p: Runner(p).chat])
def test_a_pipeline_or_a_runner_keeps_its_steps(server, wrap):
    given = [Case(id, "hello", "HELLO", fields={"topic": "greetings"}) for id in "ab"]
    summary = evaluate(wrap(pipeline_for(server)), given, max_calls=4, concurrency=1)
    assert (summary.passed, summary.calls) == (2, 4)
    trace = results_of(summary)[1].trace
    assert told(trace) == [("thought", "greetings, 0 known"), ("answer", "HELLO")]
    assert trace.paths == (("think", "answer"),)


def test_a_returned_trace_keeps_its_steps(server):
    runner = Runner(pipeline_for(server))
    summary = evaluate(lambda text: runner.run(text), ONE)
    assert [step.node for step in results_of(summary)[0].trace.steps] == ["think", "answer"]
    assert (summary.passed, summary.calls) == (1, 2)


def test_a_function_gets_its_own_copy_of_the_fields_and_never_the_reference():
    seen = []

    def chat(*arguments, **fields):
        seen.append((arguments, repr(fields)))
        fields["history"].append("changed")
        return "x"

    evaluate(chat, [Case("a", "q", "secret", fields={"history": []})], repeats=2)
    assert seen == [(("q",), "{'history': []}")] * 2


@pytest.mark.parametrize(
    ("function", "fields", "cause"),
    [
        (lambda text: text, {"context": ""}, "unexpected keyword argument 'context'"),
        (lambda text, context: text, {}, "missing a required argument: 'context'"),
        (lambda text, **more: text, {"reference": "x"}, "only a grader"),
    ],
)
def test_a_signature_that_does_not_fit_is_refused_before_any_case(function, fields, cause):
    with pytest.raises(RedraftError, match=cause):
        evaluate(function, [Case("a", "q", "r", fields=fields)])


def test_a_marked_loop_has_rounds_with_their_calls(server):
    server.script("helo", "A letter is missing.", "hello", "Fine.")
    client = openai.OpenAI(base_url=server.url, api_key="none")

    def ask(text):
        messages = [{"role": "user", "content": text}]
        return (
            client.chat.completions.create(model="m", messages=messages).choices[0].message.content
        )

    def loop(text):
        while True:
            mark("draft", draft := ask(text))
            mark("feedback", f"{len(draft)} letters", problems=len(draft) != 5)
            critique = ask(draft)
            mark("critique", critique, problems=critique != "Fine.")
            if critique == "Fine.":
                return draft

    [result] = results_of(evaluate(loop, ONE))
    assert [(s.kind, bool(s.call), s.problems, s.pass_number) for s in result.trace.steps] == [
        ("draft", True, (), 1),
        ("feedback", False, ("4 letters",), 1),
        ("critique", True, ("A letter is missing.",), 1),
        ("revision", True, (), 2),
        ("feedback", False, (), 2),
        ("critique", True, (), 2),
    ]
    assert [grade.status for grade in result.round_grades] == ["fail", "pass"]
    assert result.trace.stop == "no_problems"


def test_marks_do_nothing_outside_a_case_and_a_critique_must_give_its_verdict():
    assert mark("draft", "x") is None
    with pytest.raises(TypeError, match="found a fault"):
        mark("critique", "Looks good.")


def test_one_input_runs_in_the_callers_thread():
    system = System(Version(task="text"), function=lambda text, n: threading.get_ident() + n)
    assert system.run("x", n=0).output == str(threading.get_ident())


def test_marks_that_come_late_still_get_their_own_calls(server):
    model = Model("m", base_url=server.script("Here: helo", "Too short.").url)

    def loop(text):
        draft, critique = (model.complete([{"role": "user", "content": c}]).reply for c in "ab")
        mark("draft", draft.removeprefix("Here: "))
        mark("critique", critique, True)
        return "helo"

    [result] = results_of(evaluate(loop, ONE))
    assert [(step.kind, step.call.reply) for step in result.trace.steps] == [
        ("draft", "Here: helo"),
        ("critique", "Too short."),
    ]
