"""Whose memories a mem0 call means. A scope that is missing or unclear is never "everyone"."""

import ast
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from apps.conversations.indexing import SPOKEN
from apps.conversations.models import Message
from apps.core.errors import Invalid, Refused
from apps.integrations.mem0 import filters
from apps.memories import selectors
from apps.memories.models import Note
from apps.transfer.services import expiry
from apps.workspaces import access
from apps.workspaces.api import json
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Channel, Subject
from apps.workspaces.selectors import known_as

MOST_USERS = 20
MOST_USERS_SEARCHED = 100


@dataclass(frozen=True)
class Scope:
    agent: Agent
    subjects: QuerySet[Subject]
    named: list[Identity] | None  # in a fixed order, so that two calls lock them alike
    notes: QuerySet[Note]  # of every status
    messages: QuerySet[Message]
    narrowed: bool

    @property
    def served(self) -> QuerySet[Note]:
        return self.listed(with_expired=False)

    def listed(self, *, with_expired: bool) -> QuerySet[Note]:
        wanted = selectors.in_force(self.agent) & ~expiry.past()
        if with_expired:
            wanted |= expiry.past() & Note.RULE.kept(self.agent) & Q(superseded_by=None)
        return self.notes.filter(wanted) if self.agent.remembers else self.notes.none()

    @property
    def unexpired_messages(self) -> QuerySet[Message]:
        return self.messages.exclude(expiry.past())

    def people(self, most: int | None = None) -> list[Identity]:
        """Those who are named, or under a wildcard those of whom anything matches."""
        if self.named is not None:
            return self.named
        matching = Q(id__in=self.notes.values("subject"))
        matching |= Q(id__in=self.messages.values("subject"))
        found = self.subjects.filter(matching).select_related("agent__workspace", "subscriber")
        return list(map(Identity.of, found.order_by("id")[:most]))

    def people_to_search(self) -> list[Identity]:
        people = self.people(MOST_USERS_SEARCHED + 1)
        if len(people) > MOST_USERS_SEARCHED:
            detail = f"A search may span {MOST_USERS_SEARCHED} users. Narrow the filters."
            raise Refused(detail, field="filters")
        return people


def notes(caller: Caller) -> QuerySet[Note]:
    found = selectors.notes(caller).select_related("subject__agent__workspace")
    return found if caller.pin else found.filter(subject__in=_on_the_api())


def messages(caller: Caller) -> QuerySet[Message]:
    found = Message.objects.filter(access.subject_scope(caller, "subject"), role__in=SPOKEN)
    found = found.select_related("subject__agent__workspace")
    return found if caller.pin else found.filter(subject__in=_on_the_api())


def memory(caller: Caller, memory_id: UUID) -> Note | Message:
    return messages(caller).filter(id=memory_id).first() or access.one(notes(caller), id=memory_id)


def users(caller: Caller, agent: Agent) -> QuerySet[Subject]:
    """Everyone whom a ``user_id`` can name."""
    found = access.subjects(caller).filter(agent=agent)
    return found if caller.pin else found.filter(known_as(Q(channel=Channel.API)), subscriber=None)


def _on_the_api() -> QuerySet[Subject]:
    return Subject.objects.filter(known_as(Q(channel=Channel.API)))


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


def slugs_of(caller: Caller) -> set[str]:
    """Other agents' too: a key for the wrong agent is refused, not taken to mean a label."""
    return set(caller.workspace.agents.values_list("slug", flat=True))


def scope(caller: Caller, *given: Any) -> Scope:
    """What all of the given filters select."""
    filters.check_text(given)
    together, slugs = {"AND": list(given)}, slugs_of(caller)
    chosen = filters.parse(together, filters.Reading(slugs))
    agent = agent_named(caller, chosen.agents)
    if chosen.users is None and not (caller.pin or chosen.any_user):
        raise Invalid(
            "The filters must name a 'user_id' that holds for every branch.", code="user_required"
        )
    subjects, named = users(caller, agent), [caller.pin] if caller.pin else None
    if chosen.users is not None:
        if len(chosen.users) > MOST_USERS:
            raise Refused(f"One call may name {MOST_USERS} users.", field="filters")
        named = [access.identify(caller, agent, user) for user in sorted(chosen.users)]
        subjects = subjects.filter(digest__in=[who.digest for who in named])
    theirs = notes(caller).filter(chosen.condition, subject__in=subjects)
    said = Message.objects.none()
    if not chosen.only_notes:
        condition = filters.parse(together, filters.Reading(slugs, of_messages=True)).condition
        said = messages(caller).filter(condition, subject__in=subjects)
    return Scope(agent, subjects, named, theirs, said, chosen.narrows)


def written_filters(text: str) -> Any:
    """In a query string the client sends its filters as a Python repr."""
    try:
        written = ast.literal_eval(text)
        return json.loads(json.dumps(written))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        raise Invalid(
            "'filters' is not understood, so nothing was deleted.", field="filters"
        ) from None
