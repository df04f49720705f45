from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.http.request import split_domain_port, validate_host
from rest_framework.request import Request

from apps.core.errors import Forbidden
from apps.integrations import headers, tools
from apps.integrations.oauth.tokens import TokenOrKeyAuthentication
from apps.workspaces import access
from apps.workspaces.api import json
from apps.workspaces.api.base import ApiView, requires
from apps.workspaces.callers import Ability


class Mcp(ApiView):
    schema = None  # not part of the native API's reference
    authentication_classes = [TokenOrKeyAuthentication]

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # the SDK reads Accept

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        if "Origin" in request.headers and not _is_ours(request, request.headers["Origin"]):
            detail = "A web page may call /mcp only from this server's own address."
            raise Forbidden(detail, code="origin_not_allowed")
        super().initial(request, *args, **kwargs)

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
        """A management key that names no agent manages, and also acts as a workspace's only one."""
        slug = headers.header(request, "Agent")
        agent = access.agent(self.caller, slug) if slug else self.caller.agent
        manages = agent is None
        if agent is None:
            agent, *others = access.agents(self.caller)[:2] or [None]
            if agent is None or others:
                return tools.Setting(self.caller)
        who = headers.identity(request, self.caller, agent)
        return tools.Session(self.caller, agent, who, headers.thread(request), manages=manages)


def _is_ours(request: Request, origin: str) -> bool:
    """On a server that answers to any name, a page can point its own name at it."""
    host = request.get_host()
    is_named = validate_host(split_domain_port(host)[0], set(settings.ALLOWED_HOSTS) - {"*"})
    is_same = is_named and origin in (f"http://{host}", f"https://{host}")
    return is_same or bool(origin and origin == settings.PUBLIC_URL)
