"""One team or fleet, with its entries."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render

from apps.dashboard.views.inputs import posted, typed
from apps.teams import paging, selectors, services
from apps.teams.models import CORE, Entry, Team
from apps.teams.services.entries import FLEET_ENTRIES, TEAM_BYTES, TEAM_KEYS
from apps.workspaces import access
from apps.workspaces.callers import Ability
from apps.workspaces.pages.base import FORM, PageRequest, go_to, page, problems_in
from apps.workspaces.pages.forms import ProseField

ENTRIES_PER_REQUEST = 100


class EntryForm(forms.Form):
    key = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))
    content = ProseField(strip=False, widget=forms.Textarea({"rows": 7}))
    category = forms.CharField(
        initial=CORE,
        help_text="“core” is served first and evicted last; “daily” goes 72 hours after its last "
        "write. “conversation” or any other name will do too.",
    )
    version = forms.IntegerField(initial=0, widget=forms.HiddenInput)


@page(Ability.READ_SHARED)
def team(request: PageRequest, slug: str) -> HttpResponse:
    caller = request.caller
    found = access.one(selectors.with_usage(selectors.teams(caller)), slug=slug)
    context = _entries(request, found) | {
        "concerns": selectors.concerns(caller, found),
        "most_entries": FLEET_ENTRIES if found.is_fleet else TEAM_KEYS,
        "most_bytes": TEAM_BYTES,
        "has_writer": any(member.can_write for member in found.members.all()),
    }
    live = selectors.entries(caller, found)
    if found.is_fleet:
        categories = live.order_by("category").values_list("category", flat=True)
        context["categories"] = categories.distinct()
    else:
        used = set(live.values_list("key", flat=True))
        context["suggested"] = [
            each for each in found.suggested_keys.items() if each[0] not in used
        ]
    return render(request, "teams/team.html", context)


@page(Ability.READ_SHARED)
def more(request: PageRequest, slug: str) -> HttpResponse:
    """The next entries. Each batch asks for the one after it as soon as it is shown."""
    found = selectors.team(request.caller, slug)
    return render(request, "teams/entries.html", _entries(request, found))


@page(Ability.WRITE_SHARED, methods=FORM)
def write(request: PageRequest, slug: str, entry_id: UUID | None = None) -> HttpResponse:
    found = selectors.team(request.caller, slug)
    entry = _read(request, found, entry_id) if entry_id else None
    initial: dict[str, Any] = (
        forms.model_to_dict(entry) if entry else {"key": typed(request, "key")}
    )
    form = EntryForm(posted(request), initial=initial)
    if not found.is_fleet:
        del form.fields["category"]
    if entry:
        del form.fields["key"]
    elif (
        form.is_valid()
        and selectors.entries(request.caller, found).filter(key=form.cleaned_data["key"]).exists()
    ):
        form.add_error("key", "This key is in use. Edit its entry, or choose another.")
    if form.is_valid():
        draft = services.Draft(**({"key": initial["key"]} | form.cleaned_data))
        with problems_in(form):
            services.write_entries(request.caller, found, [draft])
            messages.success(request, "The entry is saved.")
            return go_to(request, "team", slug)
    return render(request, "teams/write_entry.html", {"entry": entry, "form": form})


@page(Ability.WRITE_SHARED, methods=FORM)
def forget(request: PageRequest, slug: str, entry_id: UUID) -> HttpResponse:
    found = selectors.team(request.caller, slug)
    entry = _read(request, found, entry_id)
    if request.method == "GET":
        return render(request, "teams/forget_entry.html", {"team": found, "entry": entry})
    seen = request.POST.get("version", "")  # or one that was rewritten meanwhile would go unseen
    services.delete_entry(
        request.caller, found, entry.key, version=int(seen) if seen.isdecimal() else None
    )
    messages.success(request, "The entry is forgotten.")
    return go_to(request, "team", slug)


def _entries(request: PageRequest, team: Team) -> dict[str, Any]:
    wanted = live = selectors.entries(request.caller, team)
    if text := typed(request, "q"):
        wanted = selectors.containing(wanted, text)
    if category := request.GET.get("category"):
        wanted = wanted.filter(category=category)
    batch = paging.page(
        wanted, among=live, limit=ENTRIES_PER_REQUEST, after=typed(request, "after")
    )
    services.record_read(request.caller, team, batch.entries)
    return {"team": team, "batch": batch}


def _read(request: PageRequest, team: Team, entry_id: UUID) -> Entry:
    entry = access.one(selectors.entries(request.caller, team), id=entry_id)
    services.record_read(request.caller, team, [entry])
    return entry
