"""The calls of unchanged code become steps, under the right case."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import openai
import pytest
from openinference.instrumentation import using_trace_config
from scripted import Failure
from weather_agent import (
    async_agent,
    cases,
    expected_steps,
    plain_agent,
    results_of,
    told,
    weather_model,
)

from redraft.core import Agent, Case, Model, evaluate

KEY = "sk-test-0123456789abcdef"


@pytest.fixture
def client(server):
    server.respond(weather_model)
    return openai.OpenAI(base_url=server.url, api_key=KEY, max_retries=0)


def ask(client, text, **options):
    messages = [{"role": "user", "content": text}]
    return client.chat.completions.create(model="m", messages=messages, **options)


def echo(body):
    return body["messages"][-1]["content"]


@pytest.mark.parametrize("kind", ["plain", "async"])
def test_each_case_gets_its_own_calls_tools_and_tokens(server, client, kind):
    server.delay = 0.01
    shared = openai.AsyncOpenAI(base_url=server.url, api_key=KEY)
    agent = plain_agent(client) if kind == "plain" else async_agent(shared)
    summary = evaluate(agent, cases(12), concurrency=12)
    assert (summary.passed, summary.calls, len(server.requests)) == (12, 36, 36)
    words = (len(str(m.get("content")).split()) for r in server.requests for m in r["messages"])
    assert (summary.prompt_tokens, summary.reply_tokens) == (sum(words), 12 * 4)
    for result in results_of(summary):
        assert told(result.trace) == expected_steps(result.case.input)
        assert all(call.seconds >= 0.01 for call in result.trace.calls)
        assert {"messages": list(result.trace.calls[-1].messages), "model": "m"} in server.requests


def test_what_the_code_hides_from_its_tracing_is_not_stored(server, client):
    server.respond(lambda body: "Noted.")

    def discreet(text):
        with using_trace_config(hide_inputs=True):
            return ask(client, "My card is 4111.").choices[0].message.content

    (result,) = results_of(evaluate(discreet, cases(1)))
    assert (len(result.trace.calls), result.trace.output) == (1, "Noted.")
    assert "4111" not in str(result.trace.calls[0].messages)


def test_a_streamed_call_in_a_generator(server, client):
    server.respond(lambda body: "It is sunny")

    def stream(text):
        for chunk in ask(client, text, stream=True, stream_options={"include_usage": True}):
            yield chunk.choices[0].delta.content if chunk.choices else None

    summary = evaluate(stream, [Case("a", "Weather?", "It is sunny")])
    assert (summary.passed, summary.calls, summary.reply_tokens) == (1, 1, 3)
    assert told(results_of(summary)[0].trace) == [("answer", "It is sunny")]


def test_responses_calls_that_send_only_the_tools_result():
    def reply(request):
        call = {"type": "function_call", "call_id": "1", "name": "capital"}
        text = {"type": "output_text", "text": "Paris", "annotations": []}
        said = {"type": "message", "id": "m", "role": "assistant", "content": [text]}
        is_second = "previous_response_id" in json.loads(request.content)
        output = said if is_second else {**call, "arguments": '{"country": "France"}'}
        usage = {"input_tokens": 5, "output_tokens": 2, "total_tokens": 7}
        body = {"id": "r", "object": "response", "model": "m", "output": [output], "usage": usage}
        return httpx2.Response(200, json=body)

    http = httpx2.Client(transport=httpx2.MockTransport(reply))
    client = openai.OpenAI(base_url="http://127.0.0.1/v1", api_key=KEY, http_client=http)

    def agent(text):
        first = client.responses.create(model="m", input=text)
        result = [{"type": "function_call_output", "call_id": "1", "output": "It is Paris"}]
        return client.responses.create(
            model="m", input=result, previous_response_id=first.id
        ).output_text

    summary = evaluate(agent, [Case("a", "Capital?", "Paris")])
    assert (summary.passed, summary.calls, summary.prompt_tokens) == (1, 2, 10)
    assert told(results_of(summary)[0].trace) == [
        ("action", "capital: France"),
        ("observation", "It is Paris"),
        ("answer", "Paris"),
    ]


def test_calls_from_a_shared_pool_and_from_a_new_thread(server, client):
    server.respond(echo)

    def fan_out(text):
        thread = threading.Thread(target=ask, args=(client, text))
        thread.start()
        list(pool.map(lambda _: ask(client, text), range(2)))
        thread.join()
        return text

    with ThreadPoolExecutor(2) as pool:
        summary = evaluate(fan_out, cases(6))
    for result in results_of(summary):
        assert [call.reply for call in result.trace.calls] == [result.case.input] * 3


def test_calls_that_belong_to_no_case_are_reported(server, client):
    server.respond(echo)
    asked, answered = threading.Event(), threading.Event()
    threading.Thread(target=lambda: (asked.wait(), ask(client, "x"), answered.set())).start()
    with pytest.warns(UserWarning, match="are not counted"):
        evaluate(lambda text: asked.set() or answered.wait(10), cases(1))


def test_redrafts_agent_starts_each_case_afresh_and_repeats_are_new_calls(server):
    def capital(country: str) -> str:
        """The capital of a country."""
        return f"{country} City"

    def weather(city: str) -> str:
        """The weather in a city."""
        return f"Sunny in {city}"

    model = Model("m", base_url=server.respond(weather_model).url)
    agent = Agent("Use the tools.", [capital, weather], model=model)
    summary = evaluate(agent.ask, cases(2), repeats=2)
    assert (summary.passed, summary.calls, len(server.requests)) == (4, 12, 12)
    assert told(results_of(summary)[0].trace) == expected_steps("Land0")


def test_the_cap_on_calls_holds_against_a_retry_loop_and_the_run_resumes(server, client):
    agent = plain_agent(client)

    def stubborn(country):
        while True:
            try:
                return agent(country)
            except Exception:
                continue

    with pytest.warns(UserWarning, match="cap of 7 calls"):
        capped = evaluate(stubborn, cases(4), name="r", max_calls=7, concurrency=1)
    assert (capped.passed, capped.errors, len(server.requests)) == (2, 0, 7)
    assert evaluate(stubborn, cases(4), name="r").passed == 4


def test_a_failed_case_keeps_its_steps_and_no_key(server, client, workspace):
    server.script(weather_model({"messages": [{"role": "user", "content": "Land0"}]}))
    server.respond(lambda body: Failure(401, f"Incorrect API key provided: {KEY}"))
    [result] = results_of(evaluate(plain_agent(client), cases(1)))
    assert told(result.trace)[:2] == expected_steps("Land0")[:2]
    assert "AuthenticationError" in result.grade.reason
    files = [path for path in workspace.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in files)


def test_an_outage_of_the_users_own_server_is_not_the_systems_error(server, client):
    server.respond(lambda body: Failure(503))
    assert results_of(evaluate(plain_agent(client), cases(1)))[0].trace.server_failed


FRAMEWORK = """
import json, sys
import agents, openai
from openinference.instrumentation.openai import OpenAIInstrumentor
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from redraft.core import evaluate
from weather_agent import *

agents.set_trace_processors([])  # it would send its traces to OpenAI
client = openai.AsyncOpenAI(base_url=sys.argv[1], api_key="none")

@agents.function_tool
def capital(country: str) -> str:
    return TOOLS["capital"](country)

@agents.function_tool
def weather(city: str) -> str:
    return TOOLS["weather"](city)

model = agents.OpenAIChatCompletionsModel("m", client)
agent = agents.Agent("weather", tools=[capital, weather], model=model)

async def framework(country):
    return (await agents.Runner.run(agent, country)).final_output

def report(summary):
    return [summary.passed, summary.calls, told(results_of(summary)[-1].trace)]

found = {"framework": report(evaluate(framework, cases(4), max_calls=12))}

@agents.function_tool(name_override="weather")
async def asking_weather(city: str) -> str:
    messages = [{"role": "tool", "content": "Sunny"}] * 2
    reply = await client.chat.completions.create(model="m", messages=messages)
    return reply.choices[0].message.content

async def nesting(country):
    asking = agent.clone(tools=[capital, asking_weather])
    return (await agents.Runner.run(asking, country)).final_output

steps = results_of(evaluate(nesting, cases(1)))[0].trace.steps
found["nested"] = [[step.kind, step.parent] for step in steps if step.call]

exporter, provider = InMemorySpanExporter(), TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(exporter))
trace.set_tracer_provider(provider)
OpenAIInstrumentor().instrument(tracer_provider=provider)
plain = plain_agent(openai.OpenAI(base_url=sys.argv[1], api_key="none"))

def traced(country):
    with trace.get_tracer("mine").start_as_current_span("request"):
        return plain(country)

found["traced"] = report(evaluate(traced, cases(4), max_calls=12))
names = {span.context.span_id: span.name for span in exporter.get_finished_spans()}
found["own"] = sorted(
    f"{span.name} in {names[span.parent.span_id] if span.parent else None}"
    for span in exporter.get_finished_spans()
)
found["both"] = report(evaluate(framework, cases(4), max_calls=12))
OpenAIInstrumentor().uninstrument()
found["after"] = report(evaluate(traced, cases(4)))
print(json.dumps(found))
"""


def test_the_agents_sdk_and_a_users_own_tracing(server, request):
    """In a process of its own, since both change the process for good."""
    server.respond(weather_model)
    command = [sys.executable, "-c", FRAMEWORK, server.url]
    support = request.config.rootpath / "tests" / "support"
    ran = subprocess.run(command, capture_output=True, text=True, cwd=support, timeout=120)
    assert (ran.returncode, ran.stderr) == (0, "")
    found = json.loads(ran.stdout)
    assert found.pop("own") == ["ChatCompletion in request"] * 12 + ["request in None"] * 4
    # Only the framework's own instrumentor can tell that a call was made inside a tool.
    assert found.pop("nested") == [["action", None]] * 2 + [["thought", 2], ["answer", None]]
    expected = [4, 12, [list(step) for step in expected_steps("Land3")]]
    assert found == dict.fromkeys(["framework", "traced", "both", "after"], expected)
    assert len(server.requests) == 52
