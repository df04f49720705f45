"""What only a real server shows: how paths are decoded, and writers that truly overlap."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest


@pytest.fixture(scope="module")
def client(server):
    return server.new_workspace().api


def new_fleet(server, client, slug):
    fleet = client.post("/teams", json={"slug": slug, "kind": "fleet"}).json()
    return f"{server.url}/v1/workspaces/{fleet['workspace_id']}/fleets/{fleet['id']}/memories"


def together(work, count):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, range(count)))


def test_a_key_is_percent_decoded_exactly_once(server, client):
    url = new_fleet(server, client, "keys")
    keys = ["a/b", "a%2Fb", "a+b", "a b", "/a//b/", "汇率/é😀", "a?b#c", "100%", "a\nb", "a\n"]
    for key in keys:
        written = client.put(f"/teams/keys/entries/{quote(key, safe='+')}", json={"content": "x"})
        assert written.json()["key"] == key
    while keys:
        assert {item["key"] for item in client.get(url).json()["items"]} == set(keys)
        assert client.delete(f"{url}/{quote(keys.pop(0), safe='+')}").status_code == 204
    assert "汇率" not in server.log


def test_the_cap_holds_under_concurrent_writers(server, client):
    new_fleet(server, client, "cap")

    def write(writer):
        evicted = 0
        for batch in range(5):
            entries = [{"key": f"{writer}-{batch}-{n}", "content": "x"} for n in range(30)]
            evicted += client.post("/teams/cap/entries", json={"entries": entries}).json()[
                "evicted"
            ]
            assert client.get("/teams/cap").json()["entry_count"] <= 1000
        return evicted

    assert sum(together(write, 8)) == 200
    assert client.get("/teams/cap").json()["entry_count"] == 1000


def test_of_writers_who_read_the_same_version_one_wins(server, client):
    new_fleet(server, client, "race")
    client.put("/teams/race/entries/k", json={"content": "x"})
    body = {"content": "y", "version": 1}
    statuses = together(lambda _: client.put("/teams/race/entries/k", json=body).status_code, 8)
    assert sorted(statuses) == [200, *[409] * 7]
