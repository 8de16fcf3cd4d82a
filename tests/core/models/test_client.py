import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from scripted import Failure, Reply, ToolCall

from redraft.core.errors import CancelledError, ModelError
from redraft.core.models.client import Model

HI = [{"role": "user", "content": "Say hi"}]
TOOLS = [{"type": "function", "function": {"name": "sql", "parameters": {"type": "object"}}}]


@pytest.fixture
def model(server):
    return Model("m", base_url=server.url)


@pytest.fixture(params=["whole", "streamed"])
def on_token(request):
    return (lambda text: None) if request.param == "streamed" else None


def test_a_call_records_what_was_sent_and_answered(server, model, on_token):
    server.script("Hi to you")
    call = model.complete(HI, temperature=0, max_tokens=9, stop=["END"], on_token=on_token)
    assert (call.model, call.messages, call.reply) == ("m", tuple(HI), "Hi to you")
    assert call.settings == {"temperature": 0, "max_tokens": 9, "stop": ["END"], "seed": 1}
    assert call.settings.items() <= server.requests[0].items()
    assert (call.prompt_tokens, call.reply_tokens, call.cut, call.cached) == (2, 3, False, False)
    assert ("stream" in server.requests[0]) == bool(on_token)


def test_the_cache_outlives_the_model_and_marks_its_calls(server, model):
    server.script(Reply("Hi", message={"reasoning_content": "Easy."}))
    first, shown = model.complete(HI, stop=["END"]), []
    again = Model("m", base_url=server.url).complete(HI, stop=["END"], on_token=shown.append)
    assert again == replace(first, cached=True)
    assert shown == ["Hi"]


def test_repeats_and_samples_have_their_own_seed_and_cache_entry(server, model):
    server.respond(lambda body: str(body["seed"]))
    pairs = [(repeat, sample) for repeat in range(3) for sample in range(3)]
    assert len({model.complete(HI, repeat=r, sample=s).reply for r, s in pairs}) == 9


def test_another_model_or_setting_or_no_cache_asks_again(server, model):
    server.respond(lambda body: "Hi")
    model.complete(HI)
    model.complete(HI, temperature=0.5)
    Model("other", base_url=server.url).complete(HI)
    Model("m", base_url=server.url, cache=False).complete(HI)
    assert len(server.requests) == 4


def test_failures_and_empty_replies_are_not_cached(server, model):
    server.script(Failure(400, "No."), Reply(None, finish="length"), "Hi")
    with pytest.raises(ModelError):
        model.complete(HI)
    empty = model.complete(HI)
    assert (empty.reply, empty.cut) == ("", True)
    assert model.complete(HI).reply == "Hi"


def test_a_cached_call_does_not_import_openai(server, model):
    server.script("Hi")
    model.complete(HI)
    code = (
        "import sys; from redraft.core.models.client import Model;"
        f"assert Model('m', base_url={server.url!r}).complete({HI!r}).cached;"
        "assert not {'openai', 'httpx2', 'huggingface_hub', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-P", "-c", code], check=True)


def test_a_corrupt_cache_is_set_aside(server, model, workspace):
    workspace.mkdir()
    (workspace / "replies.sqlite").write_bytes(b"rubbish" * 1000)
    server.script("Hi")
    assert model.complete(HI).reply == "Hi"
    assert model.complete(HI).cached
    assert (workspace / "replies.sqlite.damaged").read_bytes() == b"rubbish" * 1000


@pytest.mark.parametrize("entry", ["{", "[]", '{"blind": false, "call": {"tool_calls": []}}'])
def test_a_damaged_entry_is_a_miss(server, model, workspace, entry):
    server.script("One", "Two")
    model.complete(HI)
    connection = sqlite3.connect(workspace / "replies.sqlite", isolation_level=None)
    connection.execute("UPDATE replies SET reply = ?", [entry])
    connection.close()
    assert model.complete(HI).reply == "Two"


def test_a_cache_that_cannot_be_opened_fails_no_call(server, model, workspace):
    (workspace / "replies.sqlite").mkdir(parents=True)
    server.script("One", "Two")
    assert [model.complete(HI).reply for _ in range(2)] == ["One", "Two"]


def test_threads_share_models_and_one_cache_file(server):
    server.respond(lambda body: body["messages"][0]["content"])
    models = [Model("m", base_url=server.url) for _ in range(2)]

    def ask(number):
        return models[number % 2].complete([{"role": "user", "content": str(number)}])

    with ThreadPoolExecutor(32) as pool:
        assert [call.reply for call in pool.map(ask, range(100))] == list(map(str, range(100)))
        assert all(call.cached for call in pool.map(ask, range(100)))


def test_tokens_arrive_one_by_one_without_reasoning_or_stop(server, model):
    server.script("<think>Not The End yet</think> One two The End three")
    shown = []
    call = model.complete(HI, stop=["The End"], on_token=shown.append)
    assert [text for text in shown if text] == ["One", " two"]
    assert (call.reply, call.reasoning) == ("One two", "Not The End yet")


def test_cancelling_closes_the_stream_and_caches_nothing(server, model):
    def cancel(text):
        raise CancelledError("Stopped.")

    server.token_delay = 0.01
    server.script("word " * 1000, "Hi")
    with pytest.raises(CancelledError):
        model.complete(HI, on_token=cancel)
    assert server.abandoned.wait(10)
    assert model.complete(HI).reply == "Hi"


def test_an_ignored_stop_is_applied_here(server, model, on_token):
    server.script(Reply("Action: sql\nObservation: made up", finish="length"))
    call = model.complete(HI, stop=["Observation:"], on_token=on_token)
    assert (call.reply, call.cut) == ("Action: sql", False)


@pytest.mark.parametrize(
    "reply",
    [
        "<think>{Hmm}</think>Hi",
        "{Hmm}\n</think>\n\nHi",
        Reply("Hi", message={"reasoning_content": "{Hmm}"}),
        Reply("Hi", message={"reasoning": "{Hmm}"}),
    ],
)
def test_reasoning_is_kept_apart(server, model, on_token, reply):
    server.script(reply)
    call = model.complete(HI, on_token=on_token)
    assert (call.reply, call.reasoning) == ("Hi", "{Hmm}")


@pytest.mark.parametrize(
    "starved",
    [
        Reply("<think>Let me", finish="length"),
        Reply("", finish="length", usage={"completion_tokens_details": {"reasoning_tokens": 20}}),
        Reply("", message={"reasoning_content": "I will write"}),
    ],
)
def test_a_model_that_thinks_gets_room_to(server, model, starved):
    server.respond(lambda body: starved if body["max_tokens"] == 20 else "Hi END")
    call = model.complete(HI, max_tokens=20, stop=["END"])
    assert (call.reply, call.settings) == ("Hi", {"max_tokens": 8212, "seed": 1})
    model.complete(HI, max_tokens=20, sample=1)
    assert len(server.requests) == 3


def test_endless_thinking_is_an_empty_cut_reply(server, model):
    server.respond(lambda body: Reply("<think>Let me", finish="length"))
    call = model.complete(HI, max_tokens=20)
    assert (call.reply, call.cut, len(server.requests)) == ("", True, 2)


def test_room_to_think_is_given_up_if_the_server_has_none(server, model):
    starved = Reply("<think>Let me", finish="length")
    server.script(starved, Failure(400, "max_tokens is too large: 8212"), starved)
    assert model.complete(HI, max_tokens=20).cut
    assert server.requests[-1]["max_tokens"] == 20


def test_missing_usage_is_unknown(server, model, on_token):
    server.script(Reply("Hi", usage=False))
    call = model.complete(HI, on_token=on_token)
    assert (call.prompt_tokens, call.reply_tokens) == (None, None)


def test_tool_calls_keep_their_extra_fields(server, model, on_token):
    extra = {"extra_content": {"google": {"thought_signature": "abc"}}}
    server.script([ToolCall("sql", {"query": "SELECT 1"}, extra), ToolCall("sql", {})], "Done")
    call = model.complete(HI, tools=TOOLS, on_token=on_token)
    function = {"name": "sql", "arguments": json.dumps({"query": "SELECT 1"})}
    assert call.tool_calls[0] == {"id": "call_1", "type": "function", "function": function, **extra}
    assert model.complete(HI, tools=TOOLS).tool_calls == call.tool_calls
    model.complete([*HI, {"role": "assistant", "tool_calls": call.tool_calls}])
    assert server.requests[1]["messages"][1]["tool_calls"] == list(call.tool_calls)


def test_half_a_surrogate_pair_can_be_saved(server, model, on_token):
    server.script("a \ud83d b")
    shown = []
    assert model.complete(HI, on_token=on_token and shown.append).reply == "a \ufffd b"
    assert "".join(shown) in ("", "a \ufffd b")
