"""Takes requests that succeed, and spoils one field at a time.

Generated requests are mostly refused at the door. These are valid but for one value, so they reach
the services. For every value in every field: ODD_VALUES=all python -m pytest …
"""

import os
import random
from dataclasses import replace
from urllib.parse import urlencode, urlsplit

import pytest
from django.urls import resolve
from drf_spectacular.generators import SchemaGenerator

from tests.access import api_rules, page_rules
from tests.support import changes

pytestmark = pytest.mark.django_db

EVERY_VALUE = os.environ.get("ODD_VALUES") == "all"
TEXTS = [
    *("", " ", "a\x00b", "x" * 5000, "ß" * 255, "İ" * 255, "%_\\", "-1", "9" * 30, "²", "NaN"),
    *("0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "a\r\nb"),
]
VALUES = [*TEXTS, "\ud800", None, True, 0, 2**31, 10**30, 1e308, [], [None], {}, {"\x00": [{}]}]


@pytest.fixture(scope="module")
def documented():
    """The names of each native operation's query parameters and body fields."""
    schema = SchemaGenerator().get_schema(public=True)
    found = {}
    for methods in schema["paths"].values():
        for operation in methods.values():
            query = [it["name"] for it in operation.get("parameters", []) if it["in"] == "query"]
            body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
            name = body.get("schema", {}).get("$ref", "").rpartition("/")[2]
            fields = schema["components"]["schemas"].get(name, {}).get("properties", {})
            found[operation["operationId"]] = (query, list(fields))
    return found


def places(value, path=()):
    """The path to every value inside a JSON document."""
    children = value.items() if isinstance(value, dict) else enumerate(value)
    for key, child in children:
        yield (*path, key)
        if isinstance(child, dict | list):
            yield from places(child, (*path, key))


def put(document, path, value):
    copy = document.copy()
    copy[path[0]] = put(document[path[0]], path[1:], value) if path[1:] else value
    return copy


def spoilt(world, rule, documented, some):
    person = world.people["direct"]
    view = getattr(resolve(urlsplit(rule.request(world, person)["path"]).path).func, "cls", None)
    query, fields = documented.get(f"{rule.method.lower()}{view and view.__name__}", ([], []))
    for name in query:
        for value in some(TEXTS):
            joint = "&" if "?" in rule.line else "?"
            yield replace(rule, line=f"{rule.line}{joint}{urlencode({name: value})}")
    if rule.method in ("GET", "DELETE"):
        return
    body = (rule.body or {}) | (person.named if rule.named else {})
    is_form = rule.form or rule.file is not None
    for path in dict.fromkeys([*places(body), *((name,) for name in fields)]):
        for value in some(TEXTS if is_form else VALUES):
            yield replace(rule, body=put(body, path, value), named=False)


@pytest.mark.parametrize(
    ("caller", "rules"), [("management key", api_rules.RULES), ("admin", page_rules.RULES)]
)
def test_no_odd_value_is_a_server_error_or_half_written(world, documented, caller, rules):
    client, chance, faults = world.clients[caller], random.Random(0), []

    def some(values):
        return values if EVERY_VALUE else chance.sample(values, 2)

    for valid in rules:
        if caller not in valid.allowed or valid.address.startswith(("/log", "/mcp")):
            continue
        for rule in spoilt(world, valid, documented, some):
            with changes.undone(ignoring=changes.TRACES) as changed:
                response = client.generic(**rule.request(world, world.people["direct"]))
            if response.status_code == 500 or (response.status_code >= 400 and changed.tables):
                cause = response.exc_info[1] if response.exc_info else changed.tables
                faults.append(f"{rule.line[:120]} {ascii(rule.body)[:160]}: {ascii(cause)[:160]}")

    assert not faults, "\n".join(faults)
