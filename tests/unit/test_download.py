"""The downloader, against a server on the loopback address that misbehaves as real ones do."""

import email.utils
import hashlib
import http.server
import re
import threading
import time
from types import SimpleNamespace

import pytest

from plugins.module_utils.build import download, fetch, source
from plugins.module_utils.errors import Refusal
from plugins.module_utils.system import proxy

DATA = bytes(range(256)) * 40


def whole(request):
    return 200, {}, DATA, len(DATA)


def status(code, **headers):
    return lambda request: (code, {name.replace("_", "-"): value for name, value in headers.items()}, b"", 0)


def at_most(count):
    """It honours Range, and breaks off after so many bytes."""

    def answer(request):
        start = int(re.sub(r"\D", "", request.headers.get("Range", "0")))
        return 206 if start else 200, {}, DATA[start:][:count], len(DATA) - start

    return answer


def sending(content):
    return lambda request: (200, {}, content, len(content))


@pytest.fixture
def server(monkeypatch, tmp_path):
    """`answers` has those for each path in turn; the last is repeated."""
    state = SimpleNamespace(answers={}, requests=[], pauses=[], target=tmp_path / "cache/a.tar")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self)
            waiting = state.answers.get(self.path, [status(404)])
            code, headers, body, length = (waiting.pop(0) if waiting[1:] else waiting[0])(self)
            self.send_response(code)
            for name, value in {**headers, "Content-Length": length}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{listening.server_port}"

        def obtain(mirror=None, url=f"{state.url}/a.tar"):
            entry = source.normalise("a", {"url": url, "sha256": hashlib.sha256(DATA).hexdigest()})
            fetch.obtain(entry, str(state.target), mirror and f"{state.url}/{mirror}")
            assert state.target.read_bytes() == DATA
            assert list(state.target.parent.iterdir()) == [state.target]

        state.obtain = obtain
        monkeypatch.setattr(download, "time", SimpleNamespace(time=time.time, sleep=state.pauses.append))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield state
        listening.shutdown()


def test_a_download_backs_off_from_a_busy_server_and_gives_up_in_the_end(server):
    server.answers["/a.tar"] = [status(503)]
    with pytest.raises(Refusal, match="HTTP Error 503"):
        server.obtain()
    assert server.pauses == [1, 2, 4, 8, 16, 32]


def test_a_download_waits_as_long_as_the_server_asks(server):
    later = email.utils.formatdate(time.time() + 100, usegmt=True)
    server.answers["/a.tar"] = [status(429, Retry_After=20), status(503, Retry_After=later), whole]
    server.obtain()
    assert server.pauses == [20, pytest.approx(90, abs=11)]


def test_a_download_that_keeps_breaking_off_is_resumed(server):
    server.answers["/a.tar"] = [at_most(1024)]
    server.obtain()
    assert [each.headers["Range"] for each in server.requests[1:]] == [f"bytes={n * 1024}-" for n in range(1, 10)]


def test_the_next_run_resumes_too(server):
    server.answers["/a.tar"] = [at_most(5000), status(404)]
    with pytest.raises(Refusal, match="could not be fetched"):
        server.obtain()
    server.answers["/a.tar"] = [at_most(len(DATA))]
    server.obtain()
    assert server.requests[-1].headers["Range"] == "bytes=5000-"


def test_a_server_that_cannot_resume_starts_again(server):
    server.answers["/a.tar"] = [at_most(5000), whole]
    server.obtain()


@pytest.mark.parametrize(
    "answers",
    [
        [status(404)],
        [status(429, Retry_After=86400)],
        [sending(b"<!DOCTYPE html><title>Checking your browser")],
        [sending(b"another file")],
        [lambda request: (200, {}, b"the start of another file", 99), status(404)],
    ],
)
def test_after_a_bad_mirror_the_next_source_is_tried(server, answers):
    server.answers |= {"/mirror/a.tar": answers, "/a.tar": [at_most(len(DATA))]}
    server.obtain("mirror")
    assert sum(server.pauses) <= 1


def test_the_error_names_each_source_and_no_password(server):
    server.answers |= {"/mirror/a.tar": [sending(b"<html>")], "/a.tar": [sending(b"another file")]}
    with pytest.raises(Refusal, match=r"sent a web page instead of the file\na\.sha256 is") as caught:
        server.obtain("mirror", server.url.replace("//", "//me:secret@") + "/a.tar")
    assert "secret" not in str(caught.value)
    assert list(server.target.parent.iterdir()) == []


def test_a_password_in_the_address_is_sent_when_asked_for(server):
    server.answers["/a.tar"] = [status(401, WWW_Authenticate='Basic realm="a"'), whole]
    server.obtain(url=server.url.replace("//", "//me:a%40b@") + "/a.tar")
    assert server.requests[-1].headers["Authorization"] == "Basic bWU6YUBi"


def test_zlib_has_a_second_source():
    entry = source.normalise("zlib", {"url": "https://zlib.net/fossils/zlib-1.3.1.tar.gz", "sha256": "0" * 64})
    assert source.origins(entry, None)[1].endswith("/madler/zlib/releases/download/v1.3.1/zlib-1.3.1.tar.gz")


@pytest.mark.parametrize("given", ["proxy:3128", "http://me:secret@proxy; reboot", "me:secret@proxy", "socks5://proxy"])
def test_a_proxy_that_is_no_url_is_refused_without_its_password(given):
    with pytest.raises(Refusal, match="gpunode_proxy is") as caught:
        proxy.environment(given, None)
    assert "secret" not in str(caught.value)
