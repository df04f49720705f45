from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render

from apps.audit import services as audit
from apps.dashboard.views.inputs import lines, posted, typed
from apps.learning import selectors, services
from apps.workspaces import access
from apps.workspaces.callers import Ability
from apps.workspaces.pages.base import FORM, PageRequest, go_to, page, page_from, problems_in
from apps.workspaces.pages.forms import EditForm


class CatalogForm(EditForm, forms.Form):
    names = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 12, "autofocus": True}),
        help_text="One on each line. The next daily curation retires the notes whose objects have "
        "all left this list. An empty list retires nothing.",
    )


@page(Ability.READ_SHARED)
def catalog(request: PageRequest, slug: str) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    found = selectors.catalog(request.caller, agent)
    listed = page_from(
        request, found.filter(name__icontains=typed(request, "q")), oldest_first=True
    )
    counts = {"rows": len(listed.rows)}
    audit.retrieved(request.caller, "catalog.read", agent_id=agent.id, counts=counts)
    context = {"agent": agent, "page": listed, "total": found.count()}
    return render(request, "setup/catalog.html", context)


@page(Ability.WRITE_SHARED, methods=FORM)
def edit(request: PageRequest, slug: str) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    names = selectors.catalog(request.caller, agent).order_by("key").values_list("name", flat=True)
    form = CatalogForm(posted(request), initial={"names": "\n".join(names)})
    if form.is_valid():
        with problems_in(form):
            wanted = lines(form.changes.get("names", form.initial["names"]))
            done = services.replace_catalog(request.caller, agent, wanted)
            changes = f"{done['added']:,} added, {done['removed']:,} removed"
            messages.success(request, f"The catalog is saved: {changes}.")
            return go_to(request, "agent-catalog", slug)
    audit.retrieved(request.caller, "catalog.read", agent_id=agent.id)
    return render(request, "setup/edit_catalog.html", {"form": form})
