"""One real server sends webhooks and traces to this file's own receivers, over HTTPS."""

import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from standardwebhooks import Webhook as Verifier

from apps.core import tracing
from tests.support.server import wait_until

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs OpenSSL")

TRACE, CALLER = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
A = "/agents/helper"


@pytest.fixture
def receiver(tmp_path):
    command = "openssl req -x509 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    command += " -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout key -out certificate"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    got = SimpleNamespace(hook=[], traces=[], port=0, certificate=str(tmp_path / "certificate"))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            getattr(got, self.path[1:]).append((body, dict(self.headers)))
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

    # On each address of the name, so that nothing else can be reached by it.
    found = {(it[0], it[4][0]) for it in socket.getaddrinfo("localhost", 0)}
    with ExitStack() as stack:
        for family, address in found:
            kind = type("Server", (ThreadingHTTPServer,), {"address_family": family})
            server = stack.enter_context(kind((address, got.port), Handler))
            server.socket, got.port = tls.wrap_socket(server.socket, True), server.server_port
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
        yield got


def spans_at(receiver):
    sent = (ExportTraceServiceRequest.FromString(body) for body, _ in list(receiver.traces))
    scopes = (scope for each in sent for it in each.resource_spans for scope in it.scope_spans)
    return [span for scope in scopes for span in scope.spans]


def test_a_turn_is_traced_and_told_without_its_content(receiver, start_server):
    url = f"https://localhost:{receiver.port}"
    server = start_server(
        {
            "MEMORYHUB_WEBHOOK_NETWORKS": "127.0.0.1,::1",
            "MEMORYHUB_TRACES_URL": f"{url}/traces",
            "REQUESTS_CA_BUNDLE": receiver.certificate,
            "OTEL_BSP_SCHEDULE_DELAY": "100",
            "SSL_CERT_FILE": receiver.certificate,
        }
    )
    api = server.new_workspace().api
    api.post("/agents", json={"slug": "helper"}).raise_for_status()
    hook, misnamed = (
        api.post("/webhooks", json={"url": f"{it}/hook", "events": ["note.added"]}).json()
        for it in (url, f"https://127.0.0.1:{receiver.port}")
    )
    said = [{"role": "user", "content": "I live in Oslo.", "id": "private-message"}]
    turn = {"user": "private-user", "thread": "private-thread", "messages": said}
    headers = {"traceparent": f"00-{TRACE}-{CALLER}-01", "tracestate": "user=private-state"}
    api.post(f"{A}/messages", json=turn, headers=headers).raise_for_status()
    api.post(f"{A}/context", json={"user": "private-user", "query": "private-query"})
    api.get("/private-path")
    api.get(f"{A}/notes", params={"user": "private-user", "q": "private-query"})

    def log_of(webhook):
        log = api.get(f"/webhooks/{webhook['id']}/deliveries").json()["results"]
        return log[0]["outcome"] if log else ""

    assert wait_until(lambda: log_of(hook)) == "It answered 200."
    assert "certificate was refused" in wait_until(lambda: log_of(misnamed))
    (delivery,) = receiver.hook
    assert Verifier(hook["secret"]).verify(*delivery)["type"] == "note.added"

    def named(ending):
        return wait_until(lambda: [it for it in spans_at(receiver) if it.name.endswith(ending)])[0]

    request, job, _ = map(named, ("/messages", "learning.after_turn", "/notes"))
    assert request.name == "POST /api/v1/agents/<slug:slug>/messages"
    assert (request.trace_id.hex(), request.parent_span_id.hex()) == (TRACE, CALLER)
    assert (job.trace_id, job.parent_span_id) == (request.trace_id, request.span_id)
    assert "SELECT" in {it.name for it in spans_at(receiver) if it.parent_span_id == job.span_id}
    everything = b"".join(body for body, _ in [*receiver.traces, delivery])
    assert not any(word in everything for word in (b"private-", b"Oslo", b"helper", b"FROM "))


def test_a_failure_is_traced_by_its_type_alone(receiver, settings, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", receiver.certificate)
    settings.TRACES_URL = f"https://localhost:{receiver.port}/traces"
    with pytest.raises(KeyError), tracing.root("job", "CONSUMER", "garbled", {}):
        raise KeyError("private-words")
    tracing.provider(settings.TRACES_URL).shutdown()

    (span,) = spans_at(receiver)
    assert span.status.code == span.status.STATUS_CODE_ERROR
    assert "KeyError" in str(span)
    assert "private-" not in str(span)
