from typing import Any
from uuid import UUID

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from apps.audit import services as audit
from apps.conversations import selectors as conversations
from apps.conversations.models import Message, Thread
from apps.core import jobs, llm
from apps.core.models import Job
from apps.dashboard.services.playground import play_turn
from apps.dashboard.views.base import PageRequest, page, problems_in
from apps.dashboard.views.people.base import FORM
from apps.integrations.chat import stored
from apps.integrations.chat.memory import UserMemory
from apps.learning.pipeline import turn_jobs
from apps.memories import selectors as memories
from apps.recall.services import Context
from apps.recall.services.citations import page_of
from apps.schemas import selectors as profiles
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity, check_external_id
from apps.workspaces.models import Channel

MESSAGES_SHOWN = 30
WAIT_SECONDS = 3


class SayForm(forms.Form):
    text = forms.CharField(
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
            context, failure = _take_turn(request.caller, who, thread, form.cleaned_data["text"])
            items = [(item, page_of(item)) for item in context.items] if context else []
            form, shown = SayForm(), {"context": context, "items": items, "failure": failure}
    transcript = _transcript(request.caller, who, thread)
    page_context = {"form": form, "next_thread": _new_name(), **transcript, **shown}
    return render(request, "playground/page.html", page_context)


@page(Ability.WRITE_MEMORY)
def transcript(request: PageRequest, slug: str) -> HttpResponse:
    """Asked for again and again while a turn is being learned from."""
    who, thread = _conversation(request, slug)
    found = conversations.threads_of(request.caller, who).filter(name=thread).first()
    if found and (job := _turns(request.caller, found).first()):
        jobs.wait(job, WAIT_SECONDS)
    return render(request, "playground/transcript.html", _transcript(request.caller, who, thread))


def _take_turn(caller: Caller, who: Identity, thread: str, text: str) -> tuple[Context | None, str]:
    """The turn's context, and why the model gave no reply. With no model, nobody replies."""
    if not llm.is_configured():
        return play_turn(caller, who, thread, text).context, ""
    heard = stored.heard_in(thread, text)
    earlier = [(said.role, said.content) for said in stored.latest_messages(caller, who, thread)]
    memory = UserMemory(caller, who, heard, for_display=True)
    try:
        stored.answer(memory, stored.request_for(earlier, heard.query))
    except llm.ModelError as error:
        return memory.context, str(error)
    return memory.context, ""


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


def _turns(caller: Caller, thread: Thread) -> QuerySet[Job]:
    found = access.jobs(caller).filter(subject_id=thread.subject_id, kind=turn_jobs.KIND)
    return found.filter(payload__thread_id=str(thread.id)).order_by("-id")


def _transcript(caller: Caller, who: Identity, name: str) -> dict[str, Any]:
    subject = access.find_subject(caller, who)
    shown = {"agent": who.agent, "thread": name, "subject": subject}
    thread = conversations.threads_of(caller, who).filter(name=name).first()
    if thread is None:
        return shown
    said = list(thread.messages.order_by("-position")[:MESSAGES_SHOWN])[::-1]
    turns = list(_turns(caller, thread)[:MESSAGES_SHOWN])
    notes = memories.notes_of(caller, who).in_bulk(_named(turns, "saved", "note_id"))
    values = profiles.values(caller).in_bulk(_named(turns, "fields", "value_id"))
    found = {str(id_): row for id_, row in [*notes.items(), *values.items()]}
    ids = [*(message.id for message in said), *notes, *values]
    audit.retrieved(caller, "thread.read", ids, agent_id=who.agent.id, subject_id=thread.subject_id)
    return shown | {
        "said": [(message, _outcome(message, thread, turns, found)) for message in said],
        "waiting": any(job.status in Job.UNFINISHED for job in turns),
    }


def _named(turns: list[Job], heading: str, key: str) -> list[UUID]:
    return [entry[key] for job in turns for entry in job.result.get(heading, ())]


def _outcome(
    message: Message, thread: Thread, turns: list[Job], found: dict[str, Any]
) -> dict[str, Any]:
    """What the after-turn pass made of a user's message."""
    job = next((job for job in turns if message.position in turn_jobs.span(job, thread)), None)
    if job is None or message.role != Message.Role.USER:
        return {}

    def under(heading: str, key: str) -> list[tuple[str, Any]]:
        entries = job.result.get(heading, ())
        return [(each["action"], found[each[key]]) for each in entries if each[key] in found]

    rejected = {each["reason"] for each in job.result.get("rejected", ())}
    rejected -= {"nothing_durable", "not_the_user"}
    return {
        "job": job,
        "notes": under("saved", "note_id"),
        "values": under("fields", "value_id"),
        "reasons": sorted(rejected | {job.result.get("reason")} - {None}),
    }
