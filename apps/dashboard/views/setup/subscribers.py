from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render

from apps.audit import services as audit
from apps.core.limits import NAME_CHARS
from apps.dashboard.views.inputs import posted, typed
from apps.dashboard.views.receipts import show_receipt
from apps.privacy import previews
from apps.privacy.services import forget_subscriber
from apps.workspaces import access, selectors, services
from apps.workspaces.callers import Ability
from apps.workspaces.pages.base import FORM, PageRequest, go_to, page, page_from, problems_in


class SubscriberForm(forms.Form):
    external_id = forms.CharField(
        label="Id",
        max_length=NAME_CHARS,
        help_text="Your own id for them, which your code sends as “subscriber”.",
        widget=forms.TextInput({"autofocus": True}),
    )
    name = forms.CharField(max_length=200, required=False)


class SubscriberWithLoginForm(SubscriberForm):
    email = forms.EmailField(
        required=False,
        help_text="Optional. With a password, it lets them log in and see their own memory.",
        widget=forms.EmailInput({"autocomplete": "off"}),
    )
    password = forms.CharField(
        required=False, strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("password") and self.cleaned_data.get("email") == "":
            self.add_error("email", "A login needs an email address as well as a password.")
        return self.cleaned_data


@page(Ability.MANAGE)
def subscribers(request: PageRequest, slug: str) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    found = selectors.subscribers(request.caller, agent)
    if text := typed(request, "q"):
        found = found.filter(
            Q(external_id__icontains=text)
            | Q(name__icontains=text)
            | Q(login__email__icontains=text)
        )
    listed = page_from(request, found)
    ids = [subscriber.id for subscriber in listed.rows]
    audit.retrieved(request.caller, "subscriber.list", ids, agent_id=agent.id)
    return render(request, "setup/subscribers.html", {"agent": agent, "page": listed})


@page(Ability.MANAGE, methods=FORM)
def add(request: PageRequest, slug: str) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    shape = SubscriberWithLoginForm if request.caller.can(Ability.ADMINISTER) else SubscriberForm
    form = shape(posted(request))
    if form.is_valid():
        with problems_in(form):
            services.create_subscriber(request.caller, agent, **form.cleaned_data)
            messages.success(request, "The subscriber is added.")
            return go_to(request, "agent-subscribers", slug)
    return render(request, "setup/new_subscriber.html", {"form": form})


@page(Ability.MANAGE, methods=FORM)
def delete(request: PageRequest, slug: str, subscriber_id: UUID) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    subscriber = access.one(selectors.subscribers(request.caller, agent), id=subscriber_id)
    if request.method == "POST":
        show_receipt(request, forget_subscriber(request.caller, subscriber))
        return go_to(request, "agent-subscribers", slug)
    audit.retrieved(request.caller, "subscriber.read", [subscriber.id], agent_id=agent.id)
    counts = previews.of_subscriber(request.caller, subscriber)
    context = {"subscriber": subscriber, "counts": counts}
    return render(request, "setup/delete_subscriber.html", context)
