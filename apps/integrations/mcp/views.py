from typing import Any

from django.http import HttpResponse
from rest_framework.request import Request

from apps.integrations import headers, tools
from apps.workspaces import access
from apps.workspaces.api import json
from apps.workspaces.api.base import ApiView, requires
from apps.workspaces.callers import Ability


class Mcp(ApiView):
    schema = None  # not part of the native API's reference

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # the SDK reads Accept

    @requires(Ability.READ_SHARED)
    def post(self, request: Request) -> HttpResponse:
        # The SDK is large, so a server that nobody speaks MCP to never loads it.
        from apps.integrations.mcp.server import Exchange

        json.check_body_size(int(request.META.get("CONTENT_LENGTH") or 0))
        passed = {
            name: value
            for name, value in request.headers.items()
            if name.lower().startswith(("mcp-", "accept", "content-type")) and value.isascii()
        }
        answer = Exchange(self._setting(request)).answer(json.dumps(request.data), passed)
        content_type = answer.headers.get("Content-Type")
        return HttpResponse(answer.content, status=answer.status_code, content_type=content_type)

    def _setting(self, request: Request) -> tools.Setting:
        """A management key gets the management tools, unless it names an agent to act as."""
        slug = headers.header(request, "Agent")
        agent = access.agent(self.caller, slug) if slug else self.caller.agent
        if agent is None:
            return tools.Setting(self.caller)
        who = headers.identity(request, self.caller, agent)
        return tools.Session(self.caller, agent, who, headers.thread(request))
