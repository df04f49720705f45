"""Carried memory and messages in, a context and new memory out. Nothing of them is stored."""

from collections.abc import Iterator, Sequence
from uuid import uuid5

from django.utils import timezone

from apps.conversations.content import ContentReader
from apps.core import limits
from apps.core.ids import uuid7
from apps.index import embedding
from apps.index.ranking import query as queries
from apps.index.ranking.packing import Text, shelf_of
from apps.index.ranking.ranker import Style, rank
from apps.index.ranking.signals import Meaning, Signals
from apps.integrations.chat.history import Json
from apps.integrations.widget import blob, revoking
from apps.integrations.widget.learning import Learner
from apps.language.secrets import Dialogue
from apps.learning.transcripts import KnownNote, Utterance
from apps.recall import services as recall
from apps.recall.items import Item, Kind
from apps.recall.services.context import BUDGET_TOKENS
from apps.schemas.fields import readable
from apps.schemas.selectors import schema_of
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent

STANDING_KINDS = ("correction", "preference")


class Exchange:
    def __init__(self, caller: Caller, agent: Agent, sealed: str | None, owner: str = "") -> None:
        """``owner`` is the hash of a visitor's token, where there is one."""
        access.check_agent(caller, agent)
        self._caller, self._agent = caller, agent
        self.memory = blob.unseal(agent, sealed)
        if sealed:
            revoking.apply(agent, self.memory, {self.memory.owner, owner})
        self._owners = {self.memory.owner, owner} - {""}
        self.memory.owner = owner or self.memory.owner
        self._learner = Learner(agent, self.memory)
        self.forgotten = self._learner.forgotten
        self._unread: list[Utterance] = []
        self._is_forgetting = False  # the reply to such a request may repeat what it was about

    def hear(self, messages: Sequence[Json]) -> None:
        """A request to forget takes effect at once. The rest is learned from by ``learn``."""
        dialogue = Dialogue((it.role, it.text) for it in (*self.memory.recent, *self._unread))
        for said in _utterances(messages, dialogue):
            if said.by_owner and any(it.by_owner for it in self._unread):
                self.learn()  # turn by turn, so that "forget that" finds what came before it
            held, marks = revoking.ids_in(self._agent, self.memory), revoking.marks_of(self.memory)
            if self._learner.forget_as_asked(said, self._unread):
                if self.forgotten:
                    everything = self.forgotten.everything
                    gone = marks if everything else held - revoking.ids_in(self._agent, self.memory)
                    revoking.record(self._agent, self._owners, gone, everything=everything)
                self._unread, self._is_forgetting = [], True
            elif said.by_owner or not self._is_forgetting:
                self._unread.append(said)
                self._is_forgetting = False

    def revoke(self) -> None:
        """Every copy of the memory that was sealed until now opens empty."""
        revoking.record(self._agent, self._owners, revoking.marks_of(self.memory), everything=True)

    def learn(self) -> None:
        self._learner.learn(self._unread)
        self.memory.recent += self._unread
        self._unread = []

    def context(self, query: str, budget_tokens: int = BUDGET_TOKENS) -> recall.Context:
        """With the agent's shared stores. An end user's has no private fields."""
        notes = self.memory.notes if self._agent.remembers else []
        standing = [note for note in reversed(notes) if note.kind in STANDING_KINDS]
        carried = {
            "profile": self.profile() if self._agent.remembers else [],
            "standing": list(map(_item, standing)),
            "notes": self._relevant([note for note in notes if note not in standing], query),
        }
        return recall.context(
            self._caller, self._agent, None, query, budget_tokens=budget_tokens, carried=carried
        )

    def profile(self) -> list[Item]:
        return [
            Item(
                Kind.PROFILE,
                uuid5(self._agent.id, name),
                f"{name}: {readable(held.value)}",
                held.said_at,
                label="" if field.is_public else "private",
                details={"field": name},
            )
            for name, field in schema_of(self._agent).by_name.items()
            if (held := self.memory.values.get(name))
            if field.is_public or self._caller.kind != "user"
        ]

    def seal(self) -> str:
        return blob.seal(self._agent, self.memory)

    def _relevant(self, notes: Sequence[KnownNote], text: str) -> list[Item]:
        query = queries.parse(text[: limits.QUERY_BYTES], timezone.now().date())
        if not (notes and text.strip()):
            return []
        texts = [note.text for note in notes]
        model = embedding.model() if self._agent.semantic_search else None
        vectors = embedding.embed(texts) if model else None
        asked = embedding.embed([query.text], as_query=True) if model else None
        meaning = None
        if model and vectors is not None and asked is not None:
            meaning = Meaning(asked[0], model)
        shelf = shelf_of([Text(note.text, note.said_at) for note in notes], vectors)
        signals = Signals(shelf, query, meaning, shelf["alive"])
        hits = rank(signals, Style.STATEMENTS, len(notes), only_relevant=True)
        return [_item(notes[hit.id.int], hit.score) for hit in hits]


def _item(note: KnownNote, score: float = 1.0) -> Item:
    label = "" if note.kind == "fact" else note.kind
    return Item(Kind.NOTE, note.id, note.text, note.said_at, label, {"note_kind": note.kind}, score)


def _utterances(messages: Sequence[Json], dialogue: Dialogue) -> Iterator[Utterance]:
    """Instructions and tool output are left out, since nothing is learned from them."""
    reader, now = ContentReader(), timezone.now()
    for piece in [piece for message in messages for piece in reader.read(message)]:
        limits.check_size(piece.text, limits.MESSAGE_BYTES, "content")
        text = dialogue.mask(piece.role, piece.text)
        if piece.role == "user":
            yield Utterance(uuid7(), "user", text, now, by_owner=True)
        elif piece.role == "assistant":
            yield Utterance(uuid7(), "assistant", text, now)
