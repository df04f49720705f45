"""What mem0's client sends and expects. Anything else that it can send is refused by name."""

from typing import Any

from rest_framework import serializers

from apps.conversations.api.serializers import MessageIn
from apps.conversations.models import Message
from apps.core import limits
from apps.integrations.mem0.filters import LABELS
from apps.integrations.mem0.naming import UserIds
from apps.memories.models import Note, Revision
from apps.transfer.services import expiry
from apps.workspaces.api.serializers import Input, NameField, ProseField
from apps.workspaces.models import Subject

LAST_TIMESTAMP = 2**33
MOST_IN_A_BATCH = 1000
# They steer mem0's own models. They are taken, and the answer names them as `ignored`.
IGNORED = (
    *("custom_categories", "custom_instructions", "agent_custom_instructions"),
    *("structured_data_schema", "reference_date"),
)


class Names(Input):
    user_id = NameField(required=False)
    agent_id = NameField(required=False)
    app_id = NameField(required=False)
    run_id = NameField(required=False)


class AddIn(Names):
    messages = MessageIn(many=True, allow_empty=False, max_length=limits.MESSAGES_PER_CALL)  # type: ignore[call-arg]
    filters = Names(required=False)
    metadata = serializers.DictField(default=dict)
    infer = serializers.BooleanField(default=True)
    timestamp = serializers.IntegerField(required=False, min_value=0, max_value=LAST_TIMESTAMP)
    expiration_date = NameField(required=False)
    output_format = serializers.ChoiceField(["v1.1"], required=False)
    custom_categories = serializers.JSONField(required=False)
    custom_instructions = serializers.JSONField(required=False)
    agent_custom_instructions = serializers.JSONField(required=False)
    structured_data_schema = serializers.JSONField(required=False)


class ListIn(Input):
    filters = serializers.DictField()
    categories = serializers.ListField(child=NameField(), required=False)
    start_date = NameField(required=False)
    end_date = NameField(required=False)
    fields = serializers.ListField(child=NameField(), required=False)  # type: ignore[assignment]
    show_expired = serializers.BooleanField(default=False)
    latest_only = serializers.BooleanField(required=False)  # a superseded note is never listed
    output_format = serializers.ChoiceField(["v1.1"], required=False)


class PageIn(Input):
    page = serializers.IntegerField(min_value=1, max_value=1_000_000, default=1)
    page_size = serializers.IntegerField(min_value=1, max_value=1000, default=100)


class SearchIn(ListIn):
    query = ProseField()
    metadata = serializers.DictField(required=False)
    top_k = serializers.IntegerField(min_value=1, max_value=1000, default=10)
    threshold = serializers.FloatField(min_value=0, max_value=1, default=0)
    reference_date = serializers.JSONField(required=False)
    # Every search uses keywords and is ranked as well as we can.
    keyword_search = serializers.BooleanField(required=False)
    rerank = serializers.BooleanField(required=False)


class UpdateIn(Input):
    text = serializers.CharField(required=False)
    metadata = serializers.DictField(required=False)
    expiration_date = NameField(required=False, allow_null=True)
    timestamp = serializers.JSONField(required=False)


class DeleteIn(Input):
    delete_linked = serializers.BooleanField(required=False)  # its history always goes with it


class NamedIn(Input):
    memory_id = serializers.UUIDField()


class NamedUpdateIn(NamedIn, UpdateIn):
    pass


class BatchUpdateIn(Input):
    memories = NamedUpdateIn(many=True, max_length=MOST_IN_A_BATCH)  # type: ignore[call-arg]


class BatchDeleteIn(Input):
    memories = NamedIn(many=True, max_length=MOST_IN_A_BATCH)  # type: ignore[call-arg]


class AgentIn(Input):
    agent_id = NameField(required=False)


class EntitiesIn(AgentIn):
    page = serializers.IntegerField(min_value=1, max_value=1_000_000, required=False)
    page_size = serializers.IntegerField(min_value=1, max_value=1000, required=False)


class DeleteAllIn(Names):
    filters = serializers.CharField(required=False, max_length=4096)


def memory(note: Note, ids: UserIds) -> dict[str, Any]:
    """Needs the note's subject and agent fetched."""
    times = {"created_at": note.created_at, "updated_at": note.updated_at}
    return _memory(note, note.text, ids) | {"categories": [note.kind], **times}


def said(message: Message, text: str, ids: UserIds) -> dict[str, Any]:
    times = {"created_at": message.at, "updated_at": message.at}
    return _memory(message, text, ids) | {"categories": [], "role": message.role, **times}


def _memory(row: Note | Message, text: str, ids: UserIds) -> dict[str, Any]:
    metadata = dict(row.metadata)
    labels = {name: metadata.pop(name) for name in LABELS if name in metadata}
    return {
        "id": row.id,
        "memory": text,
        "user_id": ids.of(row.subject, row.via),
        "agent_id": row.subject.agent.slug,
        **labels,
        "expiration_date": metadata.pop(expiry.KEY, None),
        "metadata": metadata,
    }


def entity(user: Subject, ids: UserIds) -> dict[str, Any]:
    times = {"created_at": user.created_at, "updated_at": user.last_seen_at}
    return {"id": user.id, "type": "user", "name": ids.of(user), **times}


def history(note: Note, steps: list[Revision]) -> list[dict[str, Any]]:
    """Takes the steps of the note and of those it replaced, oldest first."""
    rows, before = [], None
    for step in steps:
        is_withdrawn = step.event in (Revision.Event.RETIRED, Revision.Event.REJECTED)
        after = None if is_withdrawn else step.text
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
