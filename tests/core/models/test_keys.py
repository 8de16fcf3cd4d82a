import logging
import traceback

import pytest
from scripted import Failure, Reply, ScriptedServer, ToolCall

from redraft.core.errors import InputError, ModelUnavailableError
from redraft.core.models.client import Model
from redraft.core.models.providers import PROVIDERS, find_endpoint

HI = [{"role": "user", "content": "Say hi"}]
KEY = "sk-test-0123456789"
OPENAI, OLLAMA, GROQ = (PROVIDERS[name].base_url for name in ("openai", "ollama", "groq"))
MINE, OTHER = "https://mine.invalid/v1", "https://other.invalid/v1"


@pytest.mark.parametrize(
    ("variable", "name", "base_url", "expected"),
    [
        ("", "m", None, (OPENAI, "m", KEY)),
        ("", "openai:ft:m", None, (OPENAI, "ft:m", KEY)),
        ("", "m", f"{OPENAI}/", (OPENAI, "m", KEY)),
        ("", "m", OTHER, (OTHER, "m", "")),
        ("", "openai:m", OTHER, (OTHER, "m", "")),
        ("", "ollama:qwen3:4b", None, (OLLAMA, "qwen3:4b", "")),
        ("", "groq:m", None, (GROQ, "m", "groq-key")),
        ("", "groq:m", OTHER, (OTHER, "m", "")),
        (MINE, "qwen3:4b", None, (MINE, "qwen3:4b", KEY)),
        (MINE, "openai:m", None, (MINE, "m", KEY)),
        (MINE, "m", MINE, (MINE, "m", KEY)),
        (MINE, "m", OTHER, (OTHER, "m", "")),
        (MINE, "m", OPENAI, (OPENAI, "m", "")),
    ],
)
def test_a_key_stays_with_its_address(monkeypatch, variable, name, base_url, expected):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("GROQ_API_KEY", "groq-key")
    monkeypatch.setenv("OPENAI_BASE_URL", variable)
    endpoint = find_endpoint(name, base_url)
    assert (endpoint.base_url, endpoint.model, endpoint.key) == expected


def test_openai_variables_reach_only_their_own_server(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gate: {KEY}")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.script("Hi")
    Model("m").complete(HI)
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"
    assert server.headers[0]["x-gate"] == KEY
    with ScriptedServer().script("Hi") as other:
        Model("m", base_url=other.url).complete(HI)
    assert KEY not in str(other.headers)


def test_a_redirect_is_not_followed(server):
    with ScriptedServer() as other:
        server.script(Failure(307, headers={"Location": f"{other.url}/chat/completions"}))
        with pytest.raises(ModelUnavailableError, match="Redirects"):
            Model("m", base_url=server.url, api_key=KEY).complete(HI)
    assert not other.requests


def test_an_echoed_key_is_kept_nowhere(server, workspace, caplog):
    caplog.set_level(logging.DEBUG)
    echo = Reply(f"It is {KEY}", message={"reasoning_content": KEY})
    server.script(echo, ToolCall("sql", {"query": KEY}), Failure(401, f"Wrong key {KEY}"))
    model, shown = Model("m", base_url=server.url, api_key=KEY), []
    calls = [model.complete(HI, sample=n, on_token=shown.append) for n in (0, 1)]
    with pytest.raises(ModelUnavailableError, match="refused the key") as caught:
        model.complete(HI, sample=2)
    files = [path.read_bytes() for path in workspace.iterdir()]
    trace = traceback.format_exception(caught.value)
    assert KEY not in repr([model, calls, "".join(shown), trace, files, caplog.text])
    assert calls[0].reply == "It is [key]"


def test_a_placeholder_key_does_not_garble_replies(server):
    server.script("ollama runs models")
    model = Model("m", base_url=server.url, api_key="ollama")
    assert model.complete(HI).reply == "ollama runs models"


def test_a_missing_key_is_named_before_any_request():
    with pytest.raises(ModelUnavailableError, match="OPENAI_API_KEY"):
        Model("openai:m").prepare()


@pytest.mark.parametrize(
    "url",
    [
        f"https://me:{KEY}@mine.invalid/v1",
        f"{MINE}?key={KEY}",
        KEY,
        "ftp://mine.invalid",
        "http://[",
        "http://mine.invalid:port",
        "http://mine..invalid",
    ],
)
def test_a_bad_base_url_is_refused_without_being_quoted(url):
    with pytest.raises(InputError, match="base URL") as caught:
        Model("m", base_url=url)
    assert KEY not in str(caught.value)


def test_a_key_with_a_line_break_is_refused():
    with pytest.raises(InputError, match="line break"):
        Model("m", base_url=MINE, api_key="one\ntwo")
