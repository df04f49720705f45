"""What every erasure of one person's memory goes through, whatever it takes."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from apps.audit import ledger
from apps.conversations.models import Message
from apps.core.ids import uuid7
from apps.memories.services.summaries import withdraw_summaries
from apps.privacy import holds
from apps.privacy.erasure import Erasure
from apps.privacy.models import Receipt
from apps.privacy.services import requests
from apps.privacy.snapshots import Snapshot
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Subject
from apps.workspaces.selectors import links_of
from apps.workspaces.services.subjects import check_still_named

_IN_LEDGER = {Receipt.Kind.USER: ledger.Kind.USER, Receipt.Kind.THREAD: ledger.Kind.THREAD}


@dataclass(frozen=True)
class Repeat:
    """An erasure that is made again keeps its receipt and its time to be undone."""

    receipt_id: UUID
    final_at: datetime | None


def lock_person(caller: Caller, who: Identity) -> Subject | None:
    """Lock their subject, then their holds."""
    caller.require(Ability.WRITE_MEMORY)
    access.check_identity(caller, who)
    theirs = who.agent.subjects.filter(digest=who.digest).select_for_update(no_key=True)
    subject = theirs.first()
    list(holds.of(who).order_by("id").select_for_update().values_list("id"))
    if who.link or not subject:
        check_still_named(who)
    return subject or theirs.first()  # an undo may have brought them back meanwhile


class PersonalErasure(Erasure):
    """Start it under ``lock_person``, erase, and ``close`` it.

    ``request`` is the message that it was read from. Reading can err, so it can then be undone.
    """

    settles_requests = True  # the person's own that were left open

    def __init__(
        self,
        caller: Caller,
        who: Identity,
        subject: Subject | None,
        *,
        request: UUID | None = None,
        repeat: Repeat | None = None,
        whole: bool = False,
    ) -> None:
        super().__init__(caller)
        self._who, self._subject, self._repeat = who, subject, repeat
        self._subject_id = subject.id if subject else None
        self._linked = dict(links_of(who).values_list("digest", "id"))
        self._final_at = repeat.final_at if repeat else None
        if request and who.agent.undo_hours and not repeat:
            self._final_at = timezone.now() + timedelta(hours=who.agent.undo_hours)
        self._request = request
        # Any of them may hold the fact in other words. Going first, they stay out of a hold.
        self._summaries = withdraw_summaries(subject) if subject else 0
        self._snapshot = self._final_at and Snapshot(who, self._subject_id, whole=whole)

    @property
    def can_be_undone(self) -> bool:
        return bool(self._snapshot)

    def close(self, kind: Receipt.Kind, object_ids: Collection[UUID] = (), **asked: Any) -> Receipt:
        """``asked`` is sealed with what went."""
        who = self._who
        if self._summaries and any(self.counts.values()):
            self.counts["summaries"] += self._summaries
        took_a_part = kind != Receipt.Kind.USER and any(self.counts.values())
        if self._subject and took_a_part and self.settles_requests:
            requests.settle(self._subject)
        if not self._snapshot:
            holds.end(self, holds.of(who))
        receipt_id = self._repeat.receipt_id if self._repeat else uuid7()
        receipt = Receipt.objects.filter(id=receipt_id).first() or self.receipt(
            kind,
            object_ids,
            id=receipt_id,
            agent_id=who.agent.id,
            subject_id=self._subject_id,
            standing=who.standing if self._request or self._final_at else "",
            final_at=self._final_at,
        )
        if self._snapshot:
            changes = self._snapshot.changes()
            for label, row in changes.deleted:
                if label == Message._meta.label and row["id"] == str(self._request):
                    row["processed_at"] = timezone.now()  # or an undo would have it read again
            holds.seal(receipt, who, holds.Held(changes, asked, self._request), list(self._linked))
        if not self._repeat:
            self.enter_in_ledger(receipt)
        return receipt

    def enter_in_ledger(self, receipt: Receipt) -> None:
        """Once for each identity, since a backup or a file may be older than their link."""
        is_whole = receipt.kind == Receipt.Kind.USER
        if not (is_whole or any(self.counts.values())):
            return
        for digest, id_ in {self._who.digest: self._subject_id, **self._linked}.items():
            held = {"request": self._request, "final_at": self._final_at}
            details = {} if digest in self._linked else held
            ledger.record(
                _IN_LEDGER.get(Receipt.Kind(receipt.kind), ledger.Kind.FACT),
                filter(None, [id_]),
                agent=self._who.agent,
                digest=digest,
                receipt_id=receipt.id,
                details=details if is_whole else details | self.traces.as_dict(digest),
            )
