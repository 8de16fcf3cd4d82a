"""Each level of agent on the real local-small. Right answers are not required."""

import json

import pytest
from released_samples import FILES

from redraft.core.models import embedded, weights
from redraft.core.store.samples import read_sample
from redraft.core.systems.agent import Agent
from redraft.core.systems.system import System
from redraft.core.trace import Plan
from redraft.core.version import Version

QUESTION = "How many playlists are there?"


@pytest.fixture(scope="module", autouse=True)
def small():
    weights.download("local-small")
    yield
    embedded.stop_all()


def system(strategy, *tools, **settings):
    settings |= {"tools": tools, "max_steps": 3, "max_tokens": 120}
    return System(Version(strategy=strategy, model="local-small", **settings))


def kinds(trace):
    return [step.kind for step in trace.steps if step.parent is None]


def test_a_router_uses_one_tool_and_its_inner_steps_are_nested():
    trace = system("route", "ask_database").run(QUESTION)
    assert kinds(trace)[:2] == ["action", "observation"]
    assert [step.kind for step in trace.steps if step.parent == 0] == ["draft"]
    assert trace.finished


def test_a_chat_agent_is_reminded_of_the_last_answer():
    runner = system("chat", "calculator").runner()
    answer = runner.chat("What is 6 times 9?")
    trace = runner.run("And 6 times 8?")
    assert kinds(trace) == ["action", "observation", "answer"]
    assert {"role": "assistant", "content": answer} in trace.calls[0].messages


def test_react_acts_and_reads_what_the_tool_returned():
    """This model keeps to ReAct's form only with worked examples, which its recording has."""
    recorded = read_sample(FILES["sample-agent-react"])[0].version
    trace = system("react", "sql", prompts={"react": recorded.prompts["react"]}).run(QUESTION)
    assert kinds(trace)[:2] == ["thought", "action"]
    assert trace.of("observation")[0].text in trace.calls[1].messages[-1]["content"]
    assert trace.stop in ("answered", "step_limit")


def test_a_planner_runs_every_call_of_its_plan():
    trace = system("plan", "ask_database", "calculator").run(QUESTION)
    plan = trace.of("plan")[0]
    assert isinstance(plan.detail, Plan)
    actions = [step for step in trace.steps if step.parent == plan.id]
    assert len(actions) == len(plan.detail.uses) > 0
    assert trace.stop in ("answered", "step_limit")


def test_the_chat_agent_keeps_its_conversation():
    agent = Agent("Answer in one short sentence.", model="local-small")
    first = agent.ask("What is the capital of France?")
    assert agent.ask("And of Italy?")
    assert agent.calls[1].messages[2] == {"role": "assistant", "content": first}


def test_json_mode_gives_an_object():
    agent = Agent('Reply with JSON: {"city": "..."}.', json_mode=True, model="local-small")
    assert isinstance(json.loads(agent.ask("What is the capital of France?")), dict)


def test_a_tool_is_offered_and_runs_exactly_when_the_model_calls_it():
    """The small model was not trained to call tools, so it may well answer without."""
    asked = []

    def temperature(city: str) -> int:
        """The temperature in a city, in degrees Celsius."""
        asked.append(city)
        return 17

    agent = Agent("Answer in one short sentence.", [temperature], model="local-small")
    assert agent.ask("What is the temperature in Paris?")
    assert len(asked) == sum(len(call.tool_calls) for call in agent.calls)
