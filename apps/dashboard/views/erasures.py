"""Erasures that can still be undone, and requests to forget that erased nothing."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render

from apps.dashboard.views.people.base import Person, person_page, visitor_with_hold
from apps.privacy import selectors, services
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.pages.base import PageRequest, admit, go_to, open_page, page, page_from, reload
from apps.workspaces.pages.end_users import end_user

REQUESTS_LISTED = 50


@page(Ability.READ_MEMORY)
def erasures(request: PageRequest, slug: str) -> HttpResponse:
    caller, agent = request.caller, access.agent(request.caller, slug)
    listed = page_from(request, selectors.read_from_chat(caller).filter(agent_id=agent.id))
    known = access.subjects(caller).in_bulk([it.subject_id for it in listed.rows if it.subject_id])
    asked = selectors.open_requests(caller, agent).select_related("subject").order_by("-id")
    context = {
        "agent": agent,
        "page": listed,
        "receipts": [(it, it.subject_id and known.get(it.subject_id)) for it in listed.rows],
        "open_requests": asked[:REQUESTS_LISTED],
    }
    return render(request, "insights/erasures.html", context)


@page(Ability.MANAGE, methods=("POST",))
def settle(request: PageRequest, receipt_id: UUID, undo: bool) -> HttpResponse:
    _settle(request, request.caller, receipt_id, undo)
    return reload(request, "/")


@open_page(Ability.WRITE_MEMORY, methods=("POST",))
def settle_own(request: PageRequest, receipt_id: UUID, undo: bool) -> HttpResponse:
    if caller := end_user(request) or visitor_with_hold(request):
        admit(request, caller, Ability.WRITE_MEMORY)
        _settle(request, caller, receipt_id, undo)
    return go_to(request, "me:notes")


@person_page(Ability.WRITE_MEMORY, methods=("POST",))
def dismiss(request: PageRequest, person: Person, request_id: UUID) -> HttpResponse:
    services.dismiss_request(person.caller, access.one(person.open_requests, id=request_id))
    return reload(request, person.url("notes"))


def _settle(request: PageRequest, caller: Caller, receipt_id: UUID, undo: bool) -> None:
    receipt = access.one(selectors.read_from_chat(caller), id=receipt_id)
    if undo:
        services.undo(caller, receipt)
        messages.success(request, "The erasure is undone, and what it took is back.")
    else:
        services.make_final(caller, receipt)
        messages.success(request, "The erasure is final.")
