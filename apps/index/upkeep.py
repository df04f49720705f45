"""Background work: vectors that are missing or from another model, and the log of changes."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from apps.core import statements
from apps.index import embedding, services, sources
from apps.index.models import Change, Entry, Scope

BATCH = 128
ASK_AGAIN_AFTER = timedelta(minutes=30)
KEEP_CHANGES_FOR = timedelta(hours=1)
_IDENTITY = ("scope_id", "item_id", "kind", "version")

_COMPLETE = f"""
    WITH {services.NEXT_VERSION}
    UPDATE index_entry e SET version = logged.version, declined_at = NULL,
        vector = coalesce(made.vector, e.vector), model = coalesce(made.model, e.model),
        outline = coalesce(made.outline, e.outline)
    FROM logged, unnest(%s::bigint[], %s::bigint[], %s::bytea[], %s::integer[], %s::bytea[])
        AS made (id, version, vector, model, outline)
    WHERE e.id = made.id AND e.version = made.version RETURNING e.id
"""
# An entry's key and version, then its vector, model and outline, each None if it is to stay.
Made = tuple[int, int, bytes | None, int | None, bytes | None]


class Stored(NamedTuple):
    pk: int
    version: int
    model: int
    outline: bytes


@dataclass(frozen=True, slots=True)
class Progress:
    embedded: int
    waiting: int


def progress() -> Progress | None:
    """How many entries have a vector from the current model; None when no model is at hand."""
    if (model := embedding.model()) is None:
        return None
    waiting = _lacking(model.tag).filter(declined_at=None)
    return Progress(Entry.objects.filter(model=model.tag).count(), waiting.count())


def fill_vectors(seconds: float = 45.0, *, scope_id: UUID | None = None) -> int:
    """Embed, for about `seconds`, entries with no vector from the current model."""
    if (model := embedding.model()) is None:
        return 0
    deadline, filled = time.monotonic() + seconds, 0
    lacking = _lacking(model.tag).only(*_IDENTITY)
    if scope_id:
        lacking = lacking.filter(scope_id=scope_id)
    never_asked = lacking.filter(declined_at=None)
    for due in never_asked, lacking.filter(declined_at__lt=timezone.now() - ASK_AGAIN_AFTER):
        while time.monotonic() < deadline and (entries := list(due[:BATCH])):
            if (saved := _fill(entries)) is None:
                return filled
            filled += saved
    return filled


def fill_vectors_of(scope_id: UUID, ids: Sequence[UUID]) -> None:
    """Embed these items now, if they have no vector yet and a model is at hand."""
    if model := embedding.model():
        entries = Entry.objects.filter(scope_id=scope_id, item_id__in=ids).exclude(model=model.tag)
        _fill(list(entries.only(*_IDENTITY)))


def prune_changes() -> int:
    """A scope's latest change stays, since an idle cache resumes from it."""
    is_latest = Scope.objects.filter(id=OuterRef("scope_id"), version=OuterRef("version"))
    old = Change.objects.filter(created_at__lt=timezone.now() - KEEP_CHANGES_FOR)
    return old.filter(~Exists(is_latest)).delete()[0]


def _lacking(tag: int) -> QuerySet[Entry]:
    # Two ranges rather than "not equal", which could not use the index.
    return Entry.objects.filter(Q(model__lt=tag) | Q(model__gt=tag), kind__in=list(sources.loaders))


def _fill(entries: Sequence[Entry]) -> int | None:
    """How many of the entries got a vector; None when no model is at hand."""
    texts = _load_texts(entries)
    wanted = [entry for entry in entries if entry.item_id in texts]
    spoken = [entry.kind in sources.spoken_kinds for entry in wanted]
    if (made := services.make_vectors([texts[entry.item_id] for entry in wanted], spoken)) is None:
        return None
    for entry, vector in zip(wanted, made[0], strict=True):
        entry.vector, entry.model = vector, made[1]
    for entry in entries:  # one by one, so that no lock is held while waiting for another
        if entry.item_id not in texts:
            Entry.objects.filter(pk=entry.pk).update(declined_at=timezone.now())
    return _save_vectors(wanted)


def _load_texts(entries: Iterable[Entry]) -> dict[UUID, str]:
    by_kind = defaultdict(list)
    for entry in entries:
        by_kind[entry.kind].append(entry.item_id)
    texts: dict[UUID, str] = {}
    for kind, ids in by_kind.items():
        texts |= sources.loaders[kind](ids)
    return texts


def _save_vectors(entries: Sequence[Entry]) -> int:
    saved, scope_of = 0, attrgetter("scope_id")
    for scope_id, of_scope in groupby(sorted(entries, key=scope_of), scope_of):
        made = [(it.pk, it.version, bytes(it.vector), it.model, None) for it in of_scope]
        saved += complete(scope_id, made)
    return saved


def complete(scope_id: UUID, made: Sequence[Made]) -> int:
    """An entry that was rewritten or erased while this was being made for it is left alone."""
    if not made:
        return 0
    return len(statements.run(_COMPLETE, [scope_id, *map(list, zip(*made, strict=True))]))
