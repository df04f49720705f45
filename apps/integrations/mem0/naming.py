"""Which ``user_id`` an answer shows for a person who has several identities."""

from collections.abc import Iterable
from uuid import UUID

from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Channel, Subject


class UserIds:
    """The id that the caller gave, or else one under which this protocol finds the person."""

    def __init__(self, caller: Caller, named: Iterable[Identity] | None = None) -> None:
        people = [caller.pin] if caller.pin else named or ()
        self._given = {who.digest: who.as_named.user for who in people}
        self._linked: dict[UUID, dict[UUID | None, str]] = {}

    def of(self, subject: Subject, via: UUID | None = None) -> str:
        """``via`` is the linked identity through which a memory came."""
        if subject.digest in self._given:
            return self._given[subject.digest]
        own = [subject.external_id] if subject.channel == Channel.API else []
        if own and not via:
            return subject.external_id
        if subject.id not in self._linked:
            links = subject.linked.filter(channel=Channel.API).order_by("id")
            self._linked[subject.id] = dict(links.values_list("id", "external_id"))
        linked = self._linked[subject.id]
        return linked.get(via) or [*own, *linked.values(), subject.external_id][0]
