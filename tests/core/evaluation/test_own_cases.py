"""A case's result is the same whichever thread reads it, and whenever."""

import threading
import time
from dataclasses import replace

import openai
import pytest
from weather_agent import cases, plain_agent, results_of, weather_model

from redraft.core import Finish, Pipeline, System, Trace, Version, evaluate, mark
from redraft.core.engine.budget import Budget
from redraft.core.evaluation.graders import catalogue
from redraft.core.systems.own import OwnSystem


def untimed_trace(trace):
    steps = [
        replace(step, started=0, seconds=0, call=step.call and replace(step.call, seconds=0))
        for step in trace.steps
    ]
    return replace(trace, steps=tuple(steps))


def untimed(result):
    return replace(result, trace=untimed_trace(result.trace))


def marks(text):
    mark("draft", text)
    mark("critique", "Fine.", problems=False)
    return text


@pytest.mark.parametrize(
    "code",
    [
        str.upper,
        marks,
        lambda text: 1 / 0,
        lambda text: Trace.of_output("another input", text),
        Pipeline({"say": lambda current: current.add("answer", "Hi.")}, {"say": Finish()}),
    ],
)
def test_an_evaluation_keeps_the_trace_that_a_runner_makes(code):
    (result,) = results_of(evaluate(code, cases(1)))
    by_runner = System(Version(task="text"), function=code).run("Land0")
    assert untimed_trace(result.trace) == untimed_trace(by_runner)


def test_results_read_in_batches_equal_those_read_at_once(server):
    agent = plain_agent(openai.OpenAI(base_url=server.respond(weather_model).url, api_key="none"))
    in_batches = evaluate(agent, cases(20), concurrency=10)
    at_once = evaluate(agent, cases(20), concurrency=10, max_calls=1_000)
    assert (in_batches.passed, in_batches.calls) == (20, 60)
    assert [*map(untimed, results_of(in_batches))] == [*map(untimed, results_of(at_once))]


@pytest.mark.parametrize("fails", [False, True])
def test_the_wait_until_a_case_is_read_is_not_in_its_time(fails):
    def slow(text):
        time.sleep(0.02)
        return 1 / 0 if fails else text

    before = time.time()
    attempt = OwnSystem(slow).attempt("hello", {}, Budget())
    attempt.end(attempt.run())
    taken = time.time() - before
    time.sleep(0.05)
    reading = time.time()
    seconds = attempt.trace().seconds
    assert 0.02 <= seconds <= taken + time.time() - reading


def test_a_grader_of_your_own_runs_for_several_cases_at_once():
    together = threading.Barrier(4, timeout=10)

    def meets(output, reference):
        return together.wait() >= 0

    assert evaluate(str.upper, cases(4), graders=["text", meets], concurrency=4).ungraded == 0
    assert not together.broken


def test_graders_that_ask_a_database_or_a_process_are_kept_out_of_the_batches():
    graders = {name: catalogue.code_grader(name, Version()) for name in catalogue.CODE_GRADERS}
    waiting = {name for name, grader in graders.items() if not catalogue.never_waits(grader)}
    assert waiting == {"pattern", "sql", "answer", "chart"}
