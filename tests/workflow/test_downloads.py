"""Pinned downloads, against a server on the loopback interface."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from stopsum.datasets.download import Download
from stopsum.errors import StopsumError
from support import stopsum, write_study

CONTENT = b"id,ms\na,1\na,2\nb,3\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STOPSUM_OFFLINE", "0")
    monkeypatch.setenv("STOPSUM_DATA_MIRROR", "mirror")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body = 0, 200, CONTENT
        server.file = Download(f"http://127.0.0.1:{server.server_port}/my%20events.csv", SHA256)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_file_is_fetched_once(server):
    assert server.file.fetch().read_bytes() == server.file.fetch().read_bytes() == CONTENT
    assert server.requests == 1


def test_the_mirror_comes_first_and_is_verified(server):
    Path("mirror").mkdir()
    copy = Path("mirror", "my events.csv")
    copy.write_bytes(CONTENT)
    assert server.file.fetch() == copy
    copy.write_bytes(b"other")
    with pytest.raises(StopsumError, match="Wrong checksum"):
        server.file.fetch()
    assert (server.requests, copy.read_bytes()) == (0, b"other")


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [(200, CONTENT[:9], "cut short"), (200, CONTENT.upper(), "Wrong checksum"), (404, b"", "404")],
)
def test_a_failed_download_leaves_nothing_and_the_next_recovers(server, status, body, message):
    server.status, server.body = status, body
    with pytest.raises(StopsumError, match=message):
        server.file.fetch()
    assert not [path for path in Path().rglob("*") if path.is_file()]
    server.status, server.body = 200, CONTENT
    assert server.file.fetch().read_bytes() == CONTENT


def test_offline_asks_nobody(server, monkeypatch):
    monkeypatch.setenv("STOPSUM_OFFLINE", "1")
    assert not server.file.is_within_reach()
    with pytest.raises(StopsumError, match=f"as {server.file.destination}"):
        server.file.fetch()
    assert server.requests == 0


def test_a_cut_download_fails_the_run_and_the_next_run_recovers(server, tmp_path):
    source = f"{{url: '{server.file.url}', sha256: {SHA256}}}"
    write_study(tmp_path, f"model: sums\ndata: {{events: {source}, unit: id, magnitude: ms}}")
    command = ("run", "study.yaml", "--cores", 1, "--until", "prepare")
    server.body = CONTENT[:9]
    failed = stopsum(*command, cwd=tmp_path)
    assert failed.returncode and "cut short" in failed.stdout.partition("' failed:")[2]
    server.body = CONTENT
    assert stopsum(*command, cwd=tmp_path).returncode == 0
    assert Path("results/study/counts.csv").read_text() == "id,n,total\na,2,3.0\nb,1,3.0\n"
