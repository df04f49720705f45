"""A person at a glance, their identities, and what their agent saw."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse

from apps import llm
from apps.audit import services as audit
from apps.conversations.selectors import readable_messages
from apps.core.errors import NotFound
from apps.dashboard.selectors import recalls as log
from apps.dashboard.selectors.glance import NOTES_READ
from apps.dashboard.selectors.glance import glance as glance_of
from apps.dashboard.views.people.base import Person, person_page
from apps.privacy import services as privacy
from apps.privacy.services.linking import UNVOUCHED
from apps.recall.items import Item, Kind
from apps.workspaces import access
from apps.workspaces.callers import Ability
from apps.workspaces.identities import Identity
from apps.workspaces.models import Channel
from apps.workspaces.pages.base import FORM, PageRequest, go_to, page_from, problems_in
from apps.workspaces.selectors import identities_of

RECALLS_PER_PAGE = 10
TURN_SHOWN = 4  # messages
TOPICS = {
    "name": "Name",
    "language": "Language",
    "home": "Home",
    "work": "Work",
    "need": "Needs",
    "style": "Style",
    "like": "Likes",
}


class IdentityForm(forms.Form):
    channel = forms.ChoiceField(choices=[it for it in Channel.choices if it[0] not in UNVOUCHED])
    user = forms.CharField(
        label="Their id there",
        help_text="The id, number or address that your agent sends as user.",
        widget=forms.TextInput({"autofocus": True, "autocomplete": "off"}),
    )


class TurnForm(forms.Form):
    message = forms.UUIDField(required=False)


@person_page(Ability.READ_MEMORY)
def glance(request: PageRequest, person: Person) -> HttpResponse:
    found = glance_of(person.caller, person.who)
    return person.render(
        request,
        "glance",
        tab="glance",
        glance=found,
        card_notes=_by_topic([item for item in found.card if item.kind is Kind.NOTE]),
        card_values=list(_values(found.card)),
        notes_read=NOTES_READ,
        identities=[(it, Channel(it.channel).label) for it in _identities(person)],
        is_linkable=person.who.channel not in UNVOUCHED,
        has_model=llm.is_configured(),
    )


@person_page(Ability.WRITE_MEMORY, methods=FORM)
def link(request: PageRequest, person: Person) -> HttpResponse:
    form, who = IdentityForm(request.POST or None), person.who
    if form.is_valid():
        with problems_in(form):
            named = {**form.cleaned_data, "subscriber": who.subscriber or None}
            joined = privacy.link(
                person.caller, who, access.identify(person.caller, who.agent, **named)
            )
            messages.success(request, "Linked. Both identities now reach this memory.")
            return _open(request, person, joined)
    return person.render(request, "dialogs/link", form=form)


@person_page(Ability.WRITE_MEMORY, methods=("POST",))
def unlink(request: PageRequest, person: Person, digest: str) -> HttpResponse:
    leaving = next((it for it in _identities(person) if it.digest == digest), None)
    if leaving is None:
        raise NotFound("That identity is not linked to this user.")
    staying = privacy.unlink(person.caller, person.who, leaving)
    messages.success(request, "Unlinked. Each side keeps what came through it.")
    return _open(request, person, staying)


@person_page(Ability.READ_MEMORY)
def recalls(request: PageRequest, person: Person) -> HttpResponse:
    asked, context = TurnForm(request.GET), dict[str, Any]()
    if not asked.is_valid():
        raise NotFound("There is no such message.")
    if message_id := asked.cleaned_data["message"]:
        context = _turn(person, message_id)
    entries = log.recalls_of(person.caller, person.who, context.get("message"))
    listed = page_from(request, entries, limit=RECALLS_PER_PAGE)
    told = log.told(person.caller, person.who, listed.rows)
    return person.render(request, "recalls", tab="recalls", page=listed, recalls=told, **context)


def _by_topic(notes: list[Item]) -> list[tuple[str, list[Item]]]:
    """Under why each is on the card."""
    rows: dict[str, list[Item]] = {label: [] for label in (*TOPICS.values(), "Pinned")}
    for note in notes:
        otherwise = "Pinned" if note.details["pinned"] else note.details["note_kind"].capitalize()
        rows.setdefault(TOPICS.get(note.details["topic"], otherwise), []).append(note)
    return [row for row in rows.items() if row[1]]


def _values(card: list[Item]) -> Iterator[tuple[str, str, Item]]:
    """Each with its name. One item holds both the stage and the goals."""
    for item in card:
        if item.kind is Kind.PROFILE:
            for part in [item.text] if item.details.get("field") else item.text.split("; ", 1):
                name, _, value = part.partition(": ")
                yield name, value, item


def _turn(person: Person, message_id: UUID) -> dict[str, Any]:
    theirs = readable_messages(person.caller).filter(subject=person.subject_id)
    message = access.one(theirs, id=message_id)
    turn = list(log.turn_of(message).filter(role__in=("user", "assistant"))[:TURN_SHOWN])
    audit.retrieved(person.caller, "thread.read", [it.id for it in turn], **person.audit_ids)
    return {"message": message, "turn": turn}


def _identities(person: Person) -> list[Identity]:
    return identities_of(person.caller, person.who)


def _open(request: PageRequest, person: Person, who: Identity) -> HttpResponse:
    """Linking can move the memory to the other identity's page."""
    subject = access.find_subject(person.caller, who)
    return go_to(
        request, "user:glance", who.agent.slug, subject.id if subject else person.subject_id
    )
