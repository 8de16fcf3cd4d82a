import hashlib
import json
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from redraft.core.errors import InputError
from redraft.core.files import download
from redraft.core.files.download import PublicFile, chinook, fetch, is_fetched, public_file

DATA = b"x" * 100_000
FILE = PublicFile("owner/repo", "abc", "data/a b.csv", hashlib.sha256(DATA).hexdigest(), len(DATA))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.send_response(self.server.status)
        self.send_header("Content-Length", max(len(DATA), len(self.server.body)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def host(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.status, server.body = [], 200, DATA
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(download, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("REDRAFT_MIRROR", raising=False)
        yield server
        server.shutdown()


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_downloads_once_by_commit(host):
    seen = []
    assert not is_fetched(FILE)
    assert fetch(FILE, lambda *progress: seen.append(progress)).read_bytes() == DATA
    assert is_fetched(FILE) and fetch(FILE).exists()
    assert host.paths == ["/owner/repo/abc/data/a%20b.csv"]
    assert seen[-1] == ("a b.csv", len(DATA), len(DATA))


def test_a_damaged_copy_is_replaced():
    fetch(FILE).write_bytes(DATA.upper())
    assert fetch(FILE).read_bytes() == DATA


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (404, b"", "404"),
        (200, DATA[:9], "ended"),
        (200, DATA + b"x", "larger"),
        (200, DATA.upper(), "checksum"),
    ],
    ids=["missing", "cut", "oversized", "corrupt"],
)
def test_a_bad_download_leaves_nothing(host, workspace, status, body, cause):
    host.status, host.body = status, body
    with pytest.raises(InputError, match=f"{cause}.*REDRAFT_MIRROR"):
        fetch(FILE)
    assert files(workspace) == []


def test_an_interrupted_download_leaves_nothing(workspace):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fetch(FILE, interrupt)
    assert files(workspace) == []


def test_the_mirror_stands_in_and_is_checked(host, tmp_path, workspace, monkeypatch):
    monkeypatch.setenv("REDRAFT_MIRROR", str(tmp_path / "mirror"))
    with pytest.raises(InputError, match="REDRAFT_MIRROR"):
        fetch(FILE)
    path = tmp_path / "mirror" / FILE.repo / FILE.path
    path.parent.mkdir(parents=True)
    path.write_bytes(DATA.upper())
    with pytest.raises(InputError, match="checksum"):
        fetch(FILE)
    path.write_bytes(DATA)
    assert [fetch(FILE)] == files(workspace)
    assert host.paths == []


def test_pins_match_the_public_data(mirror, monkeypatch):
    monkeypatch.setenv("REDRAFT_MIRROR", str(mirror))
    for entry in json.loads((mirror / "manifest.json").read_text()):
        if not entry["path"].startswith(("LICENSE", "README", "docs/")):
            file = public_file(entry["repo"], entry["path"])
            assert (file.commit, fetch(file).stat().st_size) == (entry["commit"], entry["bytes"])
            assert download.licence(file.repo).startswith(entry["licence"][:3])
    with closing(sqlite3.connect(chinook())) as database:
        assert database.execute("select count(*) from Track").fetchone() == (3503,)
