"""mem0's filter language, as a condition on notes."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

from django.db.models import Q
from rest_framework import serializers

from apps.core import limits
from apps.core.errors import Invalid
from apps.workspaces.api.serializers import TimeField

KNOWN = (
    "AND, OR, NOT, user_id, agent_id, run_id, metadata, categories, keywords, memory_ids, "
    "created_at, updated_at"
)


class Filter(NamedTuple):
    condition: Q
    users: frozenset[str] | None = None  # the only users whose notes can match; None for anyone
    agents: frozenset[str] = frozenset()
    narrows: bool = True  # whether it asks more than whose notes they are


EVERYTHING = Filter(Q(id__isnull=False), narrows=False)


def parse(given: Any) -> Filter:
    if not isinstance(given, dict):
        raise _bad('A filter is an object, such as {"user_id": "ada"}.')
    return _all([_clause(name, value) for name, value in given.items()])


def check_text(given: Any) -> None:
    limits.check_size(str(given), limits.VALUE_BYTES, "filters")
    for text in limits.strings(given):
        limits.check_storable(text, "filters")


def _clause(name: str, value: Any) -> Filter:
    match name:
        case "AND":
            return _all(_each(value))
        case "OR":
            return _any(_each(value))
        case "NOT":
            excluded = _any(_each(value))
            if excluded.agents:
                raise _bad("'agent_id' is not supported under NOT. Name the one agent you mean.")
            return Filter(~excluded.condition)
        case "user_id":
            users = _names(name, value)
            return Filter(Q(subject__external_id__in=users), users, narrows=False)
        case "agent_id":
            return EVERYTHING._replace(agents=_names(name, value))
        case "run_id":
            runs = [Q(metadata__contains={"run_id": run}) for run in _names(name, value)]
            return Filter(reduce(operator.or_, runs))
        case "metadata" if isinstance(value, dict):
            return _all([Filter(_metadata(key, test)) for key, test in value.items()])
        case "categories":
            return Filter(Q(kind__in=_names(name, value, "contains")))
        case "keywords":
            words = _names(name, value, "contains", "icontains")
            return Filter(reduce(operator.or_, [Q(text__icontains=word) for word in words]))
        case "memory_ids":
            ids = [serializers.UUIDField().run_validation(each) for each in _names(name, value)]
            return Filter(Q(id__in=ids))
        case "created_at" | "updated_at":
            return Filter(_compared(name, value))
    raise _bad(f"The filter '{name[:64]}' is not supported in this form. Supported: {KNOWN}.")


def _each(value: Any) -> list[Filter]:
    parts = value if isinstance(value, list) else [value]
    if not parts:
        raise _bad("AND, OR and NOT take a list of at least one filter.")
    return [parse(part) for part in parts]


def _all(parts: list[Filter]) -> Filter:
    bounds = [part.users for part in parts if part.users is not None]
    return _joined(
        parts or [EVERYTHING], operator.and_, frozenset.intersection(*bounds) if bounds else None
    )


def _any(parts: list[Filter]) -> Filter:
    bounds = [part.users for part in parts if part.users is not None]
    return _joined(
        parts, operator.or_, frozenset.union(*bounds) if len(bounds) == len(parts) else None
    )


def _joined(parts: list[Filter], join: Callable[[Q, Q], Q], users: frozenset[str] | None) -> Filter:
    condition = reduce(join, [part.condition for part in parts])
    agents = frozenset().union(*(part.agents for part in parts))
    return Filter(condition, users, agents, any(part.narrows for part in parts))


def _names(name: str, value: Any, *operators: str) -> frozenset[str]:
    if isinstance(value, dict) and len(value) == 1 and set(value) <= {"eq", "in", *operators}:
        (value,) = value.values()
    names = value if isinstance(value, list) else [value]
    if not names or not all(isinstance(each, str) and each != "*" for each in names):
        raise _bad(f"'{name}' takes a string or {{\"in\": [strings]}}, and no wildcard.")
    return frozenset(names)


def _metadata(key: str, test: Any) -> Q:
    # Containment keeps the key a value in the query, where a lookup would parse it.
    ((comparison, value), *more) = (
        test.items() if isinstance(test, dict) and test else [("eq", test)]
    )
    options = value if comparison in ("in", "nin") else [value]
    if (
        more
        or comparison not in ("eq", "ne", "in", "nin")
        or not options
        or type(options) is not list
    ):
        raise _bad(f"'metadata.{key[:64]}' takes a value, or one of eq, ne, in and nin.")
    matches = reduce(operator.or_, [Q(metadata__contains={key: each}) for each in options])
    return ~matches if comparison in ("ne", "nin") else matches


def _compared(name: str, value: Any) -> Q:
    if not isinstance(value, dict) or not value or set(value) - {"gt", "gte", "lt", "lte"}:
        raise _bad(f"'{name}' takes gt, gte, lt or lte.")
    read = TimeField().run_validation
    return Q(**{f"{name}__{comparison}": read(bound) for comparison, bound in value.items()})


def _bad(detail: str) -> Invalid:
    return Invalid(detail, field="filters")
