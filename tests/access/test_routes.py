"""A route that nobody has written a rule for fails here."""

from urllib.parse import urlsplit

import pytest
from django.urls import get_resolver, resolve

from apps.integrations import tools
from tests.access import api_rules, page_rules

NOT_FOUND = "no_such_route"  # the name of the views that only say so


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern).removeprefix("^" if prefix else "")
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, route)
        elif pattern.callback.__name__ != NOT_FOUND:
            yield route, pattern.callback


def methods(view):
    if not hasattr(view, "cls"):
        return ["get", "post"]
    return [name for name in ("get", "post", "put", "patch", "delete") if hasattr(view.cls, name)]


@pytest.mark.django_db
def test_every_route_has_a_rule(world):
    ruled = set()
    for rule in [*api_rules.RULES, *page_rules.RULES]:
        path = urlsplit(rule.request(world, world.people["direct"])["path"]).path
        ruled.add((rule.method.lower(), resolve(path).route))

    every = routes(get_resolver().url_patterns)

    assert {(method, route) for route, view in every for method in methods(view)} - ruled == set()


def test_every_tool_has_a_rule():
    assert set(api_rules.TOOLS) == set(tools.TOOLS)
    assert set(api_rules.MANAGEMENT_TOOLS) == set(tools.MANAGEMENT_TOOLS)
