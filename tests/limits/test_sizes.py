"""At a limit a request is taken. Past it, the refusal names the limit and nothing is written."""

import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from apps.workspaces.models import Login
from tests.support import changes

pytestmark = pytest.mark.django_db

KIB, MIB = 2**10, 2**20
A = "/api/v1/agents/helper"
NEW = {"user": "newcomer"}
HELLO = {"role": "user", "content": "Hello"}


def sized(size):
    """So many bytes of UTF-8, in fewer characters."""
    filler = "é word " * (size // 8 - 1)
    return filler + "z" * (size - len(filler.encode()))


def nested(levels):
    return {"a": nested(levels - 1)} if levels > 1 else {}


def turn(*messages, **more):
    return "POST", f"{A}/messages", NEW | {"thread": "t", "messages": list(messages)} | more


def note(**fields):
    return "POST", f"{A}/notes", NEW | {"text": "Likes tea"} | fields


def tool(name, **arguments):
    return "POST", f"{A}/tools/{name}", NEW | {"arguments": arguments}


def entries(*contents):
    listed = [{"key": f"k{i}", "content": content} for i, content in enumerate(contents)]
    return "POST", "/api/v1/teams/runs/entries", {"entries": listed}


def mem0_add(*contents):
    messages = [{"role": "user", "content": content} for content in contents]
    body = {"user_id": "newcomer", "agent_id": "helper", "infer": False, "messages": messages}
    return "POST", "/v3/memories/add/", body


def profile(**values):
    return "PATCH", f"{A}/profile", NEW | {"values": {"tags": ["first"], **values}}


# Each has the limit, how the refusal names it, and a request of a given size. Where a request has
# several parts, the one that is too large comes last.
LIMITS = {
    "note": (16 * KIB, "16 KiB", lambda n: note(text=sized(n))),
    "note by tool": (16 * KIB, "16 KiB", lambda n: tool("record_agent_user_memory", text=sized(n))),
    "note by mem0": (16 * KIB, "16 KiB", lambda n: mem0_add("Likes tea", sized(n))),
    "entry": (16 * KIB, "16 KiB", lambda n: entries("small", sized(n))),
    "entry by tool": (
        16 * KIB,
        "16 KiB",
        lambda n: tool("memory_store", key="k", content=sized(n)),
    ),
    "profile value": (16 * KIB, "16 KiB", lambda n: profile(nickname=sized(n))),
    "statement": (
        16 * KIB,
        "16 KiB",
        lambda n: ("POST", "/api/v1/project-context", {"text": sized(n)}),
    ),
    "message": (256 * KIB, "256 KiB", lambda n: turn(HELLO, HELLO | {"content": sized(n)})),
    "message in parts": (
        256 * KIB,
        "256 KiB",
        lambda n: turn(HELLO | {"content": [{"type": "text", "text": sized(n)}]}),
    ),
    "messages in a call": (1000, "1000", lambda n: turn(*[HELLO] * n)),
    "messages by mem0": (1000, "1000", lambda n: mem0_add(*["Likes tea"] * n)),
    "nesting": (32, "32 levels", lambda n: note(metadata=nested(n - 1))),
    "user": (255, "255", lambda n: note(user="é" * n)),
    "subscriber": (255, "255", lambda n: note(subscriber="é" * n)),
    "thread": (255, "255", lambda n: turn(HELLO, thread="é" * n)),
    "message id": (255, "255", lambda n: turn(HELLO, HELLO | {"id": "é" * n})),
    "guest": (255, "255", lambda n: turn(HELLO, HELLO | {"user": "é" * n})),
}


@pytest.fixture
def keyed(world):
    return Client(headers={"authorization": f"Bearer {world.key}"})


@pytest.fixture
def send(keyed):
    def run(method, path, body):
        with changes.undone(ignoring=["core_ratewindow"]) as changed:
            response = keyed.generic(method, path, json.dumps(body), "application/json")
        return response, changed.tables

    return run


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_is_exact_named_and_leaves_nothing(send, name):
    limit, named, request = LIMITS[name]

    refused, written = send(*request(limit + 1))

    assert refused.status_code in (413, 422), refused.content[:200]
    assert named in refused.json()["detail"]
    assert written == set()
    if name != "messages by mem0":  # a thousand notes would take a while
        assert send(*request(limit))[0].status_code < 300


@pytest.mark.parametrize("route", ["search", "context"])
def test_a_query_is_read_only_as_far_as_its_limit(send, route):
    def found(query):
        response, _ = send("POST", f"{A}/{route}", {"user": "user-zqdirect", "query": query})
        assert response.status_code == 200
        return "bees" in response.text

    padding = "qqq " * (2 * KIB)

    assert found(f"bees hens {padding[:40]}{' ' * 9 * KIB}")
    assert not found(f"{padding} bees hens")


class Unread(io.RawIOBase):
    def read(self, size=-1):
        raise AssertionError("The body was read.")

    readline = read


def declare(client, path, content_type, size):
    body = {"wsgi.input": Unread(), "CONTENT_LENGTH": str(size), "CONTENT_TYPE": content_type}
    return client.request(REQUEST_METHOD="POST", PATH_INFO=path, **body)


FORM = "multipart/form-data; boundary=x"


@pytest.mark.parametrize(
    ("path", "content_type", "size", "named"),
    [
        (f"{A}/messages", "application/json", 8 * MIB + 1, "8 MiB"),
        (f"{A}/messages", "Application/JSON; charset=utf-8", 8 * MIB + 1, "8 MiB"),
        ("/mcp", "application/json", 8 * MIB + 1, "8 MiB"),
        ("/v3/memories/add/", "application/json", 8 * MIB + 1, "8 MiB"),
        (f"{A}/documents", FORM, 51 * MIB, "50 MiB"),
        (f"{A}/attachments", FORM, 51 * MIB, "50 MiB"),
        (f"{A}/import", FORM, 513 * MIB, "512 MiB"),
    ],
)
def test_a_body_declared_too_large_is_not_read(keyed, client, path, content_type, size, named):
    response = declare(keyed, path, content_type, size)

    assert (response.status_code, named in response.json()["detail"]) == (413, True)
    assert declare(client, path, content_type, size).status_code == 401


def test_a_body_of_the_wrong_type_is_not_read(keyed):
    assert declare(keyed, f"{A}/messages", FORM, 900 * MIB).status_code == 415


@pytest.mark.parametrize(("email", "size"), [(None, 3 * MIB), ("admin@example.com", 514 * MIB)])
def test_a_large_form_is_not_read_for_its_csrf_token(world, email, size):
    browser = Client(enforce_csrf_checks=True)
    browser.cookies["csrftoken"] = "a" * 32
    if email:
        browser.force_login(Login.objects.get(email=email))

    assert declare(browser, "/login", FORM, size).status_code == 413


def test_too_many_files_are_a_problem_like_any_other(keyed):
    files = [SimpleUploadedFile(f"{i}.txt", b"x") for i in range(101)]

    response = keyed.post(f"{A}/documents", {"file": files})

    assert (response.status_code, response.json()["code"]) == (413, "too_large")
