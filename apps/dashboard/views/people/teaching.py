"""Putting right what was learned, from a message or from a note."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse

from apps.audit import services as audit
from apps.conversations.selectors import readable_messages
from apps.dashboard.views.people.base import Person, person_page
from apps.dashboard.views.people.notes import read_note
from apps.memories import services
from apps.memories.models import Note
from apps.workspaces import access
from apps.workspaces.callers import Ability
from apps.workspaces.pages.base import FORM, PageRequest, problems_in, reload
from apps.workspaces.pages.forms import ProseField

OFFERED_CHARS = 2000
_BOX = {"rows": 3, "autofocus": True, "dir": "auto"}


class RememberForm(forms.Form):
    text = ProseField(
        label="What to remember",
        help_text="Cut it down to what will matter later, or put it in your own words.",
        widget=forms.Textarea(_BOX),
    )


class RejectForm(forms.Form):
    text = ProseField(
        label="What is true instead",
        required=False,
        help_text="Leave it empty if nothing should take its place.",
        widget=forms.Textarea(_BOX),
    )


@person_page(Ability.WRITE_MEMORY, methods=FORM)
def remember(request: PageRequest, person: Person, message_id: UUID) -> HttpResponse:
    theirs = readable_messages(person.caller).filter(subject=person.subject_id)
    message = access.one(theirs, id=message_id)
    form = RememberForm(request.POST or None, initial={"text": message.content[:OFFERED_CHARS]})
    if form.is_valid():
        with problems_in(form):
            note = services.remember_message(person.caller, message, form.cleaned_data["text"])
            if note.status == Note.Status.ACTIVE:
                messages.success(request, "Remembered.")
            else:
                messages.warning(
                    request, "Something said later replaces it, so it is only history."
                )
            return reload(request, person.url("thread", message.thread_id))
    audit.retrieved(person.caller, "thread.read", [message.id], **person.audit_ids)
    return person.render(request, "dialogs/remember", form=form)


@person_page(Ability.WRITE_MEMORY, methods=FORM)
def reject(request: PageRequest, person: Person, note_id: UUID) -> HttpResponse:
    note = read_note(person, note_id)
    form = RejectForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with problems_in(form):
            services.reject_note(person.caller, note, instead=form.cleaned_data["text"] or None)
            messages.success(request, "Marked wrong. It is no longer used.")
            return reload(request, person.url("notes"))
    replaced = list(note.predecessors.filter(merged=False).order_by("-id")[:5])
    if replaced:
        audit.retrieved(person.caller, "note.read", [it.id for it in replaced], **person.audit_ids)
    return person.render(request, "dialogs/reject", form=form, note=note, replaced=replaced)
