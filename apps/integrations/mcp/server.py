"""Serves one MCP request with the official SDK. Every request stands alone."""

from collections.abc import Mapping
from typing import Any

import httpx
from asgiref.sync import async_to_sync, sync_to_async
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from apps.core import limits
from apps.integrations import tools
from apps.integrations.tools.prompt import system_prompt
from apps.workspaces.api import json
from apps.workspaces.api.problems import as_problem

# They add, and what they replace stays in a history. Any other write may lose something for good.
_ADDITIVE = ("record_agent_user_memory", "update_user_memory", "update_progress")


def _annotations(tool: tools.Tool) -> types.ToolAnnotations:
    reads = tool.needs.name.startswith("READ")
    return types.ToolAnnotations(
        read_only_hint=reads,
        destructive_hint=not reads and tool.name not in _ADDITIVE,
        open_world_hint=False,
    )


class Exchange:
    """The SDK is asynchronous and we are not: its handlers run back in the request's thread."""

    def __init__(self, setting: tools.Setting) -> None:
        self.setting = setting
        self.offered = [(each, each.parameters(setting)) for each in tools.offered(setting)]
        self.failure: Exception | None = None

    def answer(self, body: bytes, headers: Mapping[str, str]) -> httpx.Response:
        response = async_to_sync(self._answer)(body, headers)
        if self.failure:
            raise self.failure
        return response

    async def _answer(self, body: bytes, headers: Mapping[str, str]) -> httpx.Response:
        server: Server[Any] = Server(
            "memoryhub",
            instructions=self._instructions(),
            on_list_tools=self._list,
            on_call_tool=self._call,
        )
        # Django has checked the Host header, and our view the Origin.
        manager = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=limits.JSON_BODY_BYTES
        )
        request = httpx.Request("POST", "http://memoryhub/mcp", content=body, headers=headers)
        async with manager.run():
            response = await httpx.ASGITransport(manager.handle_request).handle_async_request(
                request
            )
            await response.aread()
        return response

    def _instructions(self) -> str:
        if not isinstance(self.setting, tools.Session):
            return "For memory tools, send the headers X-Memoryhub-Agent and X-Memoryhub-User."
        names = [each.name for each, _ in self.offered]
        return system_prompt(names, sensitive_topics=self.setting.agent.sensitive_topics)

    async def _list(self, context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=each.name,
                    description=each.description,
                    input_schema=parameters,
                    annotations=_annotations(each),
                )
                for each, parameters in self.offered
            ]
        )

    async def _call(
        self, context: Any, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            result = await sync_to_async(tools.call)(
                self.setting, params.name, params.arguments or {}
            )
        except Exception as error:
            problem = as_problem(error)
            # Anything else is Django's to answer and log: the SDK would repeat its message.
            self.failure = None if problem else error
            text = limits.repaired(problem.detail) if problem else ""
            return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
        encoded = json.dumps(result)
        return types.CallToolResult(
            content=[types.TextContent(text=encoded.decode())],
            structured_content=json.loads(encoded),
        )
