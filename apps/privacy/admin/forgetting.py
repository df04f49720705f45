"""The buttons that erase, on the pages of the apps below."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.admin import action
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize

from apps.conversations.models import Thread
from apps.memories.admin import bulk
from apps.memories.admin.notes import NoteAdmin
from apps.memories.models import Note
from apps.privacy import previews
from apps.privacy.counts import by_store
from apps.privacy.models import Receipt
from apps.privacy.services import (
    forget_agent,
    forget_facts,
    forget_field,
    forget_note,
    forget_subject,
    forget_subscriber,
    forget_thread,
    forget_workspace,
)
from apps.schemas.admin import shown
from apps.schemas.models import FieldValue
from apps.workspaces.admin_site import prompts
from apps.workspaces.admin_site.base import Button, ScopedAdmin, adds_facts
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Subject, Subscriber, Workspace

FORGETTING = (
    "Forgetting erases the fact wherever it stands: in the note's history and quotes, in the "
    "profile, and in the messages that stated it. To stop serving a note but keep it, retire it."
)


def ask_to_forget(
    admin: ScopedAdmin, request: Any, forget: Callable[[], Receipt], **context: Any
) -> HttpResponseBase:
    def erase() -> HttpResponseBase:
        return admin.done(request, "Forgotten. This is the receipt.", forget())

    return prompts.ask(admin, request, erase, danger=True, **{"submit": "Forget", **context})


@action(description="Forget…")
def forget(notes_admin: Any, request: Any, chosen: QuerySet[Note]) -> HttpResponse | None:
    notes = bulk.one_page(chosen)
    if not notes:
        messages.warning(request, "Those notes are gone already.")
        return None
    if "confirmed" not in request.POST:
        notes_admin.record_read(request.caller, notes)
        request.back = request.get_full_path()
        ticked = [("_selected_action", note.id) for note in notes]
        return notes_admin.show(
            request,
            "admin/ask.html",
            title=f"Forget {len(notes)} note{pluralize(len(notes))}?",
            says=FORGETTING,
            quotes=[note.text for note in notes],
            hidden=[("action", "forget"), ("confirmed", "yes"), *ticked],
            submit="Forget",
            danger=True,
        )

    def erase(theirs: list[Note]) -> None:
        who = Identity.of(theirs[0].subject)
        forget_facts(request.caller, who, notes=[note.id for note in theirs])

    by_user = defaultdict(list)
    for note in notes:
        by_user[note.subject_id].append(note)
    bulk.apply(request, list(by_user.values()), erase, "forgotten, with a receipt for each user")
    return None


NoteAdmin.actions = [*NoteAdmin.actions, forget]


@Button("Forget", "delete", tone="danger", of=Note)
def forget_one_note(admin: ScopedAdmin, request: Any, note: Note) -> Any:
    return ask_to_forget(
        admin,
        request,
        lambda: forget_note(request.caller, note),
        title="Forget this note?",
        says=FORGETTING,
        quotes=[note.text],
    )


@Button("Forget", "delete", tone="danger", of=FieldValue)
def forget_value(admin: ScopedAdmin, request: Any, row: FieldValue) -> Any:
    return ask_to_forget(
        admin,
        request,
        lambda: forget_field(request.caller, Identity.of(row.subject), row.name),
        title="Forget this value?",
        says="Its history goes too, with the words it was learned from and any note of them.",
        quotes=[f"{row.name}: {shown(row.value)}"],
    )


@Button("Forget", "delete", tone="danger", of=Thread)
def forget_one_thread(admin: ScopedAdmin, request: Any, thread: Thread) -> Any:
    going = previews.of_thread(request.caller, thread)
    values = [f"{each['name']}: {shown(each['value'])}" for each in going.values]
    return ask_to_forget(
        admin,
        request,
        lambda: forget_thread(request.caller, thread),
        title="Forget this thread?",
        says="What was learned only here goes with it.",
        quotes=[thread.name, *(note.text for note in going.notes), *values, *going.attachments],
        erases=going.counts,
    )


@adds_facts(Subject)
def kept(caller: Caller, user: Subject) -> dict[str, Any]:
    return {"Kept": ", ".join(by_store(previews.of_subject(caller, Identity.of(user))))}


@Button("Forget everything", "delete", tone="danger", of=Subject)
def forget_user(admin: ScopedAdmin, request: Any, user: Subject) -> Any:
    who = Identity.of(user)
    return ask_to_forget(
        admin,
        request,
        lambda: forget_subject(request.caller, who),
        title="Forget this user?",
        says="Shared items from their conversations stay, and the receipt lists them.",
        quotes=[user.external_id],
        erases=previews.of_subject(request.caller, who),
    )


@Button("Delete", "delete", tone="danger", of=Subscriber)
def delete_subscriber(admin: ScopedAdmin, request: Any, subscriber: Subscriber) -> Any:
    return ask_to_forget(
        admin,
        request,
        lambda: forget_subscriber(request.caller, subscriber),
        title="Delete this subscriber?",
        says="Their own memory and that of all their visitors is erased.",
        quotes=[subscriber.external_id],
        erases=previews.of_subscriber(request.caller, subscriber),
        submit="Delete",
    )


@Button("Delete", "delete", tone="danger", of=Agent)
def delete_agent(admin: ScopedAdmin, request: Any, agent: Agent) -> Any:
    return ask_to_forget(
        admin,
        request,
        lambda: forget_agent(request.caller, agent),
        form=prompts.typing(agent.slug),
        title="Delete this agent?",
        says="Its users' memory, quotes and history, its knowledge and its keys go with it.",
        erases=previews.of_agent(request.caller, agent, briefly=True),
        submit="Delete",
    )


@Button("Delete workspace", "delete", on_list=True, tone="danger", of=Workspace)
def delete_workspace(admin: ScopedAdmin, request: Any) -> Any:
    def erase() -> Any:
        receipt = forget_workspace(request.caller)
        messages.success(request, f"The workspace is deleted. Receipt {receipt.id}.")
        return redirect("/")

    return prompts.ask(
        admin,
        request,
        erase,
        form=prompts.typing(request.caller.workspace.name),
        title="Delete this workspace?",
        says="Every agent, memory, member and key goes. The audit log stays in the database.",
        erases=previews.of_workspace(request.caller, briefly=True),
        submit="Delete",
        danger=True,
    )
