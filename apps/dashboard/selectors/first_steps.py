"""How far a workspace has come on the way to its first memory, read from what has happened."""

from dataclasses import dataclass

from django.db.models import Q
from django.utils import timezone

from apps.conversations.models import Thread
from apps.memories.models import Note
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent, Channel, Subject


@dataclass(frozen=True)
class FirstSteps:
    agent: Agent | None  # the one that the steps lead on with
    done: dict[str, bool]

    @property
    def are_done(self) -> bool:
        return self.done["recalled"]

    @property
    def state(self) -> str:
        return "".join(str(int(each)) for each in self.done.values())


def first_steps(caller: Caller) -> FirstSteps:
    """The playground's user counts for none of them, since no code of the owner's took part."""
    caller.require(Ability.READ_SETTINGS)
    agents = access.agents(caller)
    users = Subject.objects.filter(agent__in=agents).exclude(channel=Channel.PREVIEW)
    notes = Note.objects.filter(subject__in=users)
    live = Q(revoked_at=None) & (Q(expires_at=None) | Q(expires_at__gt=timezone.now()))
    # Every workspace starts with a management key, which counts once it is put to use.
    keys = caller.workspace.keys.filter(live).exclude(agent=None, last_used_at=None)
    agent, remembered = agents.order_by("id").first(), notes.exists()
    done = {
        "agent": agent is not None,
        "key": agent is not None and keys.exists(),
        "heard": remembered or Thread.objects.filter(subject__in=users).exists(),
        "remembered": remembered,
        "recalled": remembered and notes.filter(recall_count__gt=0).exists(),
    }
    return FirstSteps(agent, done)
