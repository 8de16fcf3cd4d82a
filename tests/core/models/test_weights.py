from types import SimpleNamespace

import huggingface_hub
import pytest

from redraft.core.errors import CancelledError, InputError, ModelUnavailableError
from redraft.core.models import embedded, weights
from redraft.core.models.client import Model

NAME = "local:owner/repo/file.gguf"
HI = [{"role": "user", "content": "Say hi"}]


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """A stand-in for the hub client, which serves only owner/repo."""
    hub = SimpleNamespace(asked=[], fault=None)

    def metadata(url, timeout):
        hub.asked.append(url)
        if "owner/repo" not in url:
            raise OSError("refused")
        return SimpleNamespace(size=8)

    def download(repo, file, local_dir, tqdm_class):
        local_dir.mkdir(parents=True, exist_ok=True)
        (local_dir / file).write_bytes(b"GGUF")
        with tqdm_class(total=8, initial=0, desc=file) as bar:
            bar.update(4)
            if hub.fault:
                raise hub.fault
            bar.update(4)
        return str(local_dir / file)

    monkeypatch.setenv("REDRAFT_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", metadata)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return hub


def test_a_download_shows_progress_and_happens_once(hub):
    assert (weights.is_downloaded(NAME), weights.download_size(NAME)) == (False, 8)
    seen = []
    for _ in range(2):
        weights.download(NAME, lambda *step: seen.append(step))
    assert seen == [("Downloading repo", 4, 8), ("Downloading repo", 8, 8)]
    assert weights.is_downloaded(NAME)


@pytest.mark.parametrize(
    ("fault", "error", "words"),
    [
        (OSError("cut short"), ModelUnavailableError, "Could not download"),
        (ConnectionResetError(104, "Reset"), ModelUnavailableError, "Could not download"),
        (OSError(28, "No space left"), ModelUnavailableError, "Free some space"),
        (CancelledError("Stopped"), CancelledError, "Stopped"),
    ],
)
def test_an_interrupted_download_leaves_nothing(hub, fault, error, words):
    hub.fault = fault
    with pytest.raises(error, match=words):
        weights.download(NAME)
    assert not list(weights.folder().rglob("*.gguf"))


def test_the_presets_sizes_need_no_network(hub):
    assert weights.download_size("local") > weights.download_size("local-small") > 0
    assert not hub.asked


def test_local_falls_back_and_says_so(hub):
    small = weights.path_of("local-small")
    small.parent.mkdir(parents=True)
    small.write_bytes(b"GGUF")
    assert not weights.is_downloaded("local")
    for model in (Model(), Model()):
        model.prepare()
        assert (model.name, model.embedded) == ("local-small", True)
        assert "local-small" in model.notice
    assert len(hub.asked) == 1
    assert weights.is_downloaded("local")


def test_no_hub_and_no_file_is_one_message():
    with pytest.raises(ModelUnavailableError, match="Could not download HuggingFaceTB"):
        Model().prepare()


def test_a_missing_file_is_named(tmp_path, hub):
    with pytest.raises(ModelUnavailableError, match="no model file"):
        Model(f"local:{tmp_path}/none.gguf").prepare()
    with pytest.raises(ModelUnavailableError, match="no model file"):
        Model("local:owner/../../none.gguf").prepare()
    with pytest.raises(InputError, match="GGUF"):
        Model("local:owner/repo").prepare()
    assert not hub.asked


def test_the_cache_knows_a_model_by_its_weights(tmp_path, server, monkeypatch):
    running = SimpleNamespace(endpoint=embedded.Endpoint(server.url, "m"))
    monkeypatch.setattr(embedded, "running", lambda path, slots: running)
    server.script("First", "Second")
    replies = []
    for file, content in [("a", b"one"), ("b", b"one"), ("a", b"two")]:
        (tmp_path / f"{file}.gguf").write_bytes(content)
        replies.append(Model(f"local:{tmp_path / file}.gguf").complete(HI).reply)
    assert replies == ["First", "First", "Second"]


def test_a_file_that_will_not_load_is_one_message(tmp_path, capfd):
    (tmp_path / "bad.gguf").write_bytes(b"not a model")
    with pytest.raises(ModelUnavailableError, match="could not load"):
        Model(f"local:{tmp_path}/bad.gguf").complete(HI)
    assert capfd.readouterr() == ("", "")


def test_a_bad_thread_count_is_named(monkeypatch):
    monkeypatch.setenv("REDRAFT_THREADS", "many")
    with pytest.raises(InputError, match="REDRAFT_THREADS"):
        embedded.slots("local")
