from itertools import pairwise
from uuid import UUID

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase

from apps.audit import services as audit
from apps.conversations import selectors
from apps.conversations.models import Thread
from apps.dashboard.selectors.lists import threads_with_openings
from apps.dashboard.views.people.base import Person, person_page
from apps.dashboard.views.receipts import show_receipt
from apps.knowledge import selectors as knowledge
from apps.knowledge import services as documents
from apps.knowledge.downloads import download
from apps.knowledge.models import Document
from apps.learning import selectors as learning
from apps.memories import selectors as memories
from apps.memories.services.teaching import why_not_remembered
from apps.privacy import previews
from apps.privacy.services import forget_thread
from apps.workspaces import access
from apps.workspaces.callers import Ability
from apps.workspaces.pages.base import FORM, ROWS_PER_PAGE, PageRequest, go_to, page_from, reload


class PlaceForm(forms.Form):
    start = forms.IntegerField(min_value=0, max_value=2**30)


@person_page(Ability.READ_MEMORY)
def threads(request: PageRequest, person: Person) -> HttpResponse:
    listed = page_from(request, threads_with_openings(person.caller, person.who))
    audit.retrieved(person.caller, "thread.list", [it.id for it in listed.rows], **person.audit_ids)
    return person.render(request, "threads", tab="threads", page=listed)


@person_page(Ability.READ_MEMORY)
def thread(request: PageRequest, person: Person, thread_id: UUID) -> HttpResponse:
    found = access.one(_threads(person), id=thread_id)
    place = PlaceForm(request.GET)
    start = place.cleaned_data["start"] if place.is_valid() else 0
    end = start + ROWS_PER_PAGE
    said = selectors.readable_messages(person.caller).filter(
        thread=found, position__range=(start, end - 1)
    )
    rows = list(said.order_by("position").prefetch_related("evidence__note", "feedback"))
    summary = memories.summaries(person.caller).filter(thread=found).first()
    ids = [row.id for row in (*rows, summary) if row]
    audit.retrieved(person.caller, "thread.read", ids, **person.audit_ids)
    return person.render(
        request,
        "thread",
        tab="threads",
        thread=found,
        said=rows,
        summary=summary,
        teachable={row.id for row in rows if not why_not_remembered(row)},
        answered={one.id for one, following in pairwise(rows) if following.role != one.role},
        start=start,
        earlier=max(start - ROWS_PER_PAGE, 0),
        later=end if end < found.length else None,
        review=learning.reviews(person.caller).filter(thread=found).first(),
    )


@person_page(Ability.WRITE_MEMORY, methods=FORM)
def forget(request: PageRequest, person: Person, thread_id: UUID) -> HttpResponse:
    found = access.one(_threads(person), id=thread_id)
    if request.method == "POST":
        show_receipt(request, forget_thread(person.caller, found))
        return go_to(request, person.url("threads"))
    going = previews.of_thread(person.caller, found)
    return person.render(request, "dialogs/forget_thread", going=going, counts=going.counts)


@person_page(Ability.READ_MEMORY)
def attachments(request: PageRequest, person: Person) -> HttpResponse:
    listed = page_from(request, _attachments(person))
    ids = [row.id for row in listed.rows]
    audit.retrieved(person.caller, "attachment.list", ids, **person.audit_ids)
    return person.render(request, "attachments", tab="attachments", page=listed)


@person_page(Ability.READ_MEMORY)
def attachment(request: PageRequest, person: Person, document_id: UUID) -> HttpResponseBase:
    document = access.one(_attachments(person), id=document_id)
    audit.retrieved(person.caller, "attachment.download", [document.id], **person.audit_ids)
    return download(document)


@person_page(Ability.WRITE_MEMORY, methods=FORM)
def delete_attachment(request: PageRequest, person: Person, document_id: UUID) -> HttpResponse:
    document = access.one(_attachments(person), id=document_id)
    if request.method == "POST":
        documents.delete_document(person.caller, document)
        return reload(request, person.url("attachments"))
    audit.retrieved(person.caller, "attachment.read", [document.id], **person.audit_ids)
    return person.render(request, "dialogs/delete_attachment", document=document, counts={})


def _threads(person: Person) -> QuerySet[Thread]:
    return selectors.threads_of(person.caller, person.who)


def _attachments(person: Person) -> QuerySet[Document]:
    return knowledge.attachments(person.caller).filter(subject=person.subject_id)
