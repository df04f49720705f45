"""What an OpenAI client sends."""

from typing import Any

from rest_framework import serializers

from apps.core import limits
from apps.core.errors import Invalid
from apps.integrations.chat.history import INSTRUCTING_ROLES

_OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True}


class Text(serializers.CharField):
    def run_validation(self, data: Any = serializers.empty) -> Any:
        if data not in (None, serializers.empty) and not isinstance(data, str):
            self.fail("invalid")
        return super().run_validation(data)


class ChatFunction(serializers.Serializer[Any]):
    name = Text()


class ChatTool(serializers.Serializer[Any]):
    function = ChatFunction()


class ChatMessage(serializers.Serializer[Any]):
    role = serializers.ChoiceField([*INSTRUCTING_ROLES, "user", "assistant", "tool"])
    content = serializers.JSONField(**_OPTIONAL)
    name = Text(allow_blank=True, **_OPTIONAL)
    tool_call_id = Text(**_OPTIONAL)
    tool_calls = ChatTool(many=True, **_OPTIONAL)


class ChatIn(serializers.Serializer[Any]):
    """What memoryhub reads of a request. Any other parameter goes to the model as it is."""

    messages = ChatMessage(many=True, allow_empty=False, max_length=limits.MESSAGES_PER_CALL)  # type: ignore[call-arg]
    user = Text(trim_whitespace=False, help_text="Or the header X-Memoryhub-User.", **_OPTIONAL)
    stream = serializers.BooleanField(**_OPTIONAL)
    stream_options = serializers.DictField(**_OPTIONAL)
    tools = ChatTool(many=True, **_OPTIONAL)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if self.initial_data.get("n") not in (None, 1):
            raise Invalid("'n' can only be 1, since one reply is recorded.", field="n")
        for name in ("functions", "function_call"):
            if self.initial_data.get(name):
                raise Invalid(f"'{name}' is not supported. Use 'tools'.", field=name)
        return attrs
