"""Through a relay on loopback, which fails as a network or a proxy would."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx
import pytest

import memoryhub_client as client
from memoryhub_client import _transport

LOSE_THE_ANSWER = "lose the answer"


class Relay(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.keys.append(self.headers["Idempotency-Key"])
        step = self.server.script.pop(0) if self.server.script else None
        if step in (None, LOSE_THE_ANSWER):
            real = self.server.upstream.request(
                self.command, self.path, content=body, headers=dict(self.headers)
            )
            if step:
                return
            step = real.status_code, {}, real.text
        status, headers, text = step
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


@pytest.fixture
def relay(server):
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay,
        httpx.Client(base_url=server.url, timeout=60) as relay.upstream,
    ):
        relay.script, relay.keys = [], []
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        yield relay
        relay.shutdown()


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []

    async def sleep(seconds):
        taken.append(seconds)

    monkeypatch.setattr(_transport, "time", SimpleNamespace(sleep=taken.append))
    monkeypatch.setattr(_transport, "asyncio", SimpleNamespace(sleep=sleep))
    return taken


@pytest.fixture
def ada(connect, relay, agent_key, slug):
    return connect(f"http://127.0.0.1:{relay.server_port}", agent_key).agent(slug).user("ada")


def test_a_write_whose_answer_is_lost_happens_once(ada, relay, pauses):
    relay.script = [LOSE_THE_ANSWER, (429, {"Retry-After": "7"}, "{}"), (503, {}, "<html>")]

    ada.add_messages([{"role": "user", "content": "Hello"}], thread="t")
    ada.add_messages([{"role": "user", "content": "Again"}], thread="t")

    assert len(set(relay.keys[:4])) == 1
    assert relay.keys[4] != relay.keys[0]
    assert pauses[0] <= 0.5 < pauses[2] < pauses[1] == 7
    assert [message.content for message in ada.messages("t")] == ["Hello", "Again"]


def test_an_upload_is_sent_whole_again(ada, relay):
    relay.script = [LOSE_THE_ANSWER]

    document = ada.attachments.upload(("a.txt", b"All of it"), thread="t")

    assert ada.attachments.download(document.id) == b"All of it"


@pytest.mark.parametrize(
    ("answer", "error", "attempts"),
    [
        ((503, {"Retry-After": "1"}, "<html>"), client.ServerError, 4),
        ((429, {"Retry-After": "3600"}, "{}"), client.RateLimitError, 1),
        ((500, {}, "[1]"), client.ServerError, 1),
        ((200, {}, "<html>"), client.ServerError, 1),
    ],
)
def test_retries_end(ada, relay, answer, error, attempts):
    relay.script = [answer] * 5

    with pytest.raises(error):
        ada.context()

    assert len(relay.keys) == attempts


def test_an_unreachable_server_is_named(connect, dead_url, pauses):
    with pytest.raises(client.UnreachableError, match=dead_url.removeprefix("http://")):
        connect(dead_url, "key", retries=2).agent("any").context()

    assert len(pauses) == 2


def test_waiting_ends_at_the_timeout(ada, relay):
    relay.script = [(200, {}, '{"id": "1", "kind": "turn", "status": "queued", "result": {}}')]

    with pytest.raises(client.JobTimeoutError, match="still queued"):
        ada.wait("1", timeout=0)


def test_fields_of_a_newer_server_are_kept_in_raw(ada, relay):
    item = {"kind": "dream", "id": "1", "text": "t", "score": 1, "cite": "c", "mood": "calm"}
    answer = {"text": "t", "tokens": 1, "items": [item], "omitted": {}, "raw": 1}
    relay.script = [(200, {}, json.dumps(answer))]

    context = ada.context()

    assert (context.items[0].kind, context.items[0].raw["mood"]) == ("dream", "calm")
    assert context.raw == answer
