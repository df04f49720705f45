"""The agent's tools. This one definition serves the REST route, MCP and the chat endpoint."""

from typing import Any

from apps.core.errors import NotFound
from apps.integrations.tools import notes, profile, search, shared
from apps.integrations.tools.arguments import checked
from apps.integrations.tools.base import Result, Session, Tool

__all__ = ["FORMATS", "TOOLS", "Session", "Tool", "call", "describe", "offered"]

FORMATS = ("openai", "anthropic")
TOOLS = {each.name: each for module in (notes, profile, shared, search) for each in module.TOOLS}


def offered(session: Session) -> list[Tool]:
    return [each for each in TOOLS.values() if each.is_offered(session)]


def describe(tool: Tool, session: Session, format: str) -> dict[str, Any]:
    named = {"name": tool.name, "description": tool.description}
    if format == "anthropic":
        return {**named, "input_schema": tool.parameters(session)}
    return {"type": "function", "function": {**named, "parameters": tool.parameters(session)}}


def call(session: Session, name: str, arguments: Any) -> Result:
    """The tool's result. A Problem's detail is written to be handed back to the model."""
    if name not in TOOLS:
        names = ", ".join(each.name for each in offered(session))
        raise NotFound(f"There is no such tool. Yours are: {names}.", code="unknown_tool")
    tool = TOOLS[name]
    tool.check_offered(session)
    return tool.run(session, **checked(arguments, tool.parameters(session)))
