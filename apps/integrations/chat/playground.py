from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django_htmx.http import trigger_client_event

from apps.conversations import selectors as conversations
from apps.core.errors import Invalid
from apps.dashboard.selectors.playground import context_now, transcript_of, turns_of
from apps.integrations.chat import stored
from apps.jobs import services as jobs
from apps.workspaces import access
from apps.workspaces.callers import Ability
from apps.workspaces.identities import Identity, check_external_id
from apps.workspaces.models import Channel
from apps.workspaces.pages.base import FORM, PageRequest, is_partial, page
from apps.workspaces.pages.forms import ProseField

WAIT_SECONDS = 3


class SayForm(forms.Form):
    text = ProseField(
        label="Say something as the user",
        widget=forms.Textarea(
            {"rows": 2, "autofocus": True, "dir": "auto", "data-enter-sends": ""}
        ),
    )


@page(Ability.WRITE_MEMORY, methods=FORM)
def playground(request: PageRequest, slug: str) -> HttpResponse:
    """No answer to HTMX holds the form, so what is being typed is left alone."""
    who, thread = _conversation(request, slug)
    failure = ""
    if request.method == "POST":
        if not (sent := SayForm(request.POST)).is_valid():
            raise Invalid("Type a message first.")
        failure = stored.rehearse(request.caller, who, thread, sent.cleaned_data["text"])
    shown = {"failure": failure, **transcript_of(request.caller, who, thread)}
    if is_partial(request):
        return _changed(_render(request, "turn", who, thread, shown))
    shown |= {"form": SayForm(), "next_thread": _new_name()}
    return _render(request, "page", who, thread, shown | context_now(request.caller, who, thread))


@page(Ability.WRITE_MEMORY)
def transcript(request: PageRequest, slug: str) -> HttpResponse:
    """Asked for again and again while a turn is being learned from."""
    who, thread = _conversation(request, slug)
    found = conversations.threads_of(request.caller, who).filter(name=thread).first()
    if found and (job := turns_of(request.caller, found).first()):
        jobs.wait(job, WAIT_SECONDS)
    shown = transcript_of(request.caller, who, thread)
    return _changed(_render(request, "transcript", who, thread, shown))


@page(Ability.WRITE_MEMORY)
def context(request: PageRequest, slug: str) -> HttpResponse:
    who, thread = _conversation(request, slug)
    return _render(request, "context", who, thread, context_now(request.caller, who, thread))


def _render(
    request: PageRequest, part: str, who: Identity, thread: str, shown: dict[str, Any]
) -> HttpResponse:
    where = {"agent": who.agent, "thread": thread}
    return render(request, f"playground/{part}.html", where | shown)


def _changed(response: HttpResponse) -> HttpResponse:
    return trigger_client_event(response, "memory-changed")


def _conversation(request: PageRequest, slug: str) -> tuple[Identity, str]:
    """The preview user, and the thread that the address names or else their latest."""
    caller = request.caller
    who = access.identify(caller, access.agent(caller, slug), channel=Channel.PREVIEW)
    names = conversations.threads_of(caller, who).values_list("name", flat=True)
    name = request.GET.get("thread") or names.order_by("id").last() or _new_name()
    check_external_id(name, "thread")
    return who, name


def _new_name() -> str:
    return f"playground-{timezone.now():%Y%m%d-%H%M%S-%f}"[:-3]
