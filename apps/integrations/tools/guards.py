"""Keeps the tools from being a way around what is never learned. The stores refuse secrets."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from apps.conversations.models import Message
from apps.core.errors import Refused
from apps.integrations.tools.base import Session
from apps.language import reader, storable
from apps.language.echo import echo_spans
from apps.language.quoting import own_words
from apps.language.reader import sensitive_topic
from apps.language.terms import terms

MESSAGES_READ = 50
WITHOUT_A_THREAD = timedelta(hours=3)  # how far back to look when a call names no thread
MOSTLY = 0.5


def check_recordable(session: Session, *texts: str) -> None:
    if session.throwaway or (session.thread and session.thread.throwaway):
        raise Refused("This is a throwaway thread, so nothing is stored from it.", code="throwaway")
    recent = _recent_messages(session)
    said = list(map(own_words, [*session.just_said, *_contents(recent.filter(by_owner=True))]))
    from_mcp = _terms([*session.just_from_mcp, *_contents(recent.filter(from_mcp=True))])
    for text in texts:
        storable.check_value(text, "text")
        if any(echo_spans(text)):
            raise Refused(
                "This repeats the memory context, which is stored already. Write only what is "
                "new, without citation handles.",
                code="echoed_context",
            )
        if not session.agent.sensitive_topics:
            _check_topic(text, said)
        if from_mcp and _is_lifted(set(terms(text)), from_mcp, _terms(said)):
            raise Refused(
                "This comes from an MCP tool's output, which is never stored as memory. Record "
                "only what the user said or attached.",
                code="tool_output",
            )


def _check_topic(text: str, said: list[str]) -> None:
    topic = sensitive_topic(text)
    if not topic:
        return
    alike = [each for each in said if not set(terms(each)).isdisjoint(terms(text))]
    clauses = [
        clause for each in alike if reader.is_ready() for clause in reader.read(each).clauses
    ]
    requests = [it.quote for it in clauses if it.requested]
    wanted = set(terms(text))
    if not any(len(wanted & set(terms(request))) >= MOSTLY * len(wanted) for request in requests):
        raise Refused(
            f"This is about {topic}, which this agent does not store. Do not retry. If the user "
            "asked for it to be remembered, it is saved from their own message after this turn.",
            code="sensitive",
        )


def _is_lifted(wanted: set[str], from_mcp: set[str], from_user: set[str]) -> bool:
    """Whether what the user did not say themselves is mostly the tool's wording."""
    unsaid = wanted - from_user
    lifted = len(unsaid & from_mcp)
    # One shared word proves little, unless it is much of a short text.
    enough = lifted > 1 or 3 * lifted >= len(wanted) > 0
    return enough and lifted >= MOSTLY * len(unsaid)


def _recent_messages(session: Session) -> QuerySet[Message]:
    if session.thread:
        return session.thread.messages.all()
    if session.subject and not session.thread_name:
        return session.subject.messages.filter(at__gte=timezone.now() - WITHOUT_A_THREAD)
    return Message.objects.none()


def _contents(messages: QuerySet[Message]) -> list[str]:
    return list(messages.order_by("-id").values_list("content", flat=True)[:MESSAGES_READ])


def _terms(texts: Iterable[str]) -> set[str]:
    return {term for text in texts for term in terms(text)}
