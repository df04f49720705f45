"""Erases a fact again from rows that are older than its erasure, from its entry in the ledger."""

from uuid import UUID

from django.db.models import Q

from apps.audit.models import LedgerEntry
from apps.conversations.models import Message
from apps.core.registry import Owner
from apps.memories.models import Note
from apps.privacy import tables
from apps.privacy.erasure import Erasure
from apps.privacy.services import profiles
from apps.privacy.services.facts import Target, erase_facts
from apps.privacy.services.notes import delete_notes
from apps.privacy.services.words import reindex
from apps.privacy.traces import cut_again, text_hash
from apps.workspaces.models import Subject


def erase_again(erasure: Erasure, subject: Subject, entry: LedgerEntry, about: str = "") -> Target:
    """``about`` has the wordings of notes that an import left out. The caller holds the lock."""
    rows, hashes = set(map(UUID, entry.details["rows"])), set(entry.details["hashes"])
    for message in cut_texts(erasure, entry, Owner.SUBJECT, subject.id):
        reindex(erasure, subject, message)
    of_guests = subject.messages.filter(id__in=rows, by_owner=False)
    erasure.delete(of_guests, index_scope=subject.id)
    older = subject.notes.filter(Q(id__in=rows) | Q(key="", created_at__lte=entry.created_at))
    # A merge went as a side effect, or else with all its sources. It must not take them along.
    notes = [
        id_
        for id_, text in older.exclude(source=Note.Source.MERGED).values_list("id", "text")
        if id_ in rows or text_hash(entry.digest, text) in hashes
    ]
    target = Target(notes=notes, about=about, keep_other_keys=True)
    if entry.kind == LedgerEntry.Kind.FACT:
        erase_facts(erasure, subject, target, until=entry.created_at)
    delete_notes(erasure, subject, rows)
    for row in profiles.rows(subject):
        items = profiles.every_item(row)
        named = (it for it in items if text_hash(entry.digest, profiles.named(row, it)) in hashes)
        if row.last_said_at <= entry.created_at and (gone := items if row.id in rows else [*named]):
            profiles.erase_items(erasure, row, gone)
    return target


def cut_texts(erasure: Erasure, entry: LedgerEntry, owner: Owner, owner_id: UUID) -> list[Message]:
    """Make the entry's cuts in one owner's rows, and return the messages among them."""
    owned = {table.model._meta.label: table for table in tables.owned_by(owner)}
    changed = []
    for cut in (cut for cut in entry.details["cuts"] if cut["model"] in owned):
        for row in owned[cut["model"]].rows(owner_id).filter(id=cut["id"]):
            if erasure.rewrite(row, **{cut["column"]: cut_again(getattr(row, cut["column"]), cut)}):
                changed.append(row)
    return [row for row in changed if isinstance(row, Message)]
