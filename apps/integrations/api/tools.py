from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.integrations import tools
from apps.integrations.tools.prompt import system_prompt
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.api.serializers import NameField
from apps.workspaces.callers import Ability


class SessionIn(IdentityIn):
    thread = NameField(required=False, help_text="The conversation that the tools are used in.")
    format = serializers.ChoiceField(tools.FORMATS, default="openai")


@extend_schema_field({"oneOf": [{"type": "object"}, {"type": "string"}]})
class ArgumentsField(serializers.JSONField):
    pass


class ToolCallIn(SessionIn):
    arguments = ArgumentsField(default=dict, help_text="The model's arguments, or their JSON text.")
    throwaway = serializers.BooleanField(
        default=False, help_text="Needed only before the thread's first messages are handed over."
    )


class ToolsOut(serializers.Serializer[Any]):
    tools = serializers.ListField(child=serializers.DictField())
    system_prompt = serializers.CharField(help_text="What to remember, what not, and how to cite.")


class ToolView(ApiView):
    tag = "Tools"

    def session(self, given: dict[str, Any]) -> tools.Session:
        who = self.identify() if self.names_someone() or self.caller.pin else None
        throwaway = given.get("throwaway", False)
        return tools.Session(self.caller, self.agent, who, given.get("thread"), throwaway)


class Tools(ToolView):
    @operation(Ability.READ_SHARED, query=SessionIn, returns=ToolsOut)
    def get(self, request: Request, slug: str) -> Response:
        """List the tools this caller has

        They are ready to pass to a model, with a suggested passage for its system prompt. Without
        a `user`, only the tools for shared stores are listed.
        """
        session = self.session(self.params)
        offered = tools.offered(session)
        names = [tool.name for tool in offered]
        return Response(
            {
                "tools": [tools.describe(each, session, self.params["format"]) for each in offered],
                "system_prompt": system_prompt(names, sensitive_topics=self.agent.sensitive_topics),
            }
        )


def _writes(slug: str, name: str) -> bool:
    tool = tools.TOOLS.get(name)
    return tool is not None and tool.needs in (Ability.WRITE_MEMORY, Ability.WRITE_SHARED)


class CallTool(ToolView):
    @operation(Ability.READ_SHARED, body=ToolCallIn, returns=OpenApiTypes.OBJECT, writes=_writes)
    def post(self, request: Request, slug: str, name: str) -> Response:
        """Run a tool

        Hand the answer back to the model. An error's `detail` tells it how to recover.
        """
        return Response(tools.call(self.session(self.body), name, self.body["arguments"]))
