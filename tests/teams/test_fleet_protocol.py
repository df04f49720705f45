import re
import time

import pytest
from django.db import OperationalError, connection

from apps.core.ids import uuid7


@pytest.fixture
def url(fleet):
    return f"/v1/workspaces/{fleet['workspace_id']}/fleets/{fleet['id']}/memories"


@pytest.fixture
def listed(api, url):
    return lambda **query: [item["key"] for item in api.client.get(url, query).json()["items"]]


def failure(response):
    body = response.json()
    assert response["Content-Type"] == "application/problem+json"
    assert all(body[name] for name in ("title", "detail", "request_id"))
    return response.status_code, body["error_code"]


def test_the_shape_of_a_page(api, url, store):
    store("a", category="core")
    page = api.client.get(url, dict.fromkeys(["query", "category", "limit", "starting_after"], ""))
    updated_at = page.json()["items"][0]["updated_at"]
    item = {"key": "a", "content": "x", "category": "core", "updated_at": updated_at}
    assert page.json() == {"items": [item], "total": 1, "next_cursor": None}
    assert updated_at == pytest.approx(time.time() * 1000, abs=60_000)


def test_order_is_by_creation_then_key_and_a_rewrite_moves_nothing(store, listed):
    store("a", "c", "B")
    store("0", category="core")
    store("a")
    assert listed() == ["0", "c", "a", "B"]
    assert listed(starting_after="c") == ["a", "B"]
    assert listed(starting_after="0", category="conversation") == ["c", "a", "B"]


def test_a_query_is_literal_and_case_blind_and_overrides_the_category(store, listed):
    store("ÉCOLE", content="100% sure")
    store("a_b", content="Привет", category="core")
    assert listed(query="école", category="core") == listed(query="%") == ["ÉCOLE"]
    assert listed(query="_") == listed(query="ПРИВ") == listed(category="core") == ["a_b"]
    assert listed(query="\x00") == listed(query="\\") == []


def test_limits(store, listed):
    store(*(f"k{number}" for number in range(120)))
    sizes = [listed(), listed(query="k"), listed(limit="9" * 5000), listed(limit=3)]
    assert [len(keys) for keys in sizes] == [100, 20, 100, 3]


def test_paging_survives_writes_and_the_deletion_of_the_cursors_entry(api, url, store):
    keys = [f"it's ü/{number} $(x)" for number in range(9)]
    store(*keys)
    seen, cursor = [], ""
    while cursor is not None:
        page = api.client.get(url, {"limit": 2, "starting_after": cursor}).json()
        seen += [item["key"] for item in page["items"]]
        cursor = page["next_cursor"]
        assert re.fullmatch(r"\w[\w-]*", cursor or "end", re.ASCII)
        assert api.client.delete(f"{url}/{seen[-1]}").status_code == 204
        store(f"new {len(seen)}", keys[0])
    assert seen == keys[::-1]


@pytest.mark.parametrize(
    "query",
    [
        *({"limit": limit} for limit in ("0", "-1", "ten", "1.5", "²")),
        {"category": "c" * 65},
        {"starting_after": "no such key"},
        {"starting_after": "after_1_AA"},
    ],
)
def test_a_bad_request(api, url, query):
    assert failure(api.client.get(url, query)) == (400, "UZ-REQ-001")


def test_every_failure_has_the_protocols_shape(
    api, client, url, fleet, team, key_api, worker, outsider
):
    assert failure(client.get(url)) == (401, "UZ-AUTH-002")
    assert failure(client.get(url, headers={"authorization": "Bearer no"})) == (401, "UZ-AUTH-002")
    assert failure(key_api(read_only=True).client.delete(f"{url}/a")) == (403, "UZ-AUTH-022")
    assert failure(api.client.delete(f"{url}/a")) == (404, "UZ-MEM-004")
    for key in ("", "k" * 256, "%00"):
        assert failure(api.client.delete(f"{url}/{key}")) == (400, "UZ-REQ-001")
    assert failure(api.client.get(url.replace(fleet["id"], "swarm"))) == (400, "UZ-REQ-001")
    assert failure(api.client.post(url)) == (405, "UZ-REQ-001")
    assert failure(api.client.get("/v1/workspaces/x")) == (404, "UZ-REQ-001")
    for response in (
        outsider.client.get(url),
        key_api(agent=worker).client.get(url),
        api.client.get(url.replace(fleet["id"], team["id"])),
        api.client.get(url.replace(fleet["workspace_id"], str(uuid7()))),
    ):
        assert failure(response) == (404, "UZ-MEM-002")


def test_a_failing_database_is_a_503(api, url):
    def fail(*statement):
        raise OperationalError

    with connection.execute_wrapper(fail):
        response = api.client.get(url)
    assert failure(response) == (503, "UZ-MEM-003")
    assert response["Retry-After"]
