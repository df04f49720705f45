"""A turn in a thread that memoryhub keeps itself, where a client sends only its new message."""

import logging
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager

from apps import llm
from apps.conversations import selectors
from apps.conversations.models import Message
from apps.core import limits
from apps.integrations.chat.history import Json, without_links
from apps.integrations.chat.memory import Memory, UserMemory
from apps.integrations.chat.placing import Heard
from apps.integrations.chat.relay import Relay, check_may_ask
from apps.language.secrets import Dialogue
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity

logger = logging.getLogger(__name__)

MESSAGES_READ = 20


def heard_in(thread: str, text: str, earlier: Iterable[tuple[str, str]] = ()) -> Heard:
    limits.check_size(text, limits.MESSAGE_BYTES, "text")
    text = Dialogue(earlier).mask("user", limits.repaired(text))
    return Heard(thread, text, [{"role": "user", "content": text}])


def latest_messages(caller: Caller, who: Identity, thread: str) -> list[Message]:
    """Oldest first. The caller records the read if it shows them."""
    said = selectors.messages(caller).filter(
        Message.RULE.kept(who.agent),
        thread__in=selectors.threads_of(caller, who).filter(name=thread),
        role__in=(Message.Role.USER, Message.Role.ASSISTANT),
    )
    return list(said.exclude(content="").order_by("-position")[:MESSAGES_READ])[::-1]


def request_for(earlier: Iterable[tuple[str, str]], text: str, instructions: str = "") -> Json:
    """``earlier`` has the role and the text of each message."""
    said = [("system", instructions), *earlier, ("user", text)]
    return {"messages": [{"role": role, "content": without_links(it)} for role, it in said if it]}


def answer(memory: Memory, request: Json, *, links: bool = True) -> str:
    """Raises ``ModelError`` if there is no reply. What the user said is recorded all the same."""
    with _asking(memory):
        completion = Relay(memory, request, citation_links=links).complete()
    message = completion["choices"][0]["message"]
    return str(message["content"] or message.get("refusal") or "")


def answer_in_pieces(memory: Memory, request: Json) -> Generator[str, None, str]:
    """As ``answer`` without links. It yields the reply as it is written, and returns all of it."""
    reply = ""
    with (
        _asking(memory),
        closing(Relay(memory, request, citation_links=False).stream(with_usage=False)) as chunks,
    ):
        for chunk in chunks:
            delta = chunk["choices"][0]["delta"]
            if piece := delta.get("content") or delta.get("refusal"):
                reply += piece
                yield piece
    return reply


@contextmanager
def _asking(memory: Memory) -> Iterator[None]:
    try:
        check_may_ask(memory.agent.workspace)
        yield
    except llm.ModelError as error:
        if error.reason != llm.Failure.NOT_CONFIGURED:
            logger.warning("A chat turn got no reply: %s", error.reason)
        memory.record(None)
        raise


def rehearse(caller: Caller, who: Identity, thread: str, text: str) -> str:
    """A playground turn. Gives the reason if a configured model gave no reply."""
    earlier = [(said.role, said.content) for said in latest_messages(caller, who, thread)]
    heard = heard_in(thread, text, earlier)
    try:
        answer(UserMemory(caller, who, heard, keeps_links=True), request_for(earlier, heard.query))
    except llm.ModelError as error:
        return str(error) if llm.is_configured() else ""
    return ""
