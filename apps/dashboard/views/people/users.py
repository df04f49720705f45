from django.db.models import Count, OuterRef, Q, Subquery
from django.http import HttpResponse
from django.shortcuts import render

from apps.audit import services as audit
from apps.dashboard.views.base import PageRequest, page, page_from
from apps.dashboard.views.inputs import typed
from apps.memories.models import Note
from apps.workspaces import access, selectors
from apps.workspaces.callers import Ability
from apps.workspaces.models import Channel


@page(Ability.READ_MEMORY)
def users(request: PageRequest, slug: str) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    found = selectors.subjects(request.caller, agent)
    if text := typed(request, "q"):
        found = found.filter(Q(external_id__icontains=text) | Q(subscriber__name__icontains=text))
    counts = dict(found.values_list("channel").annotate(Count("id")))
    if channel := request.GET.get("channel"):
        found = found.filter(channel=channel)
    active = Note.objects.filter(subject=OuterRef("id"), status=Note.Status.ACTIVE)
    note_count = Subquery(active.values("subject").annotate(n=Count("id")).values("n"))
    listed = page_from(request, found.annotate(note_count=note_count))
    audit.retrieved(
        request.caller, "user.list", agent_id=agent.id, counts={"users": len(listed.rows)}
    )
    context = {
        "agent": agent,
        "page": listed,
        "total": sum(counts.values()),
        "channels": [(*each, counts[each[0]]) for each in Channel.choices if each[0] in counts],
        "out_of_reach": agent.subjects.exclude(standing__in=request.caller.reach).count(),
    }
    return render(request, "people/users.html", context)
