"""Erasure on the real thing: workers, the broker, files, logs and a second web process."""

import httpx
import psycopg
import pytest

from tests.privacy.planting import SCHEMA
from tests.support.scan import tables_holding
from tests.support.server import answers, free_port, wait_until
from tests.transfer.exports import lines_of

AGENT = "/agents/helper"


def ok(response):
    assert response.is_success, response.text
    return response.json()


def finish(api, response):
    job = ok(api.get(f"/jobs/{ok(response)['job']}", params={"wait": 80}))
    assert job["status"] == "done", job
    return job


def say(api, user, thread, *texts):
    messages = [
        {"role": ("user", "assistant")[place % 2], "content": text}
        for place, text in enumerate(texts)
    ]
    turn = {"user": user, "thread": thread, "messages": messages}
    return finish(api, api.post(f"{AGENT}/messages", json=turn))


def served(api, user, query):
    asked = {"user": user, "query": query}
    context = ok(api.post(f"{AGENT}/context", json=asked))
    return str([context, ok(api.post(f"{AGENT}/search", json=asked))]).lower()


def places_holding(server, marker):
    with psycopg.connect(server.database_url) as connection:
        found = tables_holding(marker, connection)
    for path in server.home.rglob("*"):
        # The database's own files keep dead rows until they are overwritten.
        in_database = any((folder / "PG_VERSION").exists() for folder in path.parents)
        content = path.read_bytes() if path.is_file() and not in_database else b""
        if marker.lower().encode() in (str(path).encode() + content).lower():
            found.add(str(path.relative_to(server.home)))
    return found | ({"the log"} if marker.lower() in server.log.lower() else set())


@pytest.fixture(scope="module")
def doors(server):
    """A client for the server's own web process, and one for a second."""
    workspace, port = server.new_workspace(), free_port()
    web = server.spawn("web", "--port", str(port))
    ok(workspace.api.post("/agents", json={"slug": "helper"}))
    ok(workspace.api.put(f"{AGENT}/schema", json=SCHEMA))
    wait_until(lambda: answers(f"http://127.0.0.1:{port}/readyz"), 180)
    url = f"http://127.0.0.1:{port}/api/v1"
    with httpx.Client(base_url=url, headers=workspace.api.headers, timeout=90) as second:
        yield workspace.api, second
    web.terminate()
    web.wait(60)


def plant(api, marker, user):
    who, thread = {"user": user}, f"thread-{marker}"
    said = {"role": "user", "content": f"I live in {marker}.", "id": marker, "name": marker}
    turn = {**who, "thread": thread, "messages": [said, {"role": "tool", "content": marker}]}
    job = finish(api, api.post(f"{AGENT}/messages", json=turn, headers={"Idempotency-Key": marker}))
    assert marker in str(job["result"])
    say(api, user, thread, f"I moved to New {marker}.", f"{marker} it is.")
    comment = {"thread": thread, "rating": "down", "comment": f"Always sign off with {marker}."}
    finish(api, api.post(f"{AGENT}/feedback", json={**who, **comment}))
    for wording in ("Drove", "Drives"):
        note = {"text": f"{wording} a {marker}", "key": marker, "metadata": {marker: marker}}
        once = {"Idempotency-Key": wording + marker}
        ok(api.post(f"{AGENT}/notes", json={**who, **note, "entities": [marker]}, headers=once))
        values = {"values": {"nickname": f"{wording} {marker}"}, "stage": "new"}
        ok(api.patch(f"{AGENT}/profile", json={**who, **values}))
    for name, content in ((f"{marker}.txt", marker), (f"{marker}.pdf", f"%PDF-1.7 {marker}")):
        file = {"file": (name, content.encode())}
        job = ok(api.post(f"{AGENT}/attachments", data={**who, "thread": thread}, files=file))[
            "job"
        ]
        assert ok(api.get(f"/jobs/{job}", params={"wait": 80}))["status"] in ("done", "failed")
    finish(api, api.post(f"{AGENT}/curate", json=who))
    guest = {"role": "user", "content": f"It is me, {marker}", "name": marker, "user": user}
    finish(
        api,
        api.post(f"{AGENT}/messages", json={"user": "host", "thread": "t", "messages": [guest]}),
    )
    ok(api.post(f"{AGENT}/keys", json={"name": "Pinned", **who}))
    ok(api.post(f"{AGENT}/pause", json=who))
    # Requests that name the marker in an address, or that fail, must not leave it in a log.
    assert api.get(f"{AGENT}/export", params=who).is_success
    assert api.get(f"{AGENT}/notes", params={**who, marker: marker}).is_client_error
    assert api.get(f"/agents/{marker}/notes").is_client_error


def test_a_forgotten_user_is_in_no_table_file_log_or_cache(server, doors):
    api, second = doors
    marker, user = "Qzarvik", "user-Qzarvik"
    plant(api, marker, user)
    before = places_holding(server, marker)
    assert {"core_idempotencyrecord", "workspaces_apikey", "schemas_fieldchange"} <= before
    assert any(place.startswith("files/") for place in before)
    assert (server.home / "postgres.log").exists()
    for asked_as in (user, "host"):
        assert marker.lower() in served(second, asked_as, marker)

    ok(api.post(f"{AGENT}/forget", json={"user": user}))

    for asked_as in (user, "host"):
        assert marker.lower() not in served(second, asked_as, marker)
    assert places_holding(server, marker) == set()


def test_a_fact_forgotten_in_conversation_is_never_served_again(server, doors):
    api, second = doors
    say(api, "ada", "t1", "I work at Vorplex. I live in Oslo.", "Vorplex, good. Oslo is lovely.")
    say(api, "ada", "t2", "Any news?", "Nothing new at Vorplex today.")
    assert "vorplex" in served(second, "ada", "Where do I work? Vorplex")

    say(api, "ada", "t3", "Please forget that I work at Vorplex.", "I have forgotten Vorplex.")

    assert "vorplex" not in served(second, "ada", "Where do I work? Vorplex")
    assert "oslo" in served(second, "ada", "Where do I live? Oslo")
    assert places_holding(server, "Vorplex") == set()


def test_a_misread_request_is_undone_and_a_meant_one_leaves_nothing(server, doors):
    api, second = doors
    say(api, "cleo", "t1", "I work at Quorvex.")
    first = say(api, "cleo", "t2", "Please forget everything about me.")["result"]["receipt_id"]
    assert "quorvex" not in served(second, "cleo", "Quorvex")
    say(api, "cleo", "t1", "I live in Oslo.")

    assert ok(api.post(f"/receipts/{first}/undo"))["undone_at"]
    assert "quorvex" in served(second, "cleo", "Where do I work? Quorvex")
    assert "oslo" in served(second, "cleo", "Where do I live? Oslo")

    again = say(api, "cleo", "t3", "Please forget everything about me.")["result"]["receipt_id"]
    assert ok(api.post(f"/receipts/{again}/finalize"))["final_at"] is None
    assert api.post(f"/receipts/{again}/undo").status_code == 410
    assert places_holding(server, "Quorvex") == set()


def test_the_commands_export_and_import(server, doors, tmp_path):
    api, _ = doors
    say(api, "bob", "t1", "I live in Bergen.")
    file, scope = tmp_path / "bob.jsonl", ["--workspace", ok(api.get("/workspace"))["id"]]
    scope += ["--agent", "helper", "--user"]

    assert server.run("export", str(file), *scope, "bob").returncode == 0
    assert "Added: 1 users, 1 threads" in server.run("import", str(file), *scope, "eve").stdout

    assert file.stat().st_mode & 0o777 == 0o600
    assert "bergen" in served(api, "eve", "Bergen")
    file.write_bytes(file.read_bytes()[:-5])
    refused = server.run("import", str(file), *scope, "zoe")
    last = len(file.read_bytes().splitlines())
    assert (refused.returncode, refused.stderr[:12]) == (1, "Error: Line ")
    assert f"Line {last}:" in refused.stderr
    assert lines_of(api.get(f"{AGENT}/export", params={"user": "zoe"}).content)[-1] == {"end": 0}
