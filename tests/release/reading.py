"""Asks the same questions of a release and of today's code."""

import re
from collections import defaultdict

from apps.core import registry
from tests.transfer.exports import lines_of

AGENT = "/agents/helper"
# Reading changes the first; the second is worked out and worded anew on every read.
NOT_STORED = ("last_used_at", "trust")


def row_counts():
    """Every row is loaded, so that a column which no migration has added is missed."""
    counts = dict.fromkeys((table.store for table in registry.tables), 0)
    for table in registry.tables:
        counts[table.store] += len(
            table.model._base_manager.filter(**{f"{table.path}__isnull": False})
        )
    return counts


def read(api, path):
    response = api.client.get(f"/api/v1{path}")
    assert response.status_code == 200, (path, response.content)
    if response.streaming:
        return b"".join(response.streaming_content).decode()
    return response.json(object_hook=_stored)


def schema(client):
    return client.get("/api/schema", headers={"accept": "application/json"})


def finds(api, observed):
    """The mark before a superseded message is ours, and is worked out anew on every read."""

    def unmarked(kind, text):
        return kind, re.sub(r"^\[superseded: [^]]*] ", "", text)

    return unmarked(*observed["best"]) in [
        unmarked(*it) for it in search(api, observed["question"])
    ]


def search(api, question):
    results = api.post(f"{AGENT}/search", **question).json()["results"]
    return [[item["kind"], item["text"]] for item in results]


def as_known_to(old, new):
    """`new` without the fields that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: as_known_to(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_known_to, old, new))
    return new


def export_as_known_to(old, new):
    """The lines of the export `new`, with the stores, columns and order of `old`."""
    header, *rest = lines_of(old)
    by_store, pieces = defaultdict(list), []
    for line in lines_of(new)[1:-1]:
        pieces.append(line)
        if "row" in line:  # a file's lines stand ahead of their row
            by_store[line["store"]] += pieces
            pieces = []
    kept = [line for store in header["counts"] for line in by_store[store]]
    return [header, *as_known_to(rest[:-1], kept), rest[-1]]


def _stored(fields):
    return {name: value for name, value in fields.items() if name not in NOT_STORED}
