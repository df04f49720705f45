"""Finds what an erasure changed, by comparing a person's rows before and after it.

So no store has to know that an erasure can be undone, and a new store is covered once declared.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

import orjson
from django.db import models
from django.db.models import Model, QuerySet

from apps.conversations.models import Message, OpenRequest
from apps.core.registry import Owner
from apps.privacy import tables
from apps.workspaces.identities import Identity
from apps.workspaces.models import ApiKey, Subscriber
from apps.workspaces.selectors import digests_of

Row = dict[str, Any]  # as JSON has it, by column


@dataclass
class Changes:
    """Each row beside the label of its model, parents first."""

    deleted: list[tuple[str, Row]] = field(default_factory=list)
    changed: list[tuple[str, Row, Row]] = field(default_factory=list)  # before and after
    added: list[tuple[str, str]] = field(default_factory=list)  # by id


class Snapshot:
    """Take it under the person's lock. ``whole`` adds what names them outside their stores."""

    def __init__(self, who: Identity, subject_id: UUID | None, *, whole: bool) -> None:
        self._watched = list(_watched(who, [subject_id] if subject_id else [], whole))
        self._before = dict(self._read())

    def changes(self) -> Changes:
        changes, left = Changes(), dict(self._before)
        for (label, id_), now in self._read():
            if (then := left.pop((label, id_), None)) is None:
                changes.added.append((label, str(id_)))
            elif then != now:
                changes.changed.append((label, orjson.loads(then), orjson.loads(now)))
        changes.deleted = [(label, orjson.loads(row)) for (label, _), row in left.items()]
        return changes

    def _read(self) -> Iterator[tuple[tuple[str, UUID], bytes]]:
        for rows, columns in self._watched:
            for row in rows.order_by("id").values(*columns).iterator(500):
                yield (rows.model._meta.label, row["id"]), orjson.dumps(row)


def _watched(
    who: Identity, subjects: list[UUID], whole: bool
) -> Iterator[tuple[QuerySet[Any], list[str]]]:
    digests = digests_of(who) if whole else []
    if whole:
        yield who.agent.subscribers.filter(external_id=who.subscriber), _columns(Subscriber)
        yield (
            ApiKey.objects.filter(agent=who.agent, pinned_digest__in=digests),
            ["id", "pinned_user"],
        )
    for table in tables.owned_by(Owner.SUBJECT):
        if table.exported and table.model is not OpenRequest:
            rows = tables.rows_of(table, subjects)
            yield rows, _columns(table.model)
            for link in tables.shared_links_to(table.model):
                shared = link.model._base_manager
                linked = shared.filter(**{f"{link.name}__in": rows}).values_list("id", flat=True)
                yield shared.filter(id__in=list(linked)), _links(link.model)
    if whole:
        as_guest = Message.objects.filter(subject__agent=who.agent, guest_digest__in=digests)
        yield as_guest.exclude(guest_digest="").exclude(subject__in=subjects), _columns(Message)


def _columns(model: type[Model]) -> list[str]:
    """Binary columns are worked out from the text, and will be again."""
    return [it.attname for it in model._meta.fields if not isinstance(it, models.BinaryField)]


def _links(model: type[Model]) -> list[str]:
    return ["id", *(column.attname for column in model._meta.fields if column.is_relation)]
