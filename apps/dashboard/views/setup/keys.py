from datetime import timedelta
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django_htmx.http import trigger_client_event

from apps.audit import services as audit
from apps.core.network import public_url
from apps.dashboard.views.inputs import posted
from apps.workspaces import access, selectors, services
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent, Channel
from apps.workspaces.pages.base import FORM, PageRequest, go_to, page, page_from, problems_in

EVERYONE, ONE_USER, OWN_USER = "everyone", "one", "own"
# The others name a subscriber or a browser, which the API can pin a key to.
PINNABLE = [each for each in Channel.choices if each[0] not in ("web", "widget", "preview")]


class KeyForm(forms.Form):
    name = forms.CharField(
        max_length=200,
        widget=forms.TextInput({"autofocus": True, "placeholder": "Where it will be used"}),
    )
    reach = forms.ChoiceField(
        label="Whose memory it reaches",
        choices=[
            (EVERYONE, "Any user of this agent"),
            (ONE_USER, "Pinned to one user"),
            (OWN_USER, "Pinned to a user of its own"),
        ],
        help_text="A pinned key changes nothing that others share.",
    )
    user = forms.CharField(required=False, strip=False, help_text="Their id on the channel.")
    channel = forms.ChoiceField(choices=PINNABLE, required=False)
    lifetime = forms.TypedChoiceField(
        label="Expires",
        choices=[("", "Never"), *((days, f"In {days} days") for days in (7, 30, 90, 365))],
        coerce=lambda days: timedelta(days=int(days)),
        empty_value=None,
        required=False,
    )
    read_only = forms.BooleanField(
        label="Read-only", required=False, help_text="It recalls, and writes nothing."
    )
    reaches_subscribers = forms.BooleanField(
        required=False, help_text="Also the memory of subscribers and their visitors."
    )

    def options(self, caller: Caller, agent: Agent) -> dict[str, Any]:
        given = self.cleaned_data
        options = {name: given[name] for name in ("name", "read_only", "reaches_subscribers")}
        if given["reach"] == ONE_USER:
            options["pin"] = access.identify(caller, agent, given["user"], given["channel"])
        if given["lifetime"]:
            options["expires_at"] = timezone.now() + given["lifetime"]
        return options | {"agent": agent, "pin_to_own_user": given["reach"] == OWN_USER}


@page(Ability.MANAGE)
def keys(request: PageRequest, slug: str) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    found = selectors.keys(request.caller).filter(agent=agent)
    listed = page_from(request, selectors.with_pinned_name(found))
    audit.retrieved(request.caller, "key.list", [key.id for key in listed.rows], agent_id=agent.id)
    context = {"agent": agent, "page": listed, "origin": _origin(request)}
    return render(request, "setup/keys.html", context)


@page(Ability.MANAGE, methods=FORM)
def create(request: PageRequest, slug: str) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    form = KeyForm(
        posted(request), initial={"name": "First key" if "guided" in request.GET else ""}
    )
    if form.is_valid():
        with problems_in(form):
            key, secret = services.create_key(request.caller, **form.options(request.caller, agent))
            context = {"agent": agent, "key": key, "secret": secret, "origin": _origin(request)}
            return trigger_client_event(render(request, "setup/key.html", context), "keys-changed")
    return render(request, "setup/new_key.html", {"form": form})


@page(Ability.MANAGE, methods=FORM)
def revoke(request: PageRequest, slug: str, key_id: UUID) -> HttpResponse:
    key = access.one(selectors.keys(request.caller), id=key_id, agent__slug=slug)
    if request.method == "GET":
        return render(request, "setup/revoke_key.html", {"key": key})
    services.revoke_key(request.caller, key)
    messages.success(request, "The key is revoked.")
    return go_to(request, "agent-keys", slug)


def _origin(request: PageRequest) -> str:
    return public_url(request, "/").rstrip("/")
