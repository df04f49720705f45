"""Stores staged messages, a batch in each transaction, without what has been erased since."""

import io
import json
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from typing import IO, Any

from django.db import transaction
from django.utils import timezone

from apps.audit import services as audit
from apps.conversations.models import Thread
from apps.conversations.services import add_messages
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.language.reader import Unavailable
from apps.privacy.traces import message_named, thread_named
from apps.transfer.services import uploads
from apps.transfer.services.erased import OVERLAP, Erased, Since
from apps.transfer.services.history import forgotten
from apps.transfer.services.history.assistants import Json
from apps.transfer.services.history.staging import staged
from apps.transfer.services.layout import Imported, Progress
from apps.workspaces import access
from apps.workspaces.api.serializers import EARLIEST
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent
from apps.workspaces.services import check_may_learn


def import_at_once(
    caller: Caller,
    file: IO[bytes],
    agent: Agent | None,
    who: Identity | None,
    restore_erased: bool,
    progress: Progress | None,
) -> Imported:
    started = timezone.now()
    with staged(caller, file, agent, who) as batches:
        assert agent
        store, size = _Store(caller, agent, who, started, restore_erased), _size_of(batches)
        for line in iter(batches.readline, b""):
            store.add(line, lambda: True)
            if progress:
                progress(batches.tell(), size)
    return store.close()


def import_a_slice(
    job: Job, caller: Caller, who: Identity | None, upload: uploads.Received
) -> dict[str, Any] | jobs.Next:
    """The first puts the batches in the upload's place. Progress is counted in their bytes."""
    if not upload.is_staged:
        with staged(caller, upload.open(), upload.agent, who) as batches, transaction.atomic():
            upload.replace_by_staged(batches)
            jobs.advance(job, 0, _size_of(batches), vars(Imported()))
        return jobs.Next.SLICE
    assert upload.agent
    restore_erased, batches = upload.options.get("restore_erased", False), upload.open()
    store = _Store(caller, upload.agent, who, job.created_at, restore_erased)
    store.result = Imported(**{name: Counter(job.result[name]) for name in vars(store.result)})

    def advance() -> bool:
        return jobs.advance(job, batches.tell(), job.total, vars(store.result))

    batches.seek(job.done)
    for line in iter(batches.readline, b""):
        try:
            if not store.add(line, advance):
                return jobs.Next.NOTHING
        except Unavailable:
            raise jobs.NotYet("The built-in model has not been downloaded yet.") from None
        if jobs.slice_is_over(job):
            return jobs.Next.SLICE
    return vars(store.close())


class _Store:
    def __init__(
        self,
        caller: Caller,
        agent: Agent,
        who: Identity | None,
        started: datetime,
        restore_erased: bool,
    ) -> None:
        self._caller, self._agent, self._who, self._started = caller, agent, who, started
        self._event = "file.import_erased" if restore_erased else "file.import"
        # An erasure that is made while the import runs holds in either case.
        made_at = started + OVERLAP if restore_erased else None
        self._since = Since(caller.workspace_id, made_at, ignored=False)
        self.result = Imported()

    def add(self, line: bytes, advance: Callable[[], bool]) -> bool:
        """``advance`` runs in the batch's transaction, and refuses it if the job was closed."""
        batch = json.loads(line)
        turn, messages = batch["turn"], batch["messages"]
        named = [turn.pop(name, None) for name in ("user", "channel", "subscriber")]
        for message in messages:
            message["at"] = message.get("at") and datetime.fromisoformat(message["at"])
        while True:
            who = self._who or access.identify(self._caller, self._agent, *named)
            gone, there = self._since.of_user(who), self._stored(who, turn["thread"], messages)
            new = [it for it in messages if it["id"] not in (there or ())]
            wanted = self._spared(who, gone, turn["thread"], new)  # slow, so before the lock
            with transaction.atomic():
                added = self._save(who, turn, wanted) if wanted else 0
                if self._since.of_user(who).entries != gone.entries:
                    transaction.set_rollback(True)
                    continue
                self.result.added += Counter(
                    threads=int(there is None and added > 0), messages=added
                )
                self.result.skipped += Counter(messages=len(new) - len(wanted))
                repeats = len(messages) - len(new) + len(wanted) - added
                self.result.already_there += Counter(messages=repeats)
                if not (goes_on := advance()):
                    transaction.set_rollback(True)
                return goes_on

    def close(self) -> Imported:
        counts = dict(self.result.added)
        audit.stored(self._caller, self._event, agent_id=self._agent.id, counts=counts)
        return self.result

    def _stored(self, who: Identity, name: str, messages: list[Json]) -> set[str] | None:
        """The ids that the thread has of these; None if there is no such thread."""
        subject = access.find_subject(self._caller, who)
        if not (thread := subject and subject.threads.filter(name=name).first()):
            return None
        found = thread.messages.filter(external_id__in=[it["id"] for it in messages])
        return set(found.exclude(external_id="").values_list("external_id", flat=True))

    def _spared(self, who: Identity, gone: Erased, name: str, messages: list[Json]) -> list[Json]:
        if not gone.entries:
            return messages
        thread = thread_named(Thread(name=name))
        # The file has no date, so each message counts from its own, or else as old.
        dated = ((it, min(it["at"] or EARLIEST, self._started)) for it in messages)
        kept = [
            (it, at)
            for it, at in dated
            if not (gone.took_user(at) or gone.took_text(thread, at))
            and not gone.took_text(message_named(name, it["id"]), at)
        ]
        return forgotten.without_facts(who.agent, gone, kept)

    def _save(self, who: Identity, turn: Json, messages: list[Json]) -> int:
        stored = add_messages(self._caller, who, messages=messages, imported=True, **turn).messages
        check_may_learn(who)  # under the lock; said while paused, they could never be learned from
        return sum(bool(message.external_id) for message in stored)


def _size_of(file: IO[bytes]) -> int:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    return size
