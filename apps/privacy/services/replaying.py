"""Brings a database that has been restored up to date with the ledger."""

from collections.abc import Callable
from datetime import datetime
from typing import Any
from uuid import UUID

from django.apps import apps
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import Q

from apps.audit import ledger
from apps.audit.models import LedgerEntry
from apps.core.locks import lock_until_commit
from apps.core.registry import Owner
from apps.privacy import holds
from apps.privacy.erasure import Erasure
from apps.privacy.models import Hold, Receipt
from apps.privacy.services import credentials, linking, people, tenants, undoing
from apps.privacy.services.facts import kind_of
from apps.privacy.services.personal import PersonalErasure, Repeat
from apps.privacy.services.repeating import cut_texts, erase_again
from apps.privacy.traces import text_hash, thread_named
from apps.webhooks.models import Webhook
from apps.workspaces import selectors, services
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import (
    Agent,
    ApiKey,
    Invitation,
    LinkedIdentity,
    Login,
    Member,
    Role,
    Subject,
    Workspace,
)
from apps.workspaces.services.subjects import store_pause

Kind = LedgerEntry.Kind


def catch_up(*, restore_erased: bool = False) -> int:
    """Apply the entries that the database has not seen, and return how many there were.

    ``restore_erased`` applies only those that take access away or settle a hold.
    """
    ledger.write_missing_files()
    entries = ledger.unapplied()
    if entries:  # so the database was restored, perhaps with tools of its own
        credentials.end_those_restored(before=entries[0].created_at)
    undone = {entry.receipt_id for entry in entries if entry.kind == Kind.UNDONE}
    made = Receipt.objects.filter(id__in=[entry.receipt_id for entry in entries])
    settled = undone | set(made.values_list("id", flat=True))
    for entry in entries:
        with transaction.atomic(), ledger.not_recording():
            lock_until_commit("ledger")
            if LedgerEntry.objects.filter(id=entry.id).exists():  # another process was first
                continue
            if entry.kind in _ALWAYS:
                _ALWAYS[entry.kind](entry)
            elif not (restore_erased or entry.receipt_id in settled):
                _erase_again(entry)
            entry.save(force_insert=True)
    holds.end_those_due()
    return len(entries)


def _erase_again(entry: LedgerEntry) -> None:
    if entry.kind == Kind.ROWS:
        _rows(entry)
    elif entry.kind == Kind.WORKSPACE:
        for workspace in Workspace.objects.filter(id__in=entry.ids):
            tenants.forget_workspace(Caller.system(workspace))
    else:
        for agent in Agent.objects.filter(id__in=[entry.agent_id]):
            _ERASURES[entry.kind](Caller.system(agent.workspace), agent, entry)


def _subject(agent: Agent, entry: LedgerEntry) -> Subject | None:
    """Not whoever has come since under the same identity."""
    same = Q(id__in=entry.ids) | Q(digest=entry.digest, created_at__lte=entry.created_at)
    return agent.subjects.filter(same).select_for_update().first()


def _as_before(entry: LedgerEntry) -> dict[str, Any]:
    request, final_at = entry.details.get("request"), entry.details.get("final_at")
    repeat = Repeat(entry.receipt_id or entry.id, final_at and datetime.fromisoformat(final_at))
    return {"request": request and UUID(request), "repeat": repeat}


def _fact(caller: Caller, agent: Agent, entry: LedgerEntry) -> None:
    if not entry.ids:  # a contact's
        cut_texts(Erasure(caller), entry, Owner.AGENT, agent.id)
    elif subject := _subject(agent, entry):
        erasure = PersonalErasure(caller, Identity.of(subject), subject, **_as_before(entry))
        target = erase_again(erasure, subject, entry)
        erasure.close(kind_of(erasure, target), target.notes, **target.as_json())


def _thread(caller: Caller, agent: Agent, entry: LedgerEntry) -> None:
    if subject := _subject(agent, entry):
        rows, hashes = set(entry.details["rows"]), set(entry.details["hashes"])
        for thread in subject.threads.filter(created_at__lte=entry.created_at):
            if str(thread.id) in rows or text_hash(entry.digest, thread_named(thread)) in hashes:
                people.forget_thread(caller, thread, **_as_before(entry))


def _user(caller: Caller, agent: Agent, entry: LedgerEntry) -> None:
    if subject := _subject(agent, entry):
        people.forget_subject(caller, Identity.of(subject), **_as_before(entry))
    elif entry.digest and not agent.subjects.filter(digest=entry.digest).exists():
        people.erase_traces(Erasure(caller), agent, [entry.digest])


def _subscriber(caller: Caller, agent: Agent, entry: LedgerEntry) -> None:
    for subscriber in agent.subscribers.filter(id__in=entry.ids):
        people.forget_subscriber(caller, subscriber)


def _agent(caller: Caller, agent: Agent, entry: LedgerEntry) -> None:
    tenants.forget_agent(caller, agent)


def _retention(caller: Caller, agent: Agent, entry: LedgerEntry) -> None:
    Agent.objects.filter(id=agent.id).update(retention_days=entry.details["days"])


def _rows(entry: LedgerEntry) -> None:
    apps.get_model(entry.details["model"])._base_manager.filter(id__in=entry.ids).delete()


def _key(entry: LedgerEntry) -> None:
    for key in ApiKey.objects.filter(id__in=entry.ids):
        services.revoke_key(Caller.system(key.workspace), key)


def _invitation(entry: LedgerEntry) -> None:
    Invitation.objects.filter(id__in=entry.ids).delete()


def _webhook(entry: LedgerEntry) -> None:
    Webhook.objects.filter(id__in=entry.ids).delete()


def _closed(entry: LedgerEntry) -> None:
    rows = apps.get_model(entry.details["model"])._base_manager.filter(id__in=entry.ids)
    if entry.details.get("removed"):
        rows.delete()
    if switches := entry.details["switches"]:
        rows.update(**dict.fromkeys(switches, False))
    if gone := entry.details.get("origins"):
        for origins in rows.values_list("allowed_origins", flat=True):
            rows.update(allowed_origins=[it for it in origins if ledger.keyed(it) not in gone])


def _pause(entry: LedgerEntry) -> None:
    for agent in Agent.objects.filter(id__in=[entry.agent_id]):
        store_pause(agent, entry.details["digests"], entry.details["paused"])


def _password(entry: LedgerEntry) -> None:
    """The ledger does not know the new password, so the login has none until it is set again."""
    Login.objects.filter(id__in=entry.ids).update(password=make_password(None))


def _member(entry: LedgerEntry) -> None:
    """Even the last admin, whose successor may have joined only after the backup."""
    for member in Member.objects.filter(id__in=entry.ids):
        member.delete()
        selectors.unused_logins().filter(id=member.login_id).delete()


def _role(entry: LedgerEntry) -> None:
    for member in Member.objects.filter(id__in=entry.ids):
        member.role = Role(entry.details["role"])
        member.save(update_fields=["role"])


def _unlinked(entry: LedgerEntry) -> None:
    for link in LinkedIdentity.objects.filter(id__in=entry.ids):
        caller = Caller.system(link.agent.workspace)
        linking.take_back(caller, services.lock_subject(caller, link.subject_id), link)


def _undone(entry: LedgerEntry) -> None:
    for hold in Hold.objects.filter(receipt_id__in=[entry.receipt_id]):
        undoing.reverse(Caller.system(hold.agent.workspace), hold)


def _final(entry: LedgerEntry) -> None:
    theirs = Hold.objects.filter(receipt_id__in=[entry.receipt_id])
    for hold in theirs:
        holds.end(Erasure(Caller.system(hold.agent.workspace)), theirs)


_ERASURES: dict[str, Callable[[Caller, Agent, LedgerEntry], None]] = {
    Kind.FACT: _fact,
    Kind.THREAD: _thread,
    Kind.USER: _user,
    Kind.SUBSCRIBER: _subscriber,
    Kind.AGENT: _agent,
    Kind.RETENTION: _retention,
}
_ALWAYS: dict[str, Callable[[LedgerEntry], None]] = {
    Kind.KEY: _key,
    Kind.INVITATION: _invitation,
    Kind.WEBHOOK: _webhook,
    Kind.CLOSED: _closed,
    Kind.PAUSE: _pause,
    Kind.PASSWORD: _password,
    Kind.CARRIED: lambda entry: None,  # the entry itself is what the widget looks for
    Kind.MEMBER: _member,
    Kind.ROLE: _role,
    Kind.UNLINKED: _unlinked,
    Kind.UNDONE: _undone,
    Kind.FINAL: _final,
}
