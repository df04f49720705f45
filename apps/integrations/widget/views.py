"""The owner's pages: the settings with their tags, and the plain widget's contacts."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.postgres.forms import SimpleArrayField
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render

from apps import llm
from apps.audit import services as audit
from apps.dashboard.views.inputs import posted, typed
from apps.dashboard.views.receipts import show_receipt
from apps.integrations.models import PublicAccess
from apps.integrations.widget import contacts, snippets
from apps.integrations.widget.doors import settings_of, update_settings
from apps.workspaces import access, selectors
from apps.workspaces.callers import Ability
from apps.workspaces.pages.base import FORM, PageRequest, go_to, page, page_from, problems_in
from apps.workspaces.pages.forms import EditForm, ProseField


class Lines(SimpleArrayField):
    def to_python(self, value: Any) -> Any:
        return value.split() if isinstance(value, str) else list(value or ())


class PublicAccessForm(EditForm, forms.ModelForm):
    allowed_origins = Lines(
        forms.CharField(),
        delimiter="\n",
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "https://shop.example.com"}),
        help_text="The sites that may show a widget, one a line.",
    )

    class Meta:
        model = PublicAccess
        fields = PublicAccess.SETTINGS
        field_classes = {"instructions": ProseField}
        widgets = {"instructions": forms.Textarea({"rows": 4})}


@page(Ability.READ_SETTINGS, methods=FORM)
def public_settings(request: PageRequest, slug: str) -> HttpResponse:
    caller = request.caller
    agent = access.agent(caller, slug)
    public = settings_of(caller, agent)
    form = PublicAccessForm(posted(request), initial=forms.model_to_dict(public))
    if form.is_bound:
        caller.require(Ability.MANAGE)
    if form.is_valid():
        with problems_in(form):
            update_settings(caller, agent, **form.changes)
            messages.success(request, "The settings are saved.")
            return go_to(request, "agent-public", slug)
    for field in form.fields.values():
        field.disabled = not caller.can(Ability.MANAGE)
    context = {
        "agent": agent,
        "form": form,
        "public": public,
        "has_model": llm.is_configured(),
        "page_url": snippets.page_url(request, agent),
        "plain_tag": snippets.tag(request, agent),
    }
    if public.subscriber_widget_enabled and caller.can(Ability.MANAGE):
        listed = page_from(request, selectors.subscribers(caller, agent).filter(registered=True))
        audit.retrieved(caller, "subscriber.list", [it.id for it in listed.rows], agent_id=agent.id)
        tags = [(each, snippets.tag(request, agent, each)) for each in listed.rows]
        context |= {"page": listed, "subscriber_tags": tags}
    return render(request, "widget/settings.html", context)


@page(Ability.READ_MEMORY)
def list_contacts(request: PageRequest, slug: str) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    found = contacts.contacts(request.caller, agent)
    if text := typed(request, "q"):
        found = found.filter(Q(name__icontains=text) | Q(email__icontains=text))
    listed = page_from(request, found)
    contacts.record_read(request.caller, agent, "contact.list", listed.rows)
    return render(request, "widget/contacts.html", {"agent": agent, "page": listed})


@page(Ability.READ_MEMORY)
def show_contact(request: PageRequest, slug: str, contact_id: UUID) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    contact = access.one(contacts.contacts(request.caller, agent), id=contact_id)
    listed = page_from(request, contacts.transcript(contact), oldest_first=True)
    contacts.record_read(request.caller, agent, "contact.read", [contact])
    context = {"agent": agent, "contact": contact, "page": listed}
    return render(request, "widget/contact.html", context)


@page(Ability.WRITE_MEMORY, methods=FORM)
def forget_contact(request: PageRequest, slug: str, contact_id: UUID) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    contact = access.one(contacts.contacts(request.caller, agent), id=contact_id)
    if request.method == "POST":
        show_receipt(request, contacts.forget_contact(request.caller, contact))
        return go_to(request, "agent-contacts", slug)
    counts = contacts.preview_forgetting(contact)
    return render(request, "widget/forget_contact.html", {"counts": counts})
