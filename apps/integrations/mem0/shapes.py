"""What mem0's client sends and expects. Anything else that it can send is refused by name."""

from typing import Any

from rest_framework import serializers

from apps.conversations.api.serializers import MessageIn
from apps.core import limits
from apps.memories.models import Note, Revision
from apps.workspaces.api.serializers import Input, NameField, ProseField

LAST_TIMESTAMP = 2**33


class Names(Input):
    user_id = NameField(required=False)
    agent_id = NameField(required=False)
    run_id = NameField(required=False)


class AddIn(Names):
    messages = MessageIn(many=True, allow_empty=False, max_length=limits.MESSAGES_PER_CALL)  # type: ignore[call-arg]
    filters = Names(required=False)
    metadata = serializers.DictField(default=dict)
    infer = serializers.BooleanField(default=True)
    timestamp = serializers.IntegerField(required=False, min_value=0, max_value=LAST_TIMESTAMP)


class ListIn(Input):
    filters = serializers.DictField()
    categories = serializers.ListField(child=NameField(), required=False)
    start_date = NameField(required=False)
    end_date = NameField(required=False)


class PageIn(Input):
    page = serializers.IntegerField(min_value=1, max_value=1_000_000, default=1)
    page_size = serializers.IntegerField(min_value=1, max_value=1000, default=100)


class SearchIn(ListIn):
    query = ProseField()
    metadata = serializers.DictField(required=False)
    top_k = serializers.IntegerField(min_value=1, max_value=1000, default=10)
    threshold = serializers.FloatField(min_value=0, max_value=1, default=0)


class UpdateIn(Input):
    text = serializers.CharField(required=False)
    metadata = serializers.DictField(required=False)


class DeleteAllIn(Names):
    filters = serializers.CharField(required=False, max_length=4096)


def memory(note: Note) -> dict[str, Any]:
    """Needs the note's subject and agent fetched."""
    metadata = dict(note.metadata)
    run = {"run_id": metadata.pop("run_id")} if "run_id" in metadata else {}
    return {
        "id": note.id,
        "memory": note.text,
        "user_id": note.subject.external_id,
        "agent_id": note.subject.agent.slug,
        **run,
        "metadata": metadata,
        "categories": [note.kind],
        "created_at": note.created_at,
        "updated_at": note.updated_at,
    }


def history(note: Note, steps: list[Revision]) -> list[dict[str, Any]]:
    """Takes the steps of the note and of those it replaced, oldest first."""
    rows, before = [], None
    for step in steps:
        after = None if step.event == Revision.Event.RETIRED else step.text
        if step.event == Revision.Event.SUPERSEDED or (after is None and before is None):
            continue
        event = "ADD" if before is None else "DELETE" if after is None else "UPDATE"
        rows.append(
            {
                "id": step.id,
                "memory_id": note.id,
                "old_memory": before,
                "new_memory": after,
                "event": event,
                "created_at": step.created_at,
                "updated_at": step.created_at,
            }
        )
        before = after
    return rows
