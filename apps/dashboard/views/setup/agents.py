"""Creating an agent, its settings and retention, and deleting it."""

from copy import copy
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from apps import llm
from apps.core.errors import Invalid
from apps.dashboard.views.inputs import posted
from apps.dashboard.views.receipts import show_receipt
from apps.dashboard.views.setup.base import NamedForm
from apps.privacy import previews
from apps.privacy.services import forget_agent
from apps.workspaces import access, services
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent
from apps.workspaces.models.agents import RETENTION_CHOICES
from apps.workspaces.pages.base import FORM, PageRequest, go_to, page, problems_in
from apps.workspaces.pages.forms import EditForm, ProseField


class RetentionForm(forms.Form):
    retention_days = forms.TypedChoiceField(
        label="Keep memory for",
        choices=[*RETENTION_CHOICES, ("", "Unlimited")],
        coerce=int,
        empty_value=None,
        required=False,
        help_text="Counted from when it last arrived or was used. Pinned notes stay.",
    )
    auto_cleanup = forms.BooleanField(
        label="Auto-cleanup",
        required=False,
        help_text="Expired memory is never served. This also deletes it.",
    )


class SettingsForm(EditForm, forms.ModelForm, RetentionForm):
    class Meta:
        model = Agent
        fields = Agent.SETTINGS
        field_classes = {"focus_instructions": ProseField}
        widgets = {"focus_instructions": forms.Textarea({"rows": 3})}
        labels = {
            "memory_enabled": "User memory",
            "auto_extract": "Auto-extract",
            "search_past_threads": "Search past conversations",
            "undo_hours": "Hours to undo an erasure",
            "review_idle_minutes": "Idle minutes before review",
        }
        help_texts = {
            "memory_enabled": "When off, nothing per user is learned or served, and nothing is "
            "deleted. Retention is a promise to users, so it keeps counting."
        }


@page(Ability.MANAGE, methods=FORM)
def create(request: PageRequest) -> HttpResponse:
    form = NamedForm(posted(request))
    if form.is_valid():
        with problems_in(form):
            agent = services.create_agent(request.caller, **form.cleaned_data)
            if "guided" in request.GET:
                return go_to(request, "overview")
            messages.success(request, "The agent is ready. Try the playground, or give it a key.")
            return go_to(request, "agent-memory", agent.slug)
    return render(request, "setup/new_agent.html", {"form": form})


@page(Ability.READ_SETTINGS)
def home(request: PageRequest, slug: str) -> HttpResponse:
    return redirect("agent-memory", access.agent(request.caller, slug).slug)


@page(Ability.READ_SETTINGS, methods=FORM)
def settings(request: PageRequest, slug: str) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    form = SettingsForm(posted(request), instance=copy(agent))
    if form.is_bound:
        request.caller.require(Ability.MANAGE)
    context = {"agent": agent, "form": form, "has_model": llm.is_configured()}
    if form.is_valid():
        wanted = {
            name: form.changes.get(name, getattr(agent, name)) for name in RetentionForm.base_fields
        }
        effects = _effects(request.caller, agent, **wanted)
        asked = "{retention_days} {auto_cleanup}".format(**wanted)
        may_lose = effects["is_shorter"] or effects["starts_cleanup"]
        if may_lose and request.POST.get("confirm") != asked:
            context |= {"to_confirm": asked, **wanted, **effects}
        else:
            with problems_in(form):
                services.update_agent(request.caller, agent, **form.changes)
                messages.success(request, "The settings are saved.")
                return go_to(request, "agent-memory", slug)
    return render(request, "setup/settings.html", context)


@page(Ability.MANAGE)
def retention(request: PageRequest, slug: str) -> HttpResponse:
    """What a period that is not saved yet would expire."""
    agent = access.agent(request.caller, slug)
    form = RetentionForm(request.GET)
    if not (form.is_valid() and "retention_days" in form.data):
        raise Invalid("Choose one of the periods on offer.")
    effects = _effects(request.caller, agent, **form.cleaned_data)
    return render(request, "setup/retention_preview.html", form.cleaned_data | effects)


def _effects(
    caller: Caller, agent: Agent, retention_days: int | None, auto_cleanup: bool
) -> dict[str, Any]:
    is_shorter = retention_days and retention_days < (agent.retention_days or float("inf"))
    return {
        "is_shorter": is_shorter,
        "starts_cleanup": retention_days and auto_cleanup and not agent.auto_cleanup,
        "expiring": previews.of_retention(caller, agent, retention_days or 0) if is_shorter else {},
    }


class DeletionForm(forms.Form):
    slug = forms.CharField(
        label="Type the agent’s slug to confirm", widget=forms.TextInput({"autocomplete": "off"})
    )


@page(Ability.MANAGE, methods=FORM)
def delete(request: PageRequest, slug: str) -> HttpResponse:
    agent = access.agent(request.caller, slug)
    form = DeletionForm(posted(request))
    if form.is_valid():
        if form.cleaned_data["slug"] == slug:
            show_receipt(request, forget_agent(request.caller, agent))
            return go_to(request, "overview")
        form.add_error("slug", f"The slug is “{slug}”.")
    counts = previews.of_agent(request.caller, agent, briefly=True)
    context = {"agent": agent, "form": form, "counts": counts}
    return render(request, "setup/delete_agent.html", context)
