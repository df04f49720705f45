"""mem0's filter language, as a condition on notes or on messages."""

import operator
from collections.abc import Callable, Collection
from datetime import timedelta
from functools import reduce
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q
from rest_framework import serializers

from apps.core import limits
from apps.core.errors import Invalid
from apps.memories.models import Evidence
from apps.workspaces.api.serializers import TimeField
from apps.workspaces.models import Subject
from apps.workspaces.selectors import known_as

ANY = "*"
LABELS = ("agent_id", "app_id", "run_id")  # the caller's own names, which are kept in metadata
KNOWN = (
    "AND, OR, NOT, user_id, agent_id, app_id, run_id, metadata, categories, keywords, memory_ids, "
    "created_at, updated_at"
)


class Reading(NamedTuple):
    slugs: Collection[str]  # an agent_id among these picks an agent; any other is a label
    of_messages: bool = False


class Filter(NamedTuple):
    condition: Q
    users: frozenset[str] | None = None  # the only users whose notes can match; None for anyone
    agents: frozenset[str] = frozenset()
    narrows: bool = True  # whether it asks more than whose notes they are
    any_user: bool = False  # it says in so many words that any user will do
    only_notes: bool = False  # it asks what cannot be told of a message


EVERYTHING = Filter(Q(id__isnull=False), narrows=False)


def parse(given: Any, reading: Reading) -> Filter:
    if not isinstance(given, dict):
        raise _bad('A filter is an object, such as {"user_id": "ada"}.')
    return _all([_clause(name, value, reading) for name, value in given.items()])


def check_text(given: Any) -> None:
    limits.check_size(str(given), limits.VALUE_BYTES, "filters")
    for text in limits.strings(given):
        limits.check_storable(text, "filters")


def _clause(name: str, value: Any, reading: Reading) -> Filter:
    match name:
        case "AND":
            return _all(_each(value, reading))
        case "OR":
            return _any(_each(value, reading))
        case "NOT":
            excluded = _any(_each(value, reading))
            if excluded.agents:
                raise _bad("'agent_id' is not supported under NOT. Name the one agent you mean.")
            return Filter(~excluded.condition, only_notes=excluded.only_notes)
        case "user_id" if value == ANY:
            return EVERYTHING._replace(any_user=True)
        case "user_id":
            users = _names(name, value)
            return Filter(
                Q(subject__in=Subject.objects.filter(known_as(Q(external_id__in=users)))),
                users,
                narrows=False,
            )
        case "agent_id" if value == ANY:
            return EVERYTHING
        case "agent_id" if agents := _names(name, value).intersection(reading.slugs):
            return EVERYTHING._replace(agents=agents)
        case _ if name in LABELS:
            return Filter(_labelled(name, value, reading))
        case "metadata" if isinstance(value, dict):
            return _all([Filter(_metadata(key, test)) for key, test in value.items()])
        case "categories":
            return Filter(Q(kind__in=_names(name, value, "contains")), only_notes=True)
        case "keywords":
            words = _names(name, value, "contains", "icontains")
            lookup = "content__icontains" if reading.of_messages else "text__icontains"
            return Filter(reduce(operator.or_, [Q((lookup, word)) for word in words]))
        case "memory_ids":
            ids = [serializers.UUIDField().run_validation(each) for each in _names(name, value)]
            return Filter(Q(id__in=ids), only_notes=True)
        case "created_at" | "updated_at":
            return Filter(_compared(name, "at" if reading.of_messages else name, value))
    raise _bad(f"The filter '{name[:64]}' is not supported in this form. Supported: {KNOWN}.")


def _labelled(name: str, value: Any, reading: Reading) -> Q:
    if value == ANY:
        own = Q(metadata__has_key=name)
        repeated = Q(message__metadata__has_key=name)
    else:
        labels = [{name: label} for label in _names(name, value)]
        own = reduce(operator.or_, [Q(metadata__contains=it) for it in labels])
        repeated = reduce(operator.or_, [Q(message__metadata__contains=it) for it in labels])
    if reading.of_messages:
        return own
    # A note keeps the labels that it was first said under. A repeat's are on its message.
    return own | Q(Exists(Evidence.objects.filter(repeated, note=OuterRef("id"))))


def _each(value: Any, reading: Reading) -> list[Filter]:
    parts = value if isinstance(value, list) else [value]
    if not parts:
        raise _bad("AND, OR and NOT take a list of at least one filter.")
    return [parse(part, reading) for part in parts]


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
    return Filter(
        condition,
        users,
        agents,
        narrows=any(part.narrows for part in parts),
        any_user=any(part.any_user for part in parts),
        only_notes=any(part.only_notes for part in parts),
    )


def _names(name: str, value: Any, *operators: str) -> frozenset[str]:
    if isinstance(value, dict) and len(value) == 1 and set(value) <= {"eq", "in", *operators}:
        (value,) = value.values()
    names = value if isinstance(value, list) else [value]
    if not names or not all(isinstance(each, str) and each != ANY for each in names):
        raise _bad(f"'{name}' takes a string or {{\"in\": [strings]}}, with no wildcard in a list.")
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


def _compared(name: str, column: str, value: Any) -> Q:
    if not isinstance(value, dict) or not value or set(value) - {"gt", "gte", "lt", "lte"}:
        raise _bad(f"'{name}' takes gt, gte, lt or lte.")
    bounds = {comparison: TimeField().run_validation(it) for comparison, it in value.items()}
    if "lte" in value and len(str(value["lte"])) <= len("2026-03-31"):  # a day includes itself
        bounds["lte"] += timedelta(days=1, microseconds=-1)
    return Q(**{f"{column}__{comparison}": bound for comparison, bound in bounds.items()})


def _bad(detail: str) -> Invalid:
    return Invalid(detail, field="filters")
