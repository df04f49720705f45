from datetime import datetime
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from apps.conversations import frameworks
from apps.conversations.models import Feedback, Message, Thread
from apps.core import limits
from apps.workspaces.api.base import IdentityIn
from apps.workspaces.api.serializers import Input, NameField, ProseField, TimeField

_PART = {"type": "object", "properties": {"type": {"type": "string"}}, "required": ["type"]}


@extend_schema_field(
    {
        "oneOf": [
            {"type": "string"},
            {"type": "array", "items": {"oneOf": [_PART, {"type": "string"}]}},
        ]
    }
)
class ContentField(serializers.JSONField):
    pass


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "object"}]})
class SpeakerField(serializers.JSONField):
    def to_internal_value(self, data: Any) -> Any:
        return IdentityIn().run_validation({"user": data} if isinstance(data, str) else data)


class LocalTimeField(TimeField):
    """A time that keeps the offset it was written with."""

    def enforce_timezone(self, value: datetime) -> datetime:
        checked = super().enforce_timezone(value)
        return value if value.tzinfo else checked


class MessageIn(Input):
    """Or a message as LangChain, Pydantic AI, the Vercel AI SDK or the Responses API holds it."""

    role = serializers.ChoiceField([*Message.Role.values, "developer"])
    content = ContentField(
        required=False, allow_null=True, help_text="A string, or OpenAI or Anthropic content parts."
    )
    id = NameField(required=False, allow_null=True, help_text="Stored once in a thread.")
    name = NameField(
        required=False, allow_null=True, allow_blank=True, help_text="The speaker, or the tool."
    )
    at = LocalTimeField(
        required=False,
        allow_null=True,
        help_text="When it was said, best with the sender's UTC offset. Default: now.",
    )
    metadata = serializers.DictField(required=False, help_text="Adds to that of the call.")
    user = SpeakerField(
        required=False,
        allow_null=True,
        help_text="A guest speaker's id, or `{user, channel, subscriber}`. Erased with them.",
    )
    tool_calls = serializers.ListField(
        child=serializers.DictField(), required=False, allow_null=True
    )
    tool_call_id = NameField(required=False, allow_null=True)
    is_error = serializers.BooleanField(required=False, help_text="This tool call failed.")
    mcp = serializers.BooleanField(
        required=False, help_text="This is an MCP tool's output. A name like `mcp__…` says so too."
    )

    def to_internal_value(self, data: Any) -> Any:
        message = frameworks.translated(data) if isinstance(data, dict) else data
        return super().to_internal_value(message)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.get("content") is None and not attrs.get("tool_calls"):
            raise serializers.ValidationError({"content": "This field is required."})
        return attrs


class TurnIn(IdentityIn):
    thread = NameField(help_text="Your name for the conversation, unique for this user.")
    speaker = NameField(
        required=False,
        help_text="The `name` under which this user speaks, in all their threads from now on. "
        "Default: the first name that spoke.",
    )
    throwaway = serializers.BooleanField(default=False, help_text="Never learn from this thread.")
    metadata = serializers.DictField(
        required=False, help_text="For each message, and the notes learned from it. See `filters`."
    )
    messages = MessageIn(many=True, allow_empty=False, max_length=limits.MESSAGES_PER_CALL)  # type: ignore[call-arg]


class TurnOut(serializers.Serializer[Any]):
    job = serializers.UUIDField(allow_null=True)
    thread_id = serializers.UUIDField(allow_null=True)


class ThreadOut(serializers.ModelSerializer[Thread]):
    thread = serializers.CharField(source="name")

    class Meta:
        model = Thread
        fields = ["id", "thread", "throwaway", "created_at", "last_active_at"]


class MessageOut(serializers.ModelSerializer[Message]):
    message_id = serializers.CharField(source="external_id", allow_blank=True)

    class Meta:
        model = Message
        fields = ["id", "message_id", "role", "name", "content", "at", "utc_offset", "metadata"]


class FeedbackIn(IdentityIn):
    thread = NameField()
    rating = serializers.ChoiceField(Feedback.Rating.values)
    comment = ProseField(required=False, allow_blank=True)
    message_id = NameField(
        required=False, help_text="The reply that is rated. Default: the latest."
    )


class FeedbackOut(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    job = serializers.UUIDField(allow_null=True, help_text="The review, if one was started.")
