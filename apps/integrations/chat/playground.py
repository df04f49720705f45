from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from apps.conversations import selectors as conversations
from apps.dashboard.selectors.playground import transcript_of, turns_of
from apps.integrations.chat import stored
from apps.jobs import services as jobs
from apps.recall.services.citations import page_of
from apps.workspaces import access
from apps.workspaces.callers import Ability
from apps.workspaces.identities import Identity, check_external_id
from apps.workspaces.models import Channel
from apps.workspaces.pages.base import FORM, PageRequest, page, problems_in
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
    who, thread = _conversation(request, slug)
    form, shown = SayForm(request.POST or None), {}
    if form.is_valid():
        with problems_in(form):
            context, failure = stored.rehearse(
                request.caller, who, thread, form.cleaned_data["text"]
            )
            items = [(item, page_of(item)) for item in context.items] if context else []
            form, shown = SayForm(), {"context": context, "items": items, "failure": failure}
    transcript = transcript_of(request.caller, who, thread)
    page_context = {"form": form, "next_thread": _new_name(), **transcript, **shown}
    return render(request, "playground/page.html", page_context)


@page(Ability.WRITE_MEMORY)
def transcript(request: PageRequest, slug: str) -> HttpResponse:
    """Asked for again and again while a turn is being learned from."""
    who, thread = _conversation(request, slug)
    found = conversations.threads_of(request.caller, who).filter(name=thread).first()
    if found and (job := turns_of(request.caller, found).first()):
        jobs.wait(job, WAIT_SECONDS)
    return render(request, "playground/transcript.html", transcript_of(request.caller, who, thread))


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
