"""Whose memories a mem0 call means. A scope that is missing or unclear is never "everyone"."""

import ast
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from apps.core.errors import Invalid, Refused
from apps.integrations.mem0 import filters
from apps.memories import selectors
from apps.memories.models import Note
from apps.workspaces import access
from apps.workspaces.api import json
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Channel

MOST_USERS = 20


@dataclass(frozen=True)
class Scope:
    agent: Agent
    people: list[Identity]  # in a fixed order, so that two calls lock them alike
    notes: QuerySet[Note]  # of every status
    narrowed: bool

    @property
    def served(self) -> QuerySet[Note]:
        in_force = self.notes.filter(selectors.in_force(self.agent))
        return in_force if self.agent.remembers else in_force.none()


def notes(caller: Caller) -> QuerySet[Note]:
    found = selectors.notes(caller).select_related("subject__agent__workspace")
    return found if caller.pin else found.filter(subject__channel=Channel.API)


def lineage(note: Note) -> list[Note]:
    """A note, then those that it replaced or was merged from."""
    line = [note]
    for known in line:  # grows as it is walked
        line += [each for each in known.predecessors.all() if each not in line]
    return line


def agent_named(caller: Caller, slugs: Collection[str]) -> Agent:
    """An agent key picks the agent. A management key names one, unless there is only one."""
    agents = access.agents(caller)
    found = list((agents.filter(slug__in=slugs) if slugs else agents)[:2])
    if len(found) != 1 or len(slugs) > 1:
        hint = f"This key's is '{caller.agent.slug}'." if caller.agent else "Or use an agent's key."
        raise Invalid(f"'agent_id' must be the slug of one agent. {hint}", field="agent_id")
    return found[0]


def scope(caller: Caller, *given: Any) -> Scope:
    """What all of the given filters select."""
    filters.check_text(given)
    chosen = filters.parse({"AND": list(given)})
    agent = agent_named(caller, chosen.agents)
    if chosen.users is None and not caller.pin:
        raise Invalid(
            "The filters must name a 'user_id' that holds for every branch.", code="user_required"
        )
    users: Collection[str | None] = [None] if chosen.users is None else sorted(chosen.users)
    if len(users) > MOST_USERS:
        raise Refused(f"One call may name {MOST_USERS} users.", field="filters")
    people = [access.identify(caller, agent, user) for user in users]
    theirs = notes(caller).filter(
        chosen.condition, subject__agent=agent, subject__digest__in=[who.digest for who in people]
    )
    return Scope(agent, people, theirs, chosen.narrows)


def written_filters(text: str) -> Any:
    """In a query string the client sends its filters as a Python repr."""
    try:
        written = ast.literal_eval(text)
        return json.loads(json.dumps(written))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        raise Invalid(
            "'filters' is not understood, so nothing was deleted.", field="filters"
        ) from None
