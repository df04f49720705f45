"""What a tool is, and whom a call is made for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from apps.conversations.models import Thread
from apps.core.errors import Conflict, Invalid, Problem
from apps.schemas.models import Schema
from apps.schemas.selectors import schema_of
from apps.teams.models import Membership
from apps.teams.selectors import memberships
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Subject

JsonSchema = dict[str, Any]
Result = dict[str, Any]


@dataclass
class Setting:
    """What a tool is listed or called in. It comes from the caller, never from the model."""

    caller: Caller


@dataclass
class Session(Setting):
    """The setting of an agent's tools."""

    agent: Agent
    who: Identity | None = None
    thread_name: str | None = None
    throwaway: bool = False
    manages: bool = False  # the management tools are offered too
    # Of the turn in progress, where a way in knows them before they are stored.
    just_said: Sequence[str] = ()
    just_from_mcp: Sequence[str] = ()

    @property
    def person(self) -> Identity:
        if self.who is None:
            raise Invalid(
                "This tool acts for one user, and the request names none. Send 'user' beside "
                "'arguments', or over MCP the header X-Memoryhub-User.",
                code="user_required",
                field="user",
            )
        return self.who

    @cached_property
    def subject(self) -> Subject | None:
        return access.find_subject(self.caller, self.who) if self.who else None

    @cached_property
    def thread(self) -> Thread | None:
        if not (self.subject and self.thread_name):
            return None
        return self.subject.threads.filter(name=self.thread_name).first()

    @cached_property
    def schema(self) -> Schema:
        return schema_of(self.agent)

    @cached_property
    def memberships(self) -> list[Membership]:
        return list(memberships(self.caller, self.agent).order_by("team__slug"))


Condition = Callable[[Any], object]  # raises the Problem that says why a tool is not offered


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    needs: Ability
    conditions: Sequence[Condition]
    parameters: Callable[[Any], JsonSchema]
    run: Callable[..., Result]

    def check_offered(self, session: Setting) -> None:
        session.caller.require(self.needs)
        for condition in self.conditions:
            condition(session)

    def is_offered(self, session: Setting) -> bool:
        try:
            self.check_offered(session)
        except Problem:
            return False
        return True


def tool(
    needs: Ability,
    *conditions: Condition,
    takes: JsonSchema | Callable[[Session], JsonSchema] | None = None,
) -> Callable[[Callable[..., Result]], Tool]:
    """Make a function a tool. Its docstring is what the model reads."""

    def define(run: Callable[..., Result]) -> Tool:
        description = " ".join((run.__doc__ or "").split())
        parameters = takes if callable(takes) else lambda session: takes or arguments()
        return Tool(run.__name__, description, needs, conditions, parameters, run)

    return define


def arguments(*required: str, **properties: JsonSchema) -> JsonSchema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def string(description: str, **rules: Any) -> JsonSchema:
    return {"type": "string", "description": description, "minLength": 1, **rules}


def count(default: int, most: int) -> JsonSchema:
    description = f"How many to return. Default: {default}."
    return {"type": "integer", "description": description, "minimum": 1, "maximum": most}


def has_user(session: Session) -> object:
    return session.person


def memory_is_on(session: Session) -> None:
    if not session.agent.remembers:
        raise Conflict("Memory is off for this agent. Go on without it.", code="memory_off")
