from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render

from apps.audit import services as audit
from apps.dashboard.selectors.lists import with_note_count
from apps.dashboard.views.inputs import typed
from apps.workspaces import access, finding, selectors
from apps.workspaces.callers import Ability
from apps.workspaces.models import Channel
from apps.workspaces.pages.base import PageRequest, page, page_from


@page(Ability.READ_MEMORY)
def users(request: PageRequest, slug: str) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    text = typed(request, "q")
    found = finding.matching(selectors.subjects(request.caller, agent), [agent], text)
    counts = dict(found.values_list("channel").annotate(Count("id")))
    if channel := request.GET.get("channel"):
        found = found.filter(channel=channel)
    listed = page_from(request, with_note_count(found, agent))
    matches = finding.found_by(agent, listed.rows, text)
    for user in listed.rows:
        user.matches = [row for row in matches.values() if row.subject_id == user.id][:3]
    audit.retrieved(
        request.caller,
        "user.list",
        matches,
        agent_id=agent.id,
        subject_ids=[user.id for user in listed.rows],
        counts={"users": len(listed.rows)},
    )
    context = {
        "agent": agent,
        "page": listed,
        "total": sum(counts.values()),
        "channels": [(*each, counts[each[0]]) for each in Channel.choices if each[0] in counts],
        "out_of_reach": agent.subjects.exclude(standing__in=request.caller.reach).count(),
    }
    return render(request, "people/users.html", context)
