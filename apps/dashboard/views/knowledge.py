from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import FileResponse, HttpResponse, JsonResponse
from django.shortcuts import render

from apps.audit import services as audit
from apps.core.errors import Conflict, Invalid
from apps.dashboard.views.inputs import posted, typed
from apps.knowledge import downloads, selectors, services
from apps.knowledge.models import Document
from apps.knowledge.services.uploads import IF_EXISTS
from apps.recall.highlights import Highlight
from apps.recall.items import Kind
from apps.recall.services import search
from apps.workspaces import access
from apps.workspaces.callers import Ability
from apps.workspaces.pages.base import FORM, PageRequest, go_to, page, page_from, problems_in

PASSAGES_FOUND = 5


class FileForm(forms.Form):
    file = forms.FileField(allow_empty_file=True)


class UploadForm(FileForm):
    if_exists = forms.ChoiceField(choices=[(each, each) for each in IF_EXISTS], required=False)


@page(Ability.READ_SHARED)
def knowledge(request: PageRequest, slug: str) -> HttpResponse:
    caller, agent = request.caller, access.agent(request.caller, slug)
    found = selectors.knowledge(caller, agent).filter(name__icontains=typed(request, "q"))
    if status := typed(request, "status"):
        found = found.filter(status=status)
    listed = page_from(request, found)
    audit.retrieved_rows(caller, "document.list", listed.rows, agent_id=agent.id)
    context = {
        "agent": agent,
        "page": listed,
        "is_parsing": any(row.status in Document.UNFINISHED or row.step for row in listed.rows),
        "statuses": Document.Status.choices,
        "upload_mb": settings.UPLOAD_MB,
    }
    if question := typed(request, "ask"):
        items = search(
            caller,
            agent,
            None,
            question,
            kinds=[Kind.PASSAGE],
            limit=PASSAGES_FOUND,
            highlight=True,
        )
        marked = [(item, Highlight(**item.details["highlight"])) for item in items]
        context |= {"question": question, "items": marked}
    return render(request, "knowledge/knowledge.html", context)


@page(Ability.WRITE_SHARED, methods=("POST",))
def upload(request: PageRequest, slug: str) -> HttpResponse:
    """One file a request, so that each has its own progress and its own refusal."""
    agent = access.agent(request.caller, slug)
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        raise Invalid("No file arrived." if "file" in form.errors else "Replace it or keep both.")
    try:
        services.add_document(
            request.caller,
            agent,
            file=form.cleaned_data["file"],
            public="public" in request.POST or None,
            if_exists=form.cleaned_data["if_exists"] or "refuse",
        )
    except Conflict as known:  # no error here: the page says so, or asks what to do
        return JsonResponse({"code": known.code, "detail": known.detail})
    return HttpResponse(status=204)


@page(Ability.READ_SHARED)
def document(request: PageRequest, slug: str, document_id: UUID) -> HttpResponse:
    found = _read(request, slug, document_id, "document.read_passages")
    context = {
        "agent": found.agent,
        "document": found,
        "page": page_from(request, found.passages.all(), oldest_first=True),
    }
    return render(request, "knowledge/document.html", context)


@page(Ability.READ_SHARED)
def download(request: PageRequest, slug: str, document_id: UUID) -> FileResponse:
    return downloads.download(_read(request, slug, document_id, "document.download"))


@page(Ability.WRITE_SHARED, methods=FORM)
def replace(request: PageRequest, slug: str, document_id: UUID) -> HttpResponse:
    found = _read(request, slug, document_id, "document.read")
    form = FileForm(posted(request), request.FILES or None)
    if form.is_valid():
        with problems_in(form):
            services.replace_document(request.caller, found, file=form.cleaned_data["file"])
            return go_to(request, "document", slug, found.id)
    return render(request, "knowledge/replace.html", {"document": found, "form": form})


@page(Ability.WRITE_SHARED, methods=("POST",))
def retry(request: PageRequest, slug: str, document_id: UUID) -> HttpResponse:
    services.retry_document(request.caller, _find(request, slug, document_id))
    return HttpResponse(status=204, headers={"HX-Trigger": "documents-changed"})


@page(Ability.WRITE_SHARED, methods=("POST",))
def set_public(request: PageRequest, slug: str, document_id: UUID, public: bool) -> HttpResponse:
    services.set_public(request.caller, _find(request, slug, document_id), public=public)
    return HttpResponse(status=204, headers={"HX-Trigger": "documents-changed"})


@page(Ability.WRITE_SHARED, methods=FORM)
def delete(request: PageRequest, slug: str, document_id: UUID) -> HttpResponse:
    if request.method == "GET":
        found = _read(request, slug, document_id, "document.read")
        return render(request, "knowledge/delete.html", {"document": found})
    services.delete_document(request.caller, _find(request, slug, document_id))
    messages.success(request, "The document is deleted.")
    return go_to(request, "agent-knowledge", slug)


def _find(request: PageRequest, slug: str, document_id: UUID) -> Document:
    agent = access.agent(request.caller, slug)
    return access.one(selectors.knowledge(request.caller, agent), id=document_id)


def _read(request: PageRequest, slug: str, document_id: UUID, event: str) -> Document:
    found = _find(request, slug, document_id)
    audit.retrieved(request.caller, event, [found.id], agent_id=found.agent_id)
    return found
