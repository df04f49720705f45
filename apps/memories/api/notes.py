from typing import Any
from uuid import UUID

import django_filters
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.audit import services as audit
from apps.conversations.models import Message
from apps.conversations.selectors import messages
from apps.memories import selectors, services, trust
from apps.memories.api.serializers import (
    NoteChange,
    NoteDetailOut,
    NoteIn,
    NoteOut,
    RejectionIn,
    RememberIn,
)
from apps.memories.models import Note
from apps.workspaces import access
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.callers import Ability


class NoteQuery(IdentityIn):
    status = serializers.ChoiceField([*Note.Status.values, "all"], default=Note.Status.ACTIVE.value)
    expired = serializers.BooleanField(
        default=False, help_text="List the notes that are past retention but not deleted yet."
    )


class NoteFilter(django_filters.FilterSet):
    q = django_filters.CharFilter("text", "icontains", help_text="Part of the text.")
    entity = django_filters.CharFilter(method="by_entity")

    class Meta:
        model = Note
        fields = ["kind", "scope", "source", "key", "pinned"]

    def by_entity(self, notes: Any, name: str, value: str) -> Any:
        return notes.filter(entities__contains=[value])


class NoteView(ApiView):
    tag = "Notes"

    def note(self) -> Note:
        """The note in the path. If the request also names a user, it must be theirs."""
        notes = selectors.notes(self.caller).filter(subject__agent=self.agent)
        if self.names_someone():
            notes = selectors.notes_of(self.caller, self.identify())
        return access.one(notes, id=self.kwargs["note_id"])

    def show(self, note: Note, status: int = 200) -> Response:
        note = access.one(selectors.with_evidence(selectors.notes(self.caller)), id=note.id)
        trust.attach([note])
        return Response(NoteDetailOut(note).data, status)


class Notes(NoteView):
    @operation(Ability.READ_MEMORY, query=NoteQuery, filters=NoteFilter, lists=NoteOut)
    def get(self, request: Request, slug: str) -> Response:
        """List a user's notes"""
        notes = selectors.notes_of(self.caller, self.identify())
        if self.params["status"] != "all":
            notes = notes.filter(status=self.params["status"])
        retained = Note.RULE.kept(self.agent)
        notes = notes.filter(~retained if self.params["expired"] else retained)
        page = self.page(selectors.with_evidence(notes))
        trust.attach(page.rows)
        audit.retrieved_rows(self.caller, "note.list", page.rows, agent_id=self.agent.id)
        return self.respond_with(page)

    @operation(Ability.WRITE_MEMORY, body=NoteIn, returns={200: NoteDetailOut, 201: NoteDetailOut})
    def post(self, request: Request, slug: str) -> Response:
        """Write a note

        It is searchable at once. The same key updates a note and the same text confirms one; both
        answer 200.
        """
        note, created = services.write_note(self.caller, self.identify(), **self.body)
        return self.show(note, 201 if created else 200)


class OneNote(NoteView):
    @operation(Ability.READ_MEMORY, query=IdentityIn, returns=NoteDetailOut)
    def get(self, request: Request, slug: str, note_id: UUID) -> Response:
        """Read a note with its history"""
        note = self.note()
        audit.retrieved_rows(self.caller, "note.read", [note], agent_id=self.agent.id)
        return self.show(note)

    @operation(Ability.WRITE_MEMORY, body=NoteChange, returns=NoteDetailOut)
    def patch(self, request: Request, slug: str, note_id: UUID) -> Response:
        """Edit a note"""
        return self.show(services.edit_note(self.caller, self.note(), **self.body))


class RetireNote(NoteView):
    @operation(Ability.WRITE_MEMORY, body=IdentityIn, returns=NoteDetailOut)
    def post(self, request: Request, slug: str, note_id: UUID) -> Response:
        """Stop serving a note"""
        return self.show(services.retire_note(self.caller, self.note()))


class ReactivateNote(NoteView):
    @operation(Ability.WRITE_MEMORY, body=IdentityIn, returns=NoteDetailOut)
    def post(self, request: Request, slug: str, note_id: UUID) -> Response:
        """Serve a retired note again"""
        return self.show(services.reactivate_note(self.caller, self.note()))


class RejectNote(NoteView):
    @operation(Ability.WRITE_MEMORY, body=RejectionIn, returns=NoteDetailOut)
    def post(self, request: Request, slug: str, note_id: UUID) -> Response:
        """Mark a note as wrong

        It is retired, and the notes that it replaced hold again. With `text`, the answer is the
        note that says what is true instead.
        """
        note = self.note()
        return self.show(services.reject_note(self.caller, note, instead=self.body.get("text")))


class RememberMessage(NoteView):
    @operation(Ability.WRITE_MEMORY, body=RememberIn, returns=NoteDetailOut)
    def post(self, request: Request, slug: str, message_id: UUID) -> Response:
        """Make a note from a stored message

        The note quotes the message and has its date, so it is history at once if something that
        was said later replaces it.
        """
        found = messages(self.caller).filter(subject__agent=self.agent)
        if self.names_someone():
            found = found.filter(access.person_scope(self.caller, self.identify(), "subject"))
        message = access.one(found.filter(Message.RULE.kept(self.agent)), id=message_id)
        return self.show(services.remember_message(self.caller, message, self.body.get("text")))
