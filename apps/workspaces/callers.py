"""What each kind of caller may do. ``access`` applies it to rows."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal
from uuid import UUID

from apps.core.errors import Forbidden, NotFound
from apps.workspaces.identities import Identity, standing
from apps.workspaces.models import Agent, ApiKey, Member, Role, Standing, Workspace


class Ability(Enum):
    READ_SHARED = "read knowledge, team and fleet entries and project context"
    WRITE_SHARED = "change knowledge or team and fleet entries"
    READ_MEMORY = "read a user's memory"
    WRITE_MEMORY = "change a user's memory"
    READ_SETTINGS = "read settings and counts"
    MANAGE = "manage agents, schemas, keys and teams"
    ADMINISTER = "administer the workspace"


_VIEWER = frozenset({Ability.READ_SHARED, Ability.READ_SETTINGS})
_PERSON = frozenset({Ability.READ_MEMORY, Ability.WRITE_MEMORY})
_AGENT = _PERSON | {Ability.READ_SHARED, Ability.WRITE_SHARED}
_READING = _VIEWER | {Ability.READ_MEMORY}
_EVERYTHING = frozenset(Ability)
_EVERYONE = frozenset(Standing.values)

_ROLES: dict[str, tuple[frozenset[Ability], frozenset[str]]] = {
    Role.VIEWER: (_VIEWER, frozenset()),
    Role.OWNER: (_EVERYTHING - {Ability.ADMINISTER}, frozenset({Standing.DIRECT})),
    Role.ADMIN: (_EVERYTHING, frozenset({Standing.DIRECT, Standing.SUBSCRIBER})),
}


@dataclass(frozen=True)
class Caller:
    """Whoever is asking. Every selector and service starts from one."""

    workspace: Workspace
    kind: Literal["member", "key", "user", "system"]
    id: UUID | None
    abilities: frozenset[Ability]
    reach: frozenset[str]  # the standings of the subjects whose memory is open to them
    agent: Agent | None = None  # set when they are limited to one agent
    pin: Identity | None = None  # set when they are limited to one subject
    in_chat: bool = False  # an end user whom the agent is answering, not one looking at memory

    @property
    def workspace_id(self) -> UUID:
        return self.workspace.id

    def can(self, ability: Ability) -> bool:
        return ability in self.abilities

    def require(self, ability: Ability) -> None:
        if ability in self.abilities:
            return
        if ability in _PERSON and Ability.READ_MEMORY not in self.abilities:
            raise NotFound("There is no such user.")
        raise Forbidden(f"This {self.kind} may not {ability.value}.")

    @classmethod
    def for_member(cls, member: Member) -> "Caller":
        return cls(member.workspace, "member", member.id, *_ROLES[member.role])

    @classmethod
    def for_key(cls, key: ApiKey) -> "Caller":
        abilities = _AGENT if key.agent else _EVERYTHING
        if key.read_only:
            abilities &= _READING
        pin = _pin(key)
        if pin:
            abilities -= {Ability.WRITE_SHARED}
            reach = frozenset({pin.standing})
        elif key.agent and not key.reaches_subscribers:
            reach = frozenset({Standing.DIRECT})
        else:
            reach = _EVERYONE
        return cls(key.workspace, "key", key.id, abilities, reach, key.agent, pin)

    @classmethod
    def for_person(cls, who: Identity, subject_id: UUID | None = None) -> "Caller":
        """An end user, on their own page."""
        reach = frozenset({who.standing})
        return cls(who.agent.workspace, "user", subject_id, _PERSON, reach, who.agent, who)

    @classmethod
    def for_visitor(cls, agent: Agent, who: Identity | None) -> "Caller":
        """An end user in a public chat. With no ``who``, they have no memory on the server."""
        abilities = frozenset({Ability.READ_SHARED, *(_PERSON if who else ())})
        reach = frozenset({who.standing} if who else ())
        return cls(agent.workspace, "user", None, abilities, reach, agent, who, in_chat=True)

    @classmethod
    def system(cls, workspace: Workspace) -> "Caller":
        """Background work and the command line."""
        return cls(workspace, "system", None, _EVERYTHING, _EVERYONE)


def _pin(key: ApiKey) -> Identity | None:
    if not (key.agent and key.pinned_digest):
        return None
    channel, user = key.pinned_channel, key.pinned_user or key.own_user
    subscriber = key.pinned_subscriber.external_id if key.pinned_subscriber else ""
    side = standing(user, channel, subscriber)
    return Identity(key.agent, channel, user, subscriber, key.pinned_digest, side)
