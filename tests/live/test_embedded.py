"""The real local-small, which these tests download (726 MB) if it is not on disk."""

import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import httpx2
import pytest

from redraft.core.errors import CancelledError, ModelError
from redraft.core.models import embedded, weights
from redraft.core.models.client import Model
from redraft.core.models.replies import read_json

CAPITAL = [{"role": "user", "content": "What is the capital of France?"}]


@pytest.fixture(scope="module", autouse=True)
def small():
    weights.download("local-small")
    yield
    embedded.stop_all()


@pytest.fixture
def model():
    return Model("local-small")


def running():
    return embedded.running(weights.path_of("local-small"), 1)


def test_it_answers_quietly_and_a_cached_call_starts_nothing(model, capfd, monkeypatch):
    shown = []
    call = model.complete(CAPITAL, temperature=0, max_tokens=12, on_token=shown.append)
    assert "Paris" in call.reply
    assert "".join(shown) == call.reply
    assert call.prompt_tokens > call.reply_tokens > 0
    assert capfd.readouterr() == ("", "")
    monkeypatch.delattr(embedded, "running")
    assert Model("local-small").complete(CAPITAL, temperature=0, max_tokens=12).cached


def test_a_schema_bounds_the_reply(model):
    words = {"type": "array", "maxItems": 2, "items": {"type": "string", "maxLength": 8}}
    schema = {"type": "object", "properties": {"words": words}, "required": ["words"]}
    found = read_json(model.complete(CAPITAL, schema=schema, temperature=0).reply)["words"]
    assert len(found) <= 2
    assert all(len(word) <= 8 for word in found)


def test_images_are_left_out(model):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    message = {"role": "user", "content": [{"type": "text", "text": "Hi"}, image]}
    assert model.complete([message], max_tokens=1).messages[0]["content"] == "Hi"


def test_a_prompt_too_long_fails_only_that_call(model):
    with pytest.raises(ModelError, match="context") as caught:
        model.complete([{"role": "user", "content": "word " * 9000}])
    assert type(caught.value) is ModelError


def test_it_listens_on_loopback_and_wants_its_key():
    url = running().endpoint.base_url
    assert urlsplit(url).hostname == "127.0.0.1"
    reply = httpx2.post(f"{url}/chat/completions", json={"messages": CAPITAL}, trust_env=False)
    assert reply.status_code == 401


def test_it_goes_on_after_a_cancel_and_after_a_crash_in_mid_reply(model):
    def cancel(text):
        raise CancelledError("Stopped.")

    with pytest.raises(CancelledError):
        model.complete(CAPITAL, on_token=cancel)
    first = running().process
    call = model.complete(CAPITAL, temperature=0, max_tokens=12, on_token=lambda _: first.kill())
    assert "Paris" in call.reply
    assert running().process.pid != first.pid


def test_it_ends_when_its_parent_is_killed():
    code = (
        "from redraft.core.models import embedded, weights;"
        "server = embedded.running(weights.path_of('local-small'), 1);"
        "print(server.endpoint.base_url, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-P", "-c", code], **pipes) as parent:
        address = ("127.0.0.1", urlsplit(parent.stdout.readline().strip()).port)
        socket.create_connection(address).close()
        parent.kill()
    with pytest.raises(ConnectionError):
        for _ in range(300):
            socket.create_connection(address).close()
            time.sleep(0.1)
