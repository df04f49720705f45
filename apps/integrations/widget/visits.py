"""What a visitor can do at a public door, with their memory on the server or in their browser."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from datetime import timedelta

from django.utils import timezone

from apps import llm
from apps.audit import services as audit
from apps.conversations import selectors as conversations
from apps.core.ids import uuid7
from apps.core.tokens import digest_of
from apps.integrations.chat import stored
from apps.integrations.chat.history import Json
from apps.integrations.chat.markup import as_html
from apps.integrations.chat.memory import Memory, UserMemory, tolerated
from apps.integrations.models import PublicAccess
from apps.integrations.widget import contacts
from apps.integrations.widget.blob import MOST_NOTES
from apps.integrations.widget.doors import Door
from apps.integrations.widget.exchange import Exchange
from apps.jobs import services as jobs
from apps.memories.selectors import in_force, notes_of
from apps.privacy.services import forget_subject
from apps.schemas.fields import readable
from apps.schemas.selectors import profile_of
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Channel
from apps.workspaces.selectors import may_learn

REPLY_TOKENS = 1024
SECONDS_TO_LEARN = 4
# None of them reaches a shared store or a private field.
TOOLS = (
    "search_memory",
    "find_memories_by_entity",
    "record_agent_user_memory",
    "forget_memory",
    "forget_me",
)

Saying = Generator[str, None, Json]


def visit_at(door: Door, token: str, memory: str | None = None) -> "Visit":
    visitor, agent = door.visitor_of(token), door.public.agent
    if door.name == "plain":
        return CarriedVisit(door.public, visitor, memory)
    if door.subscriber:
        who = Identity.named(agent, visitor, Channel.WIDGET, door.subscriber.external_id)
        return StoredVisit(door.public, who)
    return StoredVisit(door.public, Identity.named(agent, visitor, Channel.VISITOR))


class Visit(ABC):
    def __init__(self, public: PublicAccess, who: Identity | None) -> None:
        self.public, self.agent = public, public.agent
        self.caller = Caller.for_visitor(self.agent, who)
        self.quiet_since = timezone.now() - timedelta(minutes=self.agent.review_idle_minutes)

    @abstractmethod
    def state(self) -> Json:
        """The ``messages`` of the conversation under way, and what is ``remembered``."""

    @abstractmethod
    def say(self, text: str, *, stream: bool) -> Saying:
        """Returns the ``reply``, null if no model gave one, and what is ``remembered`` after it.

        With ``stream``, it first yields the reply piece by piece.
        """

    @abstractmethod
    def forget(self) -> Json:
        """Erase all that the server has of this visitor."""

    def learns(self) -> bool:
        return may_learn(self.caller.pin) if self.caller.pin else self.agent.remembers

    def _answer(
        self, memory: Memory, earlier: list[tuple[str, str]], text: str, stream: bool
    ) -> Generator[str, None, str | None]:
        request = stored.request_for(earlier, text, self.public.instructions)
        request["max_tokens"] = REPLY_TOKENS
        try:
            if stream:
                return (yield from stored.answer_in_pieces(memory, request))
            # A citation's page asks for a login, which a visitor does not have.
            return stored.answer(memory, request, links=False)
        except llm.ModelError:
            return None


class StoredVisit(Visit):
    def __init__(self, public: PublicAccess, who: Identity) -> None:
        super().__init__(public, who)
        self.who = who

    def state(self) -> Json:
        said = stored.latest_messages(self.caller, self.who, self._thread())
        if said:
            audit.retrieved_rows(self.caller, "thread.read", said, agent_id=self.agent.id)
        messages = [_shown(message.role, message.content) for message in said]
        return {"messages": messages, "remembered": self._remembered()}

    def say(self, text: str, *, stream: bool) -> Saying:
        thread = self._thread()
        said = stored.latest_messages(self.caller, self.who, thread)
        earlier = [(it.role, it.content) for it in said]
        heard = stored.heard_in(thread, text, earlier)
        memory = UserMemory(self.caller, self.who, heard, tool_names=TOOLS)
        reply = yield from self._answer(memory, earlier, heard.query, stream)
        if reply is None and memory.turn:  # what was learned is then all there is to show
            jobs.wait(memory.turn.job, SECONDS_TO_LEARN)
        return {"reply": reply, "remembered": self._remembered()}

    def forget(self) -> Json:
        return {"receipt_id": forget_subject(self.caller, self.who).id}

    def _thread(self) -> str:
        """A conversation goes on until it is quiet for long enough to be reviewed."""
        threads = conversations.threads_of(self.caller, self.who)
        latest = threads.filter(last_active_at__gte=self.quiet_since).order_by("id").last()
        return latest.name if latest else f"visit-{uuid7().hex}"

    def _remembered(self) -> list[str]:
        if (subject := access.find_subject(self.caller, self.who)) is None:
            return []
        kept = notes_of(self.caller, self.who).filter(in_force(self.agent))  # memory may be off
        notes = list(kept.order_by("-said_at")[:MOST_NOTES])
        profile = profile_of(self.caller, self.who)
        ids = [*(note.id for note in notes), *profile.ids]
        audit.retrieved(
            self.caller, "note.list", ids, agent_id=self.agent.id, subject_id=subject.id
        )
        values = [f"{each.field.name}: {readable(each.value)}" for each in profile.values]
        return [*(note.text for note in notes), *values]


class CarriedVisit(Visit):
    def __init__(self, public: PublicAccess, visitor: str, memory: str | None) -> None:
        super().__init__(public, None)
        self._visitor = visitor
        self._exchange = Exchange(self.caller, self.agent, memory, digest_of(visitor))

    def state(self) -> Json:
        messages = [_shown(role, text) for role, text in self._conversation()]
        return {"messages": messages, "remembered": self._remembered()}

    def say(self, text: str, *, stream: bool) -> Saying:
        exchange, heard = self._exchange, stored.heard_in("", text, self._conversation())
        exchange.hear(heard.messages)
        contact, context = None, None
        if exchange.forgotten.everything:
            self._erase_contact()
        elif gone := exchange.forgotten.statements:
            contacts.forget_words(self.caller, self.agent, self._visitor, gone, self._remembered())
        else:
            contact = contacts.add_visitors_words(
                self.caller, self.agent, self._visitor, heard.query
            )
        with tolerated("recall"):
            context = exchange.context(heard.query) if llm.is_configured() else None
        memory = Memory(self.agent, context)
        reply = yield from self._answer(memory, self._conversation(), heard.query, stream)
        if reply:
            exchange.hear([{"role": "assistant", "content": reply}])
        if reply and contact:
            contacts.add_reply(self.caller, contact, stored.heard_in("", reply).query)
        exchange.learn()
        return {"reply": reply, "memory": exchange.seal(), "remembered": self._remembered()}

    def forget(self) -> Json:
        self._exchange.revoke()
        return self._erase_contact()

    def _erase_contact(self) -> Json:
        own = contacts.with_token(self.agent, self._visitor)
        return {"receipt_id": contacts.erase(self.caller, self.agent, own).id}

    def _conversation(self) -> list[tuple[str, str]]:
        recent = self._exchange.memory.recent
        is_under_way = recent and recent[-1].at >= self.quiet_since
        return [(said.role, said.text) for said in recent] if is_under_way else []

    def _remembered(self) -> list[str]:
        notes = reversed(self._exchange.memory.notes)
        return [*(note.text for note in notes), *(item.text for item in self._exchange.profile())]


def _shown(role: str, text: str) -> Json:
    return {"role": role, "content": text} | ({"html": as_html(text)} if role != "user" else {})
