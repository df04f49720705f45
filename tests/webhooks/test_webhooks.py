"""Names are resolved by a table here, and nothing is sent but to this file's own receiver."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from ipaddress import ip_address, ip_network

import pytest
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from apps.jobs import services as jobs
from apps.webhooks import addresses, sending, tasks
from apps.webhooks.models import Delivery
from tests.support.server import wait_until

pytestmark = pytest.mark.usefixtures("agent")


@pytest.fixture
def receiver(settings, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.received.append((body, dict(self.headers)))
            self.send_response(server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.received, server.status = [], 204
    server.url = f"http://receiver.test:{server.server_port}/in"
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1/32")]
    monkeypatch.setattr(addresses, "resolve", lambda host: [ip_address("127.0.0.1")])
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def forgetting_hook(api, receiver):
    hook = api.post("/webhooks", url=receiver.url, events=["user.forgotten"]).json()
    api.post("/agents/helper/forget", user="ada")
    return hook["id"]


def test_the_chosen_events_arrive_signed_and_without_content(api, receiver, system):
    events = ["note.added", "user.forgotten", "job.failed"]
    hook = api.post("/webhooks", url=receiver.url, events=events).json()
    note = api.post("/agents/helper/notes", user="zqada", text="Has a zqphone.").json()
    api.post(f"/agents/helper/notes/{note['id']}/retire")
    api.post("/agents/helper/forget", user="zqada")
    job = jobs.enqueue("no.such.kind", workspace_id=system.workspace_id)
    for _ in range(4):
        jobs.run(job.id)
    sending.send_due(hook["id"])

    told = [Verifier(hook["secret"]).verify(*each) for each in receiver.received]
    assert [event["type"] for event in told] == events
    assert (told[0]["data"]["ids"], told[2]["data"]["ids"]) == ([note["id"]], [str(job.id)])
    assert "zqada" not in str(told)
    assert "zqphone" not in str(told)
    assert receiver.received[0][1]["Host"].startswith("receiver.test:")
    assert "whsec_" not in api.get("/webhooks").text


def test_a_redirect_is_not_followed_but_retried_until_it_fails(api, receiver):
    hook, receiver.status = forgetting_hook(api, receiver), 307
    sending.send_due(hook)
    sending.send_due(hook)
    assert len(receiver.received) == 1  # the next attempt is not due yet
    for _ in sending.RETRY_AFTER:
        Delivery.objects.update(due_at=timezone.now())
        sending.send_due(hook)

    (failed,) = api.get(f"/webhooks/{hook}/deliveries").json()["results"]
    assert (failed["status"], failed["attempts"], failed["due_at"]) == ("failed", 9, None)
    assert [headers["webhook-id"] for _, headers in receiver.received] == [failed["id"]] * 9
    receiver.status = 200
    api.post(f"/webhooks/{hook}/deliveries/{failed['id']}/retry")
    sending.send_due(hook)
    assert Delivery.objects.get().status == "done"


def test_a_name_is_checked_when_it_is_added_and_before_each_attempt(api, receiver, settings):
    hook = forgetting_hook(api, receiver)
    settings.WEBHOOK_NETWORKS = []
    sending.send_due(hook)

    assert receiver.received == []
    assert "not public" in Delivery.objects.get().outcome
    refused = api.post("/webhooks", url=receiver.url, events=["note.added"])
    assert refused.json()["code"] == "address_not_allowed"
    for url in ("ftp://receiver.test", "http://a:b@receiver.test", "http://", "http://a..test"):
        assert api.post("/webhooks", url=url, events=["note.added"]).status_code == 400


@pytest.mark.django_db(transaction=True)
def test_the_periodic_task_sends_in_a_thread_of_its_own(api, receiver):
    forgetting_hook(api, receiver)
    tasks.send()

    wait_until(lambda: Delivery.objects.get().status == "done")
    assert len(receiver.received) == 1


def test_only_public_addresses_are_allowed():
    private = "10.0.0.1 127.0.0.2 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: fe80::1 fd00::1"
    disguised = "::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1:: fec0::1 ff02::1"

    def allowed(written):
        return [it for it in written.split() if addresses.is_allowed(ip_address(it))]

    assert allowed(f"{private} {disguised} 11.0.0.1 2a00::1") == ["11.0.0.1", "2a00::1"]
