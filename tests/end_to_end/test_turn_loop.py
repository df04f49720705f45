"""The main job, over HTTP against a real server, worker and embedding model."""

import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import psycopg

from tests.support import wheels
from tests.support.server import ROOT, free_port, wait_until

QUESTION = "calls keep dropping on my phone"


def tell(api, text, thread="first"):
    messages = [{"role": "user", "content": text}, {"role": "assistant", "content": "Noted."}]
    turn = api.post(
        "/agents/desk/messages", json={"user": "ada", "thread": thread, "messages": messages}
    )
    return api.get(f"/jobs/{turn.json()['job']}", params={"wait": 60}).json()


def context(api, agent="desk", user="ada"):
    body = {"user": user, "thread": "second", "query": QUESTION}
    return api.post(f"/agents/{agent}/context", json=body).raise_for_status().json()


def test_the_installed_wheel_remembers_across_threads_and_a_restart(start_server, tmp_path):
    installed = wheels.install(ROOT, tmp_path)
    server = start_server({"PYTHONPATH": str(installed)}, code=installed)
    api, stranger = server.new_workspace().api, server.new_workspace().api
    for client, slug in ((api, "desk"), (api, "sales"), (stranger, "desk")):
        client.post("/agents", json={"slug": slug, "name": slug}).raise_for_status()

    job = tell(api, "hi, i have a Fairphone 5 and need help setting up voicemail")
    server.restart()

    assert job["status"] == "done"
    remembered = context(api)
    (note,) = [item for item in remembered["items"] if item["kind"] == "note"]
    assert "Fairphone 5" in note["text"]
    assert note["cite"] in remembered["text"]
    for other in (context(api, user="bo"), context(api, agent="sales"), context(stranger)):
        assert "Fairphone" not in other["text"]
        assert other["items"] == []
    login = httpx.get(f"{server.url}/login").raise_for_status()
    stylesheet = re.search(r'href="([^"]+\.css)', login.text)[1]
    assert httpx.get(f"{server.url}{stylesheet}").headers["content-type"].startswith("text/css")


def test_equal_writes_racing_through_two_processes_leave_one_row(server):
    workspace, port = server.new_workspace(), free_port()
    agent = workspace.api.post("/agents", json={"slug": "desk"}).json()["id"]
    second = server.spawn("web", "--port", str(port))
    urls = [server.url, f"http://127.0.0.1:{port}"]
    wait_until(lambda: _is_ready(urls[1]))
    who = {"user": "token", "channel": "widget", "subscriber": "shop"}
    message = {"id": "m1", "role": "user", "content": "hello"}
    writes = [
        ("notes", {**who, "text": "Likes tea."}),
        ("notes", {**who, "text": "Lives in Oslo.", "key": "home"}),
        ("messages", {**who, "thread": "t", "messages": [message]}),
    ]

    def write(number):
        route, body = writes[number % 3]
        return workspace.api.post(f"{urls[number % 2]}/api/v1/agents/desk/{route}", json=body)

    with ThreadPoolExecutor(18) as pool:
        statuses = [response.status_code for response in pool.map(write, range(36))]
    second.terminate()

    assert {status: statuses.count(status) for status in statuses} == {201: 2, 200: 22, 202: 12}
    with psycopg.connect(server.database_url) as database:
        (subject,) = database.execute(
            "SELECT id FROM workspaces_subject WHERE agent_id = %s", [agent]
        ).fetchall()
        counts = [
            database.execute(
                f"SELECT count(*) FROM {table} WHERE subject_id = %s", subject
            ).fetchone()
            for table in ("memories_note", "conversations_thread", "conversations_message")
        ]
    assert counts == [(2,), (1,), (1,)]


def test_the_api_reference_needs_nothing_from_another_host(server):
    page = httpx.get(f"{server.url}/api/docs")
    schema = httpx.get(f"{server.url}/api/schema", headers={"Accept": "application/json"})

    assert page.status_code == 200
    assert "://" not in page.text
    assert "/api/v1/agents/{slug}/context" in schema.json()["paths"]


def _is_ready(url):
    try:
        return httpx.get(f"{url}/readyz").is_success
    except httpx.TransportError:
        return False
