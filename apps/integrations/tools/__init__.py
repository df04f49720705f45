"""The agent's tools. This one definition serves the REST route, MCP and the chat endpoint."""

from typing import Any

from apps.core.errors import NotFound
from apps.integrations.tools import management, notes, profile, search, shared
from apps.integrations.tools.arguments import checked
from apps.integrations.tools.base import Result, Session, Setting, Tool

__all__ = [
    "FORMATS",
    "TOOLS",
    "Session",
    "Setting",
    "Tool",
    "call",
    "checked",
    "describe",
    "offered",
]

FORMATS = ("openai", "anthropic")
TOOLS = {each.name: each for module in (notes, profile, shared, search) for each in module.TOOLS}
MANAGEMENT_TOOLS = {each.name: each for each in management.TOOLS}


def offered(session: Setting) -> list[Tool]:
    return [each for each in _tools_of(session).values() if each.is_offered(session)]


def describe(tool: Tool, session: Setting, format: str) -> dict[str, Any]:
    named = {"name": tool.name, "description": tool.description}
    if format == "anthropic":
        return {**named, "input_schema": tool.parameters(session)}
    return {"type": "function", "function": {**named, "parameters": tool.parameters(session)}}


def call(session: Setting, name: str, arguments: Any) -> Result:
    """The tool's result. A Problem's detail is written to be handed back to the model."""
    tool = _tools_of(session).get(name)
    if tool is None:
        names = ", ".join(each.name for each in offered(session))
        raise NotFound(f"There is no such tool. Yours are: {names}.", code="unknown_tool")
    tool.check_offered(session)
    return tool.run(session, **checked(arguments, tool.parameters(session)))


def _tools_of(session: Setting) -> dict[str, Tool]:
    if not isinstance(session, Session):
        return MANAGEMENT_TOOLS
    return TOOLS | MANAGEMENT_TOOLS if session.manages else TOOLS
