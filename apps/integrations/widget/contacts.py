"""The plain widget's contacts and transcripts. They are records for the owner, and not memory."""

from collections.abc import Sequence
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.audit import ledger
from apps.audit import services as audit
from apps.core.errors import NotFound
from apps.core.registry import Owner
from apps.core.tokens import digest_of
from apps.integrations.models import Contact, ContactMessage
from apps.language import reader
from apps.language.quoting import own_words
from apps.language.sentences import sentence_spans
from apps.privacy.erasure import Erasure
from apps.privacy.models import Receipt
from apps.privacy.redaction import FORGOTTEN, Fact, Statement, content_of, is_blank, terms_of
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent, Standing

NAME_CHARS, EMAIL_CHARS = 200, 254
_SENTENCES = 8
_DETAILS = (
    reader.Field("name", "text", "The user's own name"),
    reader.Field("email", "text", "The user's own email address"),
)


def all_contacts(caller: Caller) -> QuerySet[Contact]:
    """For whoever may read the owner-side users. Expired ones too, so that they can be erased."""
    if caller.pin or Standing.DIRECT not in caller.reach:
        raise NotFound("There are no such contacts.")
    return Contact.objects.filter(agent__in=access.agents(caller))


def contacts(caller: Caller, agent: Agent) -> QuerySet[Contact]:
    access.check_agent(caller, agent)
    return all_contacts(caller).filter(Contact.RULE.kept(agent), agent=agent)


def with_token(agent: Agent, visitor: str) -> QuerySet[Contact]:
    return agent.contacts.filter(token_digest=digest_of(visitor))


def transcript(contact: Contact) -> QuerySet[ContactMessage]:
    return contact.messages.filter(ContactMessage.RULE.kept(contact.agent))


def record_read(caller: Caller, agent: Agent, event: str, rows: Sequence[Contact]) -> None:
    audit.retrieved(caller, event, [row.id for row in rows], agent_id=agent.id)


def add_visitors_words(caller: Caller, agent: Agent, visitor: str, text: str) -> Contact:
    """The text has its secrets masked."""
    offered = _details_in(text) if agent.remembers and agent.auto_extract else {}
    with transaction.atomic():
        contact, _ = agent.contacts.update_or_create(
            token_digest=digest_of(visitor), defaults={"last_seen_at": timezone.now(), **offered}
        )
        _add(caller, contact, "user", text)
    return contact


@transaction.atomic
def add_reply(caller: Caller, contact: Contact, text: str) -> None:
    """Unless the contact was erased while the model was answering."""
    if Contact.objects.select_for_update().filter(id=contact.id).exists():
        _add(caller, contact, "assistant", text)


def preview_forgetting(contact: Contact) -> dict[str, int]:
    return {"contacts": 1, "contact_messages": contact.messages.count()}


def forget_contact(caller: Caller, contact: Contact) -> Receipt:
    caller.require(Ability.WRITE_MEMORY)
    return erase(caller, contact.agent, all_contacts(caller).filter(id=contact.id))


@transaction.atomic
def erase(caller: Caller, agent: Agent, rows: QuerySet[Contact]) -> Receipt:
    """The caller must have a right to these rows."""
    ids, erasure = list(rows.select_for_update().values_list("id", flat=True)), Erasure(caller)
    erasure.delete(agent.contacts.filter(id__in=ids), owner=Owner.AGENT)
    ledger.record_deletion(Contact, ids, agent)
    return erasure.receipt(Receipt.Kind.USER, ids, agent_id=agent.id)


@transaction.atomic
def forget_words(
    caller: Caller, agent: Agent, visitor: str, gone: Sequence[Statement], kept: Sequence[str]
) -> None:
    """Cut a forgotten fact out of a visitor's transcript and contact entry."""
    fact, erasure = Fact(gone, list(map(content_of, kept))), Erasure(caller)
    for contact in with_token(agent, visitor).select_for_update():
        before = ""  # what is left of the message before, if it was cut
        for message in contact.messages.order_by("id").iterator():
            is_reply = bool(before) and message.role == "assistant"
            content = fact.cut(message.content, fact.is_touched if is_reply else fact.has_key)
            content = FORGOTTEN if is_reply and is_blank(before) else content
            before = content if content != message.content else ""
            if before:
                erasure.rewrite(message, content=content)
        for detail in ("name", "email"):
            if terms_of(getattr(contact, detail)) & fact.key:
                erasure.rewrite(contact, **{detail: ""})
        if erasure.counts:
            ledger.record(ledger.Kind.FACT, agent=agent, details=erasure.traces.as_dict())
            erasure.receipt(Receipt.Kind.WORDS, [contact.id], agent_id=agent.id)


def _add(caller: Caller, contact: Contact, role: str, text: str) -> None:
    message = contact.messages.create(role=role, content=text)
    audit.stored(caller, "contact.store", [contact.id, message.id], agent_id=contact.agent_id)


def _details_in(text: str) -> dict[str, str]:
    """A name or an address that the visitor gives as their own."""
    details = {}
    with suppress(reader.Unavailable, ValidationError):
        # The model finds a name more surely in a sentence by itself.
        own = own_words(text)
        parts = [own[start:end] for start, end in sentence_spans(own)[:_SENTENCES]]
        filled = (it for part in parts for it in reader.fill(part, "", _DETAILS, timezone.now()))
        found = {it.name: it.value for it in filled}
        if "name" in found:
            details["name"] = found["name"][:NAME_CHARS]
        validate_email(email := found.get("email", "")[:EMAIL_CHARS])
        details["email"] = email
    return details
