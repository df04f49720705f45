from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from apps.audit import services as audit
from apps.dashboard.selectors.insights import TRUST_SAMPLE, insights
from apps.dashboard.views.people.base import Person, person_page
from apps.memories import selectors as memories
from apps.memories.models import Contradiction
from apps.memories.services import reopen_contradiction, resolve_contradiction
from apps.workspaces import access
from apps.workspaces.callers import Ability
from apps.workspaces.models import Agent
from apps.workspaces.pages.base import FORM, PageRequest, page, page_from, problems_in, reload
from apps.workspaces.pages.forms import ProseField

NOTES_LISTED = 5
CONTRADICTIONS_LISTED = 5


class WriteNewForm(forms.Form):
    text = ProseField(
        label="What is true",
        help_text="It takes the place of both sides, which stay as history.",
        widget=forms.Textarea({"rows": 3, "autofocus": True, "dir": "auto"}),
    )


@page(Ability.READ_SETTINGS)
def of_agent(request: PageRequest, slug: str) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    return render(request, "insights/agent.html", {"agent": agent, **_report(request, agent)})


@person_page(Ability.READ_MEMORY)
def of_user(request: PageRequest, person: Person) -> HttpResponse:
    report = _report(request, person.who.agent, person)
    return person.render(request, "insights", tab="insights", **report)


@page(Ability.WRITE_MEMORY, methods=FORM)
def resolve(request: PageRequest, slug: str, contradiction_id: UUID) -> HttpResponse:
    """A button names its resolution. The dialog, which names none, writes a new note or value."""
    caller, agent = request.caller, access.agent(request.caller, slug)
    known = memories.contradictions(caller).filter(subject__agent=agent)
    found = access.one(known, id=contradiction_id)
    if resolution := request.POST.get("resolution"):
        resolve_contradiction(caller, found, resolution)
        return _resolved(request, agent)
    form = WriteNewForm(request.POST or None)
    if form.is_valid():
        with problems_in(form):
            resolve_contradiction(
                caller, found, Contradiction.Resolution.WRITE_NEW, new=form.cleaned_data["text"]
            )
            return _resolved(request, agent)
    audit.retrieved_rows(caller, "contradiction.read", [found], agent_id=agent.id)
    return render(request, "insights/write_new.html", {"form": form, "contradiction": found})


@page(Ability.WRITE_MEMORY, methods=("POST",))
def reopen(request: PageRequest, slug: str, contradiction_id: UUID) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    known = memories.contradictions(request.caller).filter(subject__agent=agent)
    reopen_contradiction(request.caller, access.one(known, id=contradiction_id))
    messages.success(request, "Contradiction reopened.")
    return reload(request, reverse("agent-insights", args=[agent.slug]))


def _resolved(request: PageRequest, agent: Agent) -> HttpResponse:
    messages.success(request, "Contradiction resolved.")
    return reload(request, reverse("agent-insights", args=[agent.slug]))


def _report(request: PageRequest, agent: Agent, person: Person | None = None) -> dict[str, Any]:
    caller, who = request.caller, person.who if person else None
    report = {"figures": insights(caller, agent, who), "trust_sample": TRUST_SAMPLE}
    if not caller.can(Ability.READ_MEMORY):
        return report
    theirs = Q(subject=person.subject_id) if person else Q(subject__agent=agent)
    notes = memories.notes(caller).filter(theirs).select_related("subject")
    served = notes.filter(memories.in_force(agent))
    by_use = served.filter(recall_count__gt=0).order_by("-recall_count", "id")
    most = list(by_use.filter(id__in=by_use.values("id")[:NOTES_LISTED]))  # ids sort quicker
    never = list(served.filter(recall_count=0).order_by("id")[:NOTES_LISTED])
    disputes = memories.contradictions(caller).filter(theirs, memories.unexpired(agent))
    waiting = disputes.filter(is_open=True)
    latest = disputes.exclude(resolution="").select_related("subject").order_by("-resolved_at")
    settled = list(latest[:CONTRADICTIONS_LISTED])
    queue = page_from(
        request, waiting.select_related("subject"), oldest_first=True, limit=CONTRADICTIONS_LISTED
    )
    audit.retrieved_rows(
        caller, "insights.read", [*most, *never, *queue.rows, *settled], agent_id=agent.id
    )
    return {**report, "most_used": most, "never_used": never, "page": queue, "settled": settled}
