"""Where citations of anything but a note lead."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render

from apps.audit import services as audit
from apps.conversations.selectors import readable_messages
from apps.dashboard.views.people.base import Person, cited_page
from apps.knowledge import selectors as knowledge
from apps.knowledge.models import Passage
from apps.memories import selectors as memories
from apps.schemas import selectors as profiles
from apps.teams import selectors as teams
from apps.workspaces import access
from apps.workspaces.callers import Ability
from apps.workspaces.pages.base import ROWS_PER_PAGE, PageRequest

shared_page = cited_page(Ability.READ_SHARED, Ability.READ_MEMORY)


@cited_page(Ability.READ_MEMORY)
def message(request: PageRequest, item_id: UUID) -> HttpResponse:
    found = access.one(readable_messages(request.caller).defer("content"), id=item_id)
    thread = Person.of(request.caller, found.subject_id).url("thread", found.thread_id)
    start = found.position - found.position % ROWS_PER_PAGE
    return redirect(f"{thread}?start={start}#message-{found.id}")


@cited_page(Ability.READ_MEMORY)
def profile(request: PageRequest, item_id: UUID) -> HttpResponse:
    row = profiles.progress(request.caller).filter(id=item_id).first()
    subject_id = (row or access.one(profiles.values(request.caller), id=item_id)).subject_id
    return redirect(f"{Person.of(request.caller, subject_id).url('profile')}#value-{item_id}")


@cited_page(Ability.READ_MEMORY)
def summary(request: PageRequest, item_id: UUID) -> HttpResponse:
    found = access.one(memories.summaries(request.caller), id=item_id)
    person = Person.of(request.caller, found.subject_id)
    audit.retrieved(request.caller, "summary.read", [found.id], **person.audit_ids)
    source = person.url("thread", found.thread_id) if found.thread_id else person.url("notes")
    tab = "threads" if found.thread_id else "notes"
    return person.render(request, "summary", tab=tab, summary=found, source=source)


@shared_page
def passage(request: PageRequest, item_id: UUID) -> HttpResponse:
    caller = request.caller
    passages = Passage.objects.select_related("document__agent").defer("document__text")
    attached = passages.filter(document__in=knowledge.attachments(caller), id=item_id).first()
    if attached:
        person = Person.of(caller, attached.document.scope_id)
        audit.retrieved(caller, "passage.read", [attached.id], **person.audit_ids)
        return person.render(request, "passage", tab="attachments", passage=attached)
    if not caller.can(Ability.READ_SHARED):
        return _not_about_them(request)
    found = access.one(passages.filter(document__in=knowledge.all_knowledge(caller)), id=item_id)
    return _show(request, "passage", found, agent=found.document.agent)


@shared_page
def entry(request: PageRequest, item_id: UUID) -> HttpResponse:
    if not request.caller.can(Ability.READ_SHARED):
        return _not_about_them(request)
    entries = teams.all_entries(request.caller).select_related("team")
    return _show(request, "entry", access.one(entries, id=item_id))


@shared_page
def project(request: PageRequest, item_id: UUID) -> HttpResponse:
    if not request.caller.can(Ability.READ_SHARED):
        return _not_about_them(request)
    statements = memories.project_context(request.caller)
    return _show(request, "project", access.one(statements, id=item_id))


def _show(request: PageRequest, kind: str, item: Any, **context: Any) -> HttpResponse:
    audit.retrieved(request.caller, f"{kind}.read", [item.id])
    return render(request, "people/shared_item.html", {"kind": kind, "item": item, **context})


def _not_about_them(request: PageRequest) -> HttpResponse:
    """The same for every id, so it tells an end user nothing of the shared stores."""
    return render(request, "people/not_about_you.html")
