"""A scriptable language model: a real HTTP server on loopback, as the `fake_llm` fixture.

    fake_llm.reply({"notes": []})                  # queued replies are used in order
    fake_llm.reply(tool_calls=[("search_memory", {"query": "tea"})])
    fake_llm.fail(429, retry_after=0)
    held = fake_llm.reply("Hello", hold=True)      # held.arrived.wait(5); ...; held.release()
    fake_llm.always(lambda request: "Hello")       # once the queue is empty
    fake_llm.requests[0].body

It speaks OpenAI's chat completions, Responses and embeddings, and Anthropic's messages, streamed
or not. It refuses what those services refuse (see `fake_llm_rules`), without using up a reply.
"""

import json
import random
import threading
from collections import deque
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import fake_llm_rules as rules
from tests.support import fake_llm_wire as wire

_LONGEST_HOLD = 60  # seconds, so that a failed test cannot hang the run


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Everything that was sent, for asserting what the model did or did not see."""
        return json.dumps(self.body, ensure_ascii=False)


@dataclass
class Reply:
    content: object = ""  # text, data to send as JSON, or a function from the Request to either
    tool_calls: tuple = ()  # (name, arguments) pairs
    cut_short: bool = False  # stopped by the token limit
    refusal: str = ""
    stop_reason: str = ""  # Anthropic's, in place of the usual one
    error: dict = field(default_factory=dict)  # its `code` and `param`
    tokens: tuple = (10, 5)  # in and out; None leaves the usage out
    status: int = 200
    headers: dict = field(default_factory=dict)
    raw: str | None = None  # the whole HTTP body, in place of a well-formed one
    hold: bool = False
    arrived: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def release(self):
        self.released.set()

    def text_for(self, request):
        content = self.content(request) if callable(self.content) else self.content
        return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


class FakeLLM:
    def __init__(self):
        self.requests = []
        self.refused = []  # the requests that broke a rule
        self.reasons = False  # be a reasoning model
        self.window = None  # be Ollama, which silently keeps half of a prompt that overflows this
        self.embedding_size = 8
        self._queue = deque()
        self._scripted = []
        self._default = Reply("no reply was scripted", status=404)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.base_url = f"{self.url}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        for reply in (*self._scripted, self._default):
            reply.release()
        self._server.shutdown()
        self._server.server_close()

    @property
    def environment(self):
        """The variables that point a separate server process at this model."""
        return {"MEMORYHUB_LLM_MODEL": "fake-model", "MEMORYHUB_LLM_BASE_URL": self.base_url}

    def reply(self, content="", **options):
        reply = Reply(content, **options)
        self._queue.append(reply)
        self._scripted.append(reply)
        return reply

    def fail(self, status, message="it went wrong", *, retry_after=0, times=1, **error):
        headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
        if retry_after == 0:
            headers = {"Retry-After-Ms": "1"}  # the packages take 0 for no answer
        for _ in range(times):
            self.reply(message, status=status, headers=headers, error=error)

    def always(self, content="", **options):
        self._default = Reply(content, **options)
        return self._default

    def next_reply(self, request):
        if error := rules.objection(request.path, request.body, self.reasons):
            self.refused.append(request)
            return Reply(error.pop("message"), status=400, error=error)
        self.requests.append(request)
        try:
            return self._queue.popleft()
        except IndexError:
            return Reply() if request.path.endswith("/embeddings") else self._default

    def embeddings(self, body):
        """The same text always gets the same vector."""
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        sources = (random.Random(f"{body.get('model')} {text}") for text in texts)
        vectors = ([source.gauss() for _ in range(self.embedding_size)] for source in sources)
        data = [{"object": "embedding", "index": i, "embedding": v} for i, v in enumerate(vectors)]
        usage = {"prompt_tokens": len(texts), "total_tokens": len(texts)}
        return {"object": "list", "model": body.get("model"), "data": data, "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        reply = self.server.fake.next_reply(request)
        reply.arrived.set()
        if reply.hold:
            reply.released.wait(_LONGEST_HOLD)
        streamed = body.get("stream") and reply.status == 200
        answer = self._answer(request, reply) if reply.raw is None else reply.raw
        payload = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
        try:
            self.send_response(reply.status)
            self.send_header(
                "Content-Type", "text/event-stream" if streamed else "application/json"
            )
            self.send_header("Content-Length", str(len(payload)))
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(payload)
        except ConnectionError:
            pass  # the client timed out, as some tests intend

    def _answer(self, request, reply):
        text = reply.text_for(request)
        if reply.status != 200:
            kind = "invalid_request_error" if reply.status < 500 else "api_error"
            return {"type": "error", "error": {"type": kind, "message": text, **reply.error}}
        fake = self.server.fake
        if request.path.endswith("/embeddings"):
            return fake.embeddings(request.body)
        if request.path.endswith("/messages"):
            return wire.anthropic(request.body, reply, text, fake.reasons)
        if request.path.endswith("/responses"):
            return wire.responses(request.body, reply, text, fake.reasons)
        if fake.window:
            sent = len(request.text) // 4
            reply = replace(reply, tokens=(sent if sent <= fake.window else fake.window // 2, 5))
        return wire.openai(request.body, reply, text)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def fake_llm(settings):
    """The fake, configured as this process's OpenAI-compatible model."""
    from apps.llm import quirks

    quirks._until.clear()  # the system may hand out a port twice
    with FakeLLM() as fake:
        settings.LLM_MODEL = "fake-model"
        settings.LLM_BASE_URL = fake.base_url
        settings.LLM_API_KEY = "fake-key"
        settings.LLM_ANTHROPIC_URL = fake.url
        yield fake


@pytest.fixture
def fake_anthropic(fake_llm, settings):
    """The same fake, configured as Anthropic."""
    settings.LLM_MODEL = "claude-fake"
    settings.LLM_BASE_URL = ""
    return fake_llm
