"""Finds or makes the workspace, agents and users that imported rows are to belong to.

These are matched by slug and identity under the caller's access rules, never by an id in the file.
"""

import hashlib
import re
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from uuid import UUID

from apps.conversations.models import Message
from apps.core.errors import Conflict, Invalid
from apps.core.registry import Owner
from apps.memories.models import Note
from apps.privacy import services as privacy
from apps.transfer.services.erased import Erased, Since
from apps.workspaces import access, selectors, services
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity, check_external_id
from apps.workspaces.models import (
    Agent,
    LinkedIdentity,
    Pause,
    Standing,
    Subject,
    Subscriber,
    Workspace,
)
from apps.workspaces.services.subjects import store_pause
from apps.workspaces.services.workspaces import SETTINGS as WORKSPACE_SETTINGS

_IDENTITY_KEY = re.compile("[0-9a-f]{64}")


@dataclass(eq=False)
class Home:
    """One owner here, and its id in the file."""

    owner: Owner
    row: Any
    source_id: UUID
    is_new: bool
    was_paused: bool = False
    erased: Erased = field(default_factory=Erased)
    source_agent: UUID | None = None
    has_gained: bool = False
    erased_notes: list[Note] = field(default_factory=list)
    orphans: list[Note] = field(default_factory=list)
    # By a linked identity's id in the file, and by None for the user's own: the one it is here.
    vias: dict[UUID | None, UUID | None] = field(default_factory=dict)
    left_out_under: set[str] = field(default_factory=set)  # the subscribers of skipped users

    def follow_succession(self, note: Note, successor: UUID | None) -> None:
        """Keep in mind a note that was erased since, or that such a note had replaced."""
        here = copy(note)
        here.id, here.superseded_by_id = self.id_for(note.id), successor and self.id_for(successor)
        if self.erased.took(note.id):
            self.erased_notes.append(here)
        elif successor and self.erased.took(successor):
            self.orphans.append(here)

    @property
    def agent(self) -> Any:
        return self.row.agent if self.owner is Owner.SUBJECT else self.row

    def id_for(self, source_id: UUID) -> UUID:
        """The same every time, so a second import finds the rows of the first.

        Only an id's random tail changes, which keeps rows in order. It changes back when rows
        return to the owner they came from.
        """
        return UUID(int=source_id.int ^ self._mask)

    @cached_property
    def _mask(self) -> int:
        return _tail(self.source_id) ^ _tail(self.vias.get(None) or self.row.id)


class Homes:
    def __init__(
        self, caller: Caller, agent: Agent | None, who: Identity | None, slug: str, since: Since
    ) -> None:
        self._since = since
        self.caller, self._agent, self._who, self._slug = caller, agent, who, slug
        self.all: list[Home] = []
        self._keys: dict[UUID, str] = {}  # each agent's identity key in the file
        self._digests: dict[tuple[UUID, str], str] = {}
        self._as_in_the_file: dict[Home, bool] = {}
        self._pauses: list[Identity] = []

    def workspace(self, given: Workspace) -> Home:
        """Settings come along only into a workspace that has no agents yet."""
        is_new = not access.agents(self.caller).exists()
        if is_new:
            settings = {name: getattr(given, name) for name in WORKSPACE_SETTINGS if name != "name"}
            services.update_workspace(self.caller, **settings)
        erased = self._since.of_workspace()
        return self._add(
            Home(Owner.WORKSPACE, self.caller.workspace, given.id, is_new, erased=erased)
        )

    def agent(self, given: Agent) -> Home:
        """An agent that is here already keeps its settings."""
        if not _IDENTITY_KEY.fullmatch(given.identity_key):
            raise Invalid("'identity_key' is 64 hexadecimal digits.", field="identity_key")
        slug = self._slug or given.slug
        agent = self._agent or access.agents(self.caller).filter(slug=slug).first()
        is_new = agent is None
        if agent is None:
            settings = {name: getattr(given, name) for name in Agent.SETTINGS}
            agent = services.create_agent(self.caller, slug=slug, **settings)
            agent.identity_key, agent.created_at = given.identity_key, given.created_at
            agent.save(update_fields=["identity_key", "created_at"])
        self._keys[agent.id] = given.identity_key
        return self._add(
            Home(Owner.AGENT, agent, given.id, is_new, erased=self._since.of_agent(agent, given.id))
        )

    def subscriber(self, agent: Agent, given: Subscriber) -> tuple[Subscriber, bool] | None:
        """None for one who has been erased since."""
        check_external_id(given.external_id, "external_id")
        if self._since.of_subscriber(agent, given.external_id, given.id).took_user(
            given.created_at
        ):
            return None
        kept = {name: getattr(given, name) for name in ("name", "registered", "created_at")}
        return agent.subscribers.get_or_create(external_id=given.external_id, defaults=kept)

    def subject(
        self, agent: Agent, given: Subject, subscriber: str | None, paused: bool
    ) -> Home | None:
        """None for one who has been erased since. Their pause comes along all the same."""
        named = (given.external_id, given.channel, subscriber)
        who = self._who or access.identify(self.caller, agent, *named)
        if paused:
            self._pauses.append(who)
        self._note_digest(who, *named)
        erased = self._since.of_user(who.as_named, given.id, given.agent_id)
        if erased.took_user(given.created_at):
            for home in (it for it in self.all if it.row == agent):
                home.left_out_under.add(who.subscriber)
            return None
        is_new = access.find_subject(self.caller, who) is None
        subject = services.ensure_subject(self.caller, who)
        if is_new:
            subject.created_at, subject.last_seen_at = given.created_at, given.last_seen_at
            subject.save(update_fields=["created_at", "last_seen_at"])
        named_one = who.link or subject
        if given.speaker and not named_one.speaker:
            named_one.speaker = given.speaker
            named_one.save(update_fields=["speaker"])
        paused = selectors.is_paused(who)
        home = Home(Owner.SUBJECT, subject, given.id, is_new, paused, erased, given.agent_id)
        home.vias[None] = who.via
        self._as_in_the_file[home] = Identity.named(agent, *named).digest == who.as_named.digest
        return self._add(home)

    def link(self, home: Home, given: LinkedIdentity) -> bool:
        """Whether it is new. Under another user's name, the file's links are left out."""
        if given.id in self._since.unlinked:
            raise Conflict("This link has been taken back since the file was made. Export again.")
        if not self._as_in_the_file[home]:
            return False
        who = Identity.of(home.row)
        named = (given.external_id, given.channel, who.subscriber or None)
        also = access.followed(Identity.named(who.agent, *named))
        access.check_identity(self.caller, also)
        self._note_digest(also, *named)
        if is_new := also.digest != who.digest:
            is_in_file = any(getattr(it.row, "digest", "") == also.digest for it in self.all)
            was_erased = self._since.of_user(also.as_named, given.id).took_user(given.created_at)
            if is_in_file or was_erased or also.link or also.standing == Standing.SUBSCRIBER:
                raise Conflict("This identity is someone else's here, or has been erased since.")
            privacy.link(self.caller, who, also)
            also = access.followed(also)
            kept = {"speaker": given.speaker, "created_at": given.created_at}
            home.row.linked.filter(digest=also.as_named.digest).update(**kept)
        home.vias[given.id] = also.via
        return is_new

    def pause(self, agent: Agent, given: Pause) -> bool:
        """Whether it is new. Call it once the users are in."""
        self.caller.require(Ability.ADMINISTER)
        digest, since = given.digest, {"created_at": given.created_at}
        if not self._hashes_alike(agent) and (agent.id, digest) not in self._digests:
            raise Conflict(
                f"This pause of an erased user cannot be carried into the agent '{agent.slug}', "
                "which hashes identities with another key. Import as a new agent."
            )
        digest = self._digests.get((agent.id, digest), digest)
        return Pause.objects.get_or_create(agent=agent, digest=digest, defaults=since)[1]

    def keep_closed(self, row: Any) -> bool:
        """False for a row that gave access and has been removed."""
        closed = self._since.closed(row.id)
        vars(row).update(dict.fromkeys(closed.intersection(vars(row)), False))
        return "removed" not in closed

    def carry_guest(self, home: Home, message: Message) -> bool:
        """So that the message is still erased with its speaker. False if that has happened."""
        agent, there = home.agent, message.guest_digest
        message.guest_digest = self._digests.get((agent.id, there), there)
        return not any(
            self._since.of_guest(agent, home.source_agent, digest).took_user(message.created_at)
            for digest in {there, message.guest_digest} - {""}
        )

    def pause_users(self) -> None:
        for who in self._pauses:
            store_pause(who.agent, selectors.digests_of(who), True)

    def _note_digest(self, who: Identity, *named: Any) -> None:
        if not self._hashes_alike(who.agent):
            there = Identity.named(Agent(identity_key=self._keys[who.agent.id]), *named)
            self._digests[who.agent.id, there.digest] = who.as_named.digest

    def _hashes_alike(self, agent: Agent) -> bool:
        return self._keys.get(agent.id, agent.identity_key) == agent.identity_key

    def _add(self, home: Home) -> Home:
        self.all.append(home)
        return home


def _tail(owner_id: UUID) -> int:
    return int.from_bytes(hashlib.blake2b(owner_id.bytes, digest_size=4).digest())
