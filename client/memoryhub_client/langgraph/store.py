import asyncio
from collections.abc import Iterable, Iterator
from contextlib import suppress
from uuid import UUID

from langgraph.store.base import (
    BaseStore,
    GetOp,
    InvalidNamespaceError,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    validate_op_namespace,
)

from .._transport import Sync
from ..agents import Agent
from ..errors import NotFoundError
from ..results import Note
from . import items, matching
from .items import Namespace

USER = "{user}"
MOST_PER_CALL = 1000


class MemoryhubStore(BaseStore):
    """Keeps each item as a note of the user whom its namespace names.

    `memories` is the namespace in which a user's other notes appear, and the place of "{user}" in
    it says which label of every namespace is the user. With `user`, all items are that user's.
    With neither, the only namespace is `(user, "memories")`.
    """

    def __init__(
        self, agent: Agent[Sync], *, memories: Namespace | None = None, user: str | None = None
    ) -> None:
        if not isinstance(agent._transport, Sync):
            raise TypeError("Pass an agent of a Memoryhub. It serves the async methods too.")
        self._agent, self._user = agent, user
        self._was_told_the_user = bool(memories) or user is not None
        self._memories = memories or ((USER, "memories") if user is None else ("memories",))
        if user is None and USER not in self._memories:
            raise ValueError(f"Pass user=, or put the label '{USER}' in memories=.")

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads do not see the writes of the same batch."""
        ops = list(ops)
        for op in ops:
            validate_op_namespace(op)
            if not self._was_told_the_user:
                _check_unambiguous(op)
        results = [self._read(op) for op in ops]
        for put in {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}.values():
            self._write(put)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            return self._get(op)
        if isinstance(op, SearchOp):
            return self._search(op)
        return self._namespaces(op) if isinstance(op, ListNamespacesOp) else None

    def _get(self, op: GetOp) -> Item | None:
        owner = self._owner(op.namespace)
        if owner is None:
            return None
        for note in self._notes_at(owner, op):
            if note.status == "active":
                found = items.as_item(note, op.namespace).dict()
                del found["score"]
                return Item(**found)
        return None

    def _write(self, op: PutOp) -> None:
        owner = self._owner(op.namespace)
        if owner is None:
            raise InvalidNamespaceError(f"A namespace must name a user, as in {self._memories}.")
        notes = self._agent.user(owner).notes
        if op.value is None:
            for note in self._notes_at(owner, op):
                with suppress(NotFoundError):  # it went with a later wording, or another caller
                    notes.forget(note.id, keep_other_keys=True)
        elif (other := self._other_note(owner, op)) and other.status == "active":
            notes.update(other.id, **items.as_note(op))
        else:
            notes.add(**items.as_note(op))

    def _search(self, op: SearchOp) -> list[SearchItem]:
        prefix, end = tuple(op.namespace_prefix), op.offset + op.limit
        found: list[SearchItem] = []
        for owner in self._owners(prefix):
            every = self._items(owner)
            wanted = {
                note_id: item
                for note_id, item in every.items()
                if item.namespace[: len(prefix)] == prefix
                and matching.satisfies(item.value, op.filter or {})
            }
            if not op.query:
                found += wanted.values()
            elif wanted and end > 0:
                # The server ranks all of the user's notes, so leave room for the unwanted ones.
                limit = min(end + len(every) - len(wanted), MOST_PER_CALL)
                for hit in self._agent.user(owner).search(op.query, kinds=["note"], limit=limit):
                    if item := wanted.get(hit.id):
                        item.score = hit.score
                        found.append(item)
        found.sort(key=lambda item: (-(item.score or 0), item.created_at))
        return found[op.offset : end]

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        prefix = next((each.path for each in conditions if each.match_type == "prefix"), ())
        literal = prefix[: prefix.index("*")] if self._owner(prefix) == "*" else prefix
        found = {
            item.namespace[: op.max_depth]
            for owner in self._owners(literal)
            for item in self._items(owner).values()
            if all(matching.fits(item.namespace, condition) for condition in conditions)
        }
        return sorted(found)[op.offset : op.offset + op.limit]

    def _owner(self, namespace: Namespace) -> str | None:
        if self._user is not None:
            return self._user
        place = self._memories.index(USER)
        return namespace[place] if place < len(namespace) else None

    def _owners(self, prefix: Namespace) -> list[str]:
        if (owner := self._owner(prefix)) is not None:
            return [owner]
        return [each.user for each in self._agent.users(channel="api") if not each.subscriber]

    def _memories_of(self, owner: str) -> Namespace:
        return tuple(owner if label == USER else label for label in self._memories)

    def _items(self, owner: str) -> dict[str, SearchItem]:
        notes = self._agent.user(owner).notes.list(page_size=MOST_PER_CALL)
        return {note.id: items.as_item(note, self._memories_of(owner)) for note in notes}

    def _notes_at(self, owner: str, op: GetOp | PutOp) -> Iterator[Note]:
        key = items.note_key(op.namespace, op.key)
        yield from self._agent.user(owner).notes.list(key=key, status="all")
        if other := self._other_note(owner, op):
            yield other

    def _other_note(self, owner: str, op: GetOp | PutOp) -> Note | None:
        """The note from outside the store that this namespace and key stand for, if any."""
        if tuple(op.namespace) != self._memories_of(owner):
            return None
        try:
            note_id = str(UUID(op.key))
        except ValueError:
            return None
        try:
            note = self._agent.user(owner).notes.get(note_id)
        except NotFoundError:
            return None
        return None if items.is_item(note) else note


def _check_unambiguous(op: Op) -> None:
    """Nothing tells ("ada", "facts") from ("facts", "ada"), and a wrong guess pools everyone."""
    if isinstance(op, ListNamespacesOp):
        return
    is_prefix = isinstance(op, SearchOp)
    labels = tuple(op.namespace_prefix if isinstance(op, SearchOp) else op.namespace)
    is_usual = labels[1:] == ("memories",) or (is_prefix and len(labels) < 2)
    if labels[:1] == ("memories",) or not is_usual:
        raise InvalidNamespaceError(
            "This namespace does not show which label is the user. Give MemoryhubStore "
            'memories=("memories", "{user}") if it is the second label, '
            'memories=("{user}", "memories") if it is the first, or user=... if all items '
            "belong to one user."
        )
