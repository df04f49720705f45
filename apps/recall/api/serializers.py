import re
from datetime import datetime
from typing import Any

from rest_framework import serializers

from apps.recall.items import Kind
from apps.recall.rendering import FORMATS
from apps.recall.services.context import ATTACHMENT_TOKENS, BUDGET_TOKENS
from apps.workspaces.api.base import IdentityIn
from apps.workspaces.api.serializers import NameField, ProseField, TimeField

MOST_TOKENS = 1_000_000
KINDS = [kind.value for kind in Kind]


class MomentField(TimeField):
    """A time, or a date, which stands for the end of that day."""

    def to_internal_value(self, value: Any) -> datetime:
        is_date = isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value)
        return super().to_internal_value(f"{value}T23:59:59.999999Z" if is_date else value)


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
    explain = serializers.BooleanField(default=False)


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
    explain = serializers.BooleanField(default=False)


class CitationsIn(InThreadIn):
    answer = ProseField(allow_blank=True, help_text="The reply, with handles in it.")
    format = serializers.ChoiceField(list(FORMATS), default="markdown")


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
    document_id = serializers.UUIDField(required=False)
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
