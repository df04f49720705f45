import re
from datetime import datetime
from typing import Any

from rest_framework import serializers

from apps.memories.models import Note
from apps.recall.items import Kind
from apps.recall.rendering import FORMATS
from apps.recall.services.context import ATTACHMENT_TOKENS, BUDGET_TOKENS
from apps.workspaces.api.base import IdentityIn
from apps.workspaces.api.serializers import Input, NameField, ProseField, TimeField

MOST_TOKENS = 1_000_000
MOST_KEYS = 32
KINDS = [kind.value for kind in Kind]


class MomentField(TimeField):
    """A time, or a date, which stands for the end of that day."""

    def to_internal_value(self, value: Any) -> datetime:
        is_date = isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value)
        return super().to_internal_value(f"{value}T23:59:59.999999Z" if is_date else value)


class FiltersIn(Input):
    metadata = serializers.DictField(
        required=False,
        help_text="Keys and the values that notes and messages must have. "
        "`context` also keeps what has no value for a key.",
    )
    since = TimeField(required=False, help_text="Said at this time or later.")
    until = MomentField(required=False, help_text="Said by this time, or by the end of this day.")
    note_kinds = serializers.ListField(
        child=serializers.ChoiceField(Note.Kind.values), required=False, allow_empty=False
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs.get("metadata", ())) > MOST_KEYS:
            raise serializers.ValidationError({"metadata": f"At most {MOST_KEYS} keys."})
        if "since" in attrs and "until" in attrs and attrs["since"] > attrs["until"]:
            raise serializers.ValidationError({"since": "This is later than 'until'."})
        return attrs


class InThreadIn(IdentityIn):
    thread = NameField(required=False, help_text="The thread that this turn belongs to.")


class SearchIn(InThreadIn):
    query = ProseField(help_text="The first 8 KiB are used.")
    kinds = serializers.ListField(
        child=serializers.ChoiceField(KINDS),
        required=False,
        allow_empty=False,
        help_text="Default: `note`, `passage` and `message`.",
    )
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=10)
    as_of = MomentField(required=False, allow_null=True, help_text="Find what was true then.")
    filters = FiltersIn(required=False)
    explain = serializers.BooleanField(default=False)
    highlight = serializers.BooleanField(default=False, help_text="Show where each result matches.")


class ContextIn(InThreadIn):
    query = ProseField(allow_blank=True, default="", help_text="Usually the user's new message.")
    budget_tokens = serializers.IntegerField(
        min_value=0, max_value=MOST_TOKENS, default=BUDGET_TOKENS
    )
    attachment_tokens = serializers.IntegerField(
        min_value=0, max_value=MOST_TOKENS, default=ATTACHMENT_TOKENS
    )
    recent_messages = serializers.IntegerField(
        min_value=0, max_value=200, default=0, help_text="How many of the thread's latest to add."
    )
    filters = FiltersIn(required=False)
    explain = serializers.BooleanField(default=False)


class CitationsIn(InThreadIn):
    answer = ProseField(allow_blank=True, help_text="The reply, with handles in it.")
    format = serializers.ChoiceField(list(FORMATS), default="markdown")


class HighlightOut(serializers.Serializer[Any]):
    text = serializers.CharField(help_text="The part of the item that matches.")
    marks = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="The start and end of each match in `text`, in code points.",
    )


class ItemOut(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text=f"One of {', '.join(KINDS)}.")
    id = serializers.UUIDField()
    text = serializers.CharField()
    score = serializers.FloatField(help_text="From 0 to 1.")
    cite = serializers.CharField(help_text="The handle by which an answer cites it.")
    at = serializers.DateTimeField()
    section = serializers.CharField(required=False, help_text="Where it is in the context block.")
    truncated = serializers.BooleanField(required=False)
    note_kind = serializers.CharField(required=False)
    status = serializers.CharField(required=False, help_text="A note's status.")
    message_id = serializers.CharField(required=False, allow_null=True, help_text="Your id for it.")
    thread_id = serializers.UUIDField(required=False)
    superseded = serializers.BooleanField(required=False, help_text="A message's fact has changed.")
    metadata = serializers.DictField(required=False, help_text="Of a note or a message.")
    revised_by = serializers.UUIDField(
        required=False, allow_null=True, help_text="A later note that may have changed this one."
    )
    document_id = serializers.UUIDField(required=False)
    highlight = HighlightOut(required=False)
    explain = serializers.DictField(child=serializers.FloatField(), required=False)


class SearchOut(serializers.Serializer[Any]):
    results = ItemOut(many=True)


class ContextOut(serializers.Serializer[Any]):
    text = serializers.CharField(help_text="Ready for a system prompt; empty if nothing is known.")
    tokens = serializers.IntegerField()
    items = ItemOut(many=True)
    omitted = serializers.DictField(
        child=serializers.IntegerField(), help_text="For each section, how many items did not fit."
    )


class CitationOut(ItemOut):
    number = serializers.IntegerField()
    url = serializers.URLField()


class CitationsOut(serializers.Serializer[Any]):
    text = serializers.CharField()
    citations = CitationOut(many=True)
    dropped = serializers.IntegerField(help_text="How many handles were invented or foreign.")
    blocks = serializers.ListField(child=serializers.DictField(), allow_null=True)
