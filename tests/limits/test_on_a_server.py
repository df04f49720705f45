"""Limits that only a real web server, or two, can show."""

import http.client
import json
import select
import time
from contextlib import closing, suppress

import httpx
import pytest

from tests.support.server import Server, answers, free_port, wait_until

MIB = 2**20
PER_MINUTE = 20
JSON, FORM = "application/json", "multipart/form-data; boundary=x"
SOCKET_BUFFERS = 24 * MIB  # what can be under way beyond what the server has read


@pytest.fixture(scope="module")
def server():
    settings = {"KEY_REQUESTS_PER_MINUTE": str(PER_MINUTE), "EMBEDDING_MODEL": "off"}
    with Server({f"MEMORYHUB_{name}": value for name, value in settings.items()}) as running:
        yield running


@pytest.fixture(scope="module")
def workspace(server):
    made = server.new_workspace()
    made.api.post("/agents", json={"slug": "helper"}).raise_for_status()
    return made


def flood(server, path, headers, *, chunked):
    """Sends up to 1 GiB, until there is an answer. Gives that, and the bytes sent."""
    block, sent = b" " * 2**16, 0
    length = {"Transfer-Encoding": "chunked"} if chunked else {"Content-Length": str(1024 * MIB)}
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        connection.putrequest("POST", path)
        for name, value in (headers | length).items():
            connection.putheader(name, value)
        connection.endheaders()
        with suppress(ConnectionError):
            while sent < 1024 * MIB and not select.select([connection.sock], [], [], 0)[0]:
                connection.send(b"10000\r\n%s\r\n" % block if chunked else block)
                sent += len(block)
        response = connection.getresponse()
        return response.status, json.loads(response.read())["detail"], sent


@pytest.mark.parametrize(
    ("route", "content_type", "chunked", "named", "most_read"),
    [
        ("messages", JSON, False, "8 MiB", 0),
        ("messages", JSON, True, "8 MiB", 8 * MIB),
        ("documents", FORM, False, "50 MiB", 0),
        ("documents", FORM, True, "64 MiB", 64 * MIB),
    ],
)
def test_an_endless_body_is_cut_off(
    server, workspace, route, content_type, chunked, named, most_read
):
    path, headers = f"/api/v1/agents/helper/{route}", {"Content-Type": content_type}
    key = {"Authorization": f"Bearer {workspace.key}"}

    status, detail, sent = flood(server, path, headers | key, chunked=chunked)
    assert (status, named in detail) == (413, True)
    assert sent < most_read + SOCKET_BUFFERS

    for no_key in ({}, {"Authorization": "Bearer mh_wrong"}):
        status, _, sent = flood(server, path, headers | no_key, chunked=chunked)
        assert status == 401
        assert sent < SOCKET_BUFFERS


def test_a_client_that_sends_its_whole_body_first_still_gets_the_refusal(workspace):
    body = {"user": "ada", "text": "x" * 9 * MIB}

    assert workspace.api.post("/agents/helper/notes", json=body).status_code == 413


def test_a_large_chunked_body_within_the_limit_arrives_whole(workspace):
    parts = [b'{"user": "ada",', b" " * 3 * MIB, b'"text": "Likes tea"}']

    response = workspace.api.post(
        "/agents/helper/notes", content=iter(parts), headers={"Content-Type": JSON}
    )

    assert (response.status_code, response.json()["text"]) == (201, "Likes tea")


def test_two_web_processes_share_a_keys_allowance(server, workspace):
    port = free_port()
    urls = [server.url, f"http://127.0.0.1:{port}"]
    server.spawn("web", "--port", str(port))
    wait_until(lambda: answers(f"{urls[1]}/readyz"))
    key = workspace.api.post("/keys", json={"name": "limited"}).json()["key"]
    wait_until(lambda: time.time() % 60 < 50)  # the count starts again each minute

    with httpx.Client(headers={"Authorization": f"Bearer {key}"}) as client:
        got = [client.get(f"{url}/api/v1/agents") for url in urls * PER_MINUTE]

    assert [each.status_code for each in got] == [200] * PER_MINUTE + [429] * PER_MINUTE
    assert f"{PER_MINUTE} requests a minute" in got[-1].json()["detail"]
    assert 0 < int(got[-1].headers["Retry-After"]) <= 60
