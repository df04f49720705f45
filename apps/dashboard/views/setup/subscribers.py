from collections import Counter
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
from apps.workspaces.identities import Identity
from apps.workspaces.models import Subscriber
from apps.workspaces.pages.base import FORM, PageRequest, go_to, page, page_from, problems_in
from apps.workspaces.pages.forms import EditForm


class SubscriberForm(forms.Form):
    external_id = forms.CharField(
        label="Id",
        max_length=NAME_CHARS,
        help_text="Your own id for them, which your code sends as “subscriber”.",
        widget=forms.TextInput({"autofocus": True}),
    )
    name = forms.CharField(max_length=200, required=False)


class NameForm(EditForm, forms.Form):
    name = forms.CharField(max_length=200, required=False)


class LoginForm(forms.Form):
    email = forms.EmailField(max_length=254, widget=forms.EmailInput({"autocomplete": "off"}))
    password = forms.CharField(
        strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )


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
    form = SubscriberForm(posted(request))
    if form.is_valid():
        with problems_in(form):
            services.create_subscriber(request.caller, agent, **form.cleaned_data)
            messages.success(request, "The subscriber is added.")
            return go_to(request, "agent-subscribers", slug)
    return render(request, "setup/new_subscriber.html", {"form": form})


@page(Ability.MANAGE, methods=FORM)
def rename(request: PageRequest, slug: str, subscriber_id: UUID) -> HttpResponse:
    subscriber = _read(request, slug, subscriber_id)
    form = NameForm(posted(request), initial={"name": subscriber.name})
    if form.is_valid():
        if form.changes:
            services.rename_subscriber(request.caller, subscriber, **form.changes)
        return go_to(request, "agent-subscribers", slug)
    return render(request, "setup/rename_subscriber.html", {"form": form, "subscriber": subscriber})


@page(Ability.ADMINISTER, methods=FORM)
def give_login(request: PageRequest, slug: str, subscriber_id: UUID) -> HttpResponse:
    subscriber = _read(request, slug, subscriber_id)
    form = LoginForm(posted(request))
    if form.is_valid():
        with problems_in(form):
            services.give_login(request.caller, subscriber, **form.cleaned_data)
            messages.success(request, "The subscriber can log in now.")
            return go_to(request, "agent-subscribers", slug)
    own = access.subjects(request.caller).filter(subscriber=subscriber)
    counts = Counter[str]()
    for subject in own:
        counts.update(previews.of_subject(request.caller, Identity.of(subject)))
    context = {"form": form, "subscriber": subscriber, "counts": dict(counts)}
    return render(request, "setup/subscriber_login.html", context)


@page(Ability.MANAGE, methods=FORM)
def delete(request: PageRequest, slug: str, subscriber_id: UUID) -> HttpResponse:
    subscriber = _read(request, slug, subscriber_id)
    if request.method == "POST":
        show_receipt(request, forget_subscriber(request.caller, subscriber))
        return go_to(request, "agent-subscribers", slug)
    counts = previews.of_subscriber(request.caller, subscriber)
    context = {"subscriber": subscriber, "counts": counts}
    return render(request, "setup/delete_subscriber.html", context)


def _read(request: PageRequest, slug: str, subscriber_id: UUID) -> Subscriber:
    agent = access.agent(request.caller, slug)
    subscriber = access.one(selectors.subscribers(request.caller, agent), id=subscriber_id)
    audit.retrieved(request.caller, "subscriber.read", [subscriber.id], agent_id=agent.id)
    return subscriber
