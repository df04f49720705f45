"""With a language model, a review ends by summing up its thread and its user."""

import hashlib
import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from apps import llm
from apps.conversations.models import Message, Thread
from apps.core.locks import release_connection
from apps.language.marks import FORGOTTEN
from apps.language.quoting import own_words
from apps.language.reader import sensitive_topic
from apps.language.sentences import sentence_spans
from apps.language.terms import terms
from apps.learning.llm.summarising import write_summary
from apps.learning.services import usage
from apps.memories.models import Evidence, Note, Summary
from apps.memories.selectors import servable_notes
from apps.memories.services import summaries
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject
from apps.workspaces.selectors import may_learn
from apps.workspaces.services import lock_subject

logger = logging.getLogger(__name__)

_MOST_SOURCES = 50
_MOST_CAUGHT_UP = 5
_MOST_SENTENCES = 8  # of one message
_FEWEST_SENTENCES = 2  # one needs no summary
_TRY_AGAIN_AFTER = timedelta(hours=1)
_NO_LONGER_SO = (
    Q(reworded=True)
    | Q(note__revised_by__isnull=False)
    | (~Q(note__status=Note.Status.ACTIVE) & Q(note__merged=False))
    | (Q(note__merged=True) & ~Q(note__superseded_by__status=Note.Status.ACTIVE))
)


@dataclass(frozen=True)
class _Source:
    said_at: datetime
    sentences: tuple[str, ...]
    kept_from: datetime


def refresh(caller: Caller, subject: Subject, thread: Thread | None) -> int:
    """Sum up the thread, or else the user, unless nothing has changed. Gives the tokens spent."""
    workspace, thread_id = subject.agent.workspace, thread.id if thread else None
    sources = _sources(subject, thread) if llm.is_configured() else []
    current = subject.summaries.filter(Summary.RULE.served(subject.agent), Q(thread_id=thread_id))
    if not sources or current.filter(digest=_digest(sources)).exists():
        return 0
    release_connection()
    lines = [
        (f"{source.said_at:%Y-%m-%d}", " ".join(harmless))
        for source in sources
        if (harmless := [it for it in source.sentences if not sensitive_topic(it)])
    ]
    try:
        if usage.tokens_left(workspace) == 0:
            raise llm.ModelError(llm.Failure.OVER_BUDGET)
        release_connection()
        answer = write_summary(lines, of_thread=bool(thread)) if lines else llm.Answer("", 0)
    except llm.ModelError as error:  # the review's lesson stands all the same
        logger.warning("No summary was written: %s", error)
        answer = llm.Answer("", error.tokens_used)
        if error.is_transient or error.reason == llm.Failure.OVER_BUDGET:
            summaries.summarise_at(subject, [thread_id], timezone.now() + _TRY_AGAIN_AFTER)
    usage.record_tokens(workspace, answer.tokens_used)
    if answer.value:
        _save(caller, subject, thread, sources, answer.value)
    return answer.tokens_used


def refresh_the_rest(caller: Caller, subject: Subject) -> int:
    """The user's summary, and those of earlier threads that were withdrawn meanwhile."""
    waiting = subject.threads.filter(review_due_at__isnull=False, review__messages_read=F("length"))
    threads = waiting.order_by("-last_active_at")[:_MOST_CAUGHT_UP]
    return sum(refresh(caller, subject, thread) for thread in [*threads, None])


@transaction.atomic
def _save(
    caller: Caller, subject: Subject, thread: Thread | None, sources: list[_Source], text: str
) -> None:
    subject = lock_subject(caller, subject.id)
    if _digest(_sources(subject, thread)) != _digest(sources):
        summaries.summarise_at(subject, [thread.id if thread else None], timezone.now())
        return
    summary = Summary(
        subject=subject,
        thread=thread,
        text=text,
        digest=_digest(sources),
        said_at=max(it.said_at for it in sources),
        kept_from=min(it.kept_from for it in sources),
    )
    summaries.put_summary(caller, subject, summary)


def _sources(subject: Subject, thread: Thread | None) -> list[_Source]:
    if not may_learn(subject) or (thread and not subject.agent.search_past_threads):
        return []
    found = _said_in(subject, thread) if thread else _noted(subject)
    return found if sum(len(it.sentences) for it in found) >= _FEWEST_SENTENCES else []


def _said_in(subject: Subject, thread: Thread) -> list[_Source]:
    """The owner's own words, less those that were confided, corrected or retired."""
    said = thread.messages.filter(Message.RULE.kept(subject.agent), by_owner=True, confined=False)
    latest = said.filter(thread__throwaway=False).exclude(processed_at=None).order_by("-position")
    outdated = Evidence.objects.filter(_NO_LONGER_SO, message__thread=thread)
    quotes = list(outdated.values_list("quote", flat=True))
    found = []
    for message in reversed(latest[:_MOST_SOURCES]):
        own = own_words(message.content)
        sentences = (own[start:end] for start, end in sentence_spans(own)[:_MOST_SENTENCES])
        standing = tuple(
            it
            for it in sentences
            if FORGOTTEN not in it and len(terms(it)) > 1
            if not any(quote in it or it in quote for quote in quotes)
        )
        found += [_Source(message.at, standing, message.received_at)] if standing else []
    return found


def _noted(subject: Subject) -> list[_Source]:
    notes = servable_notes(subject).filter(revised_by=None).order_by("-pinned", "-said_at", "id")
    return [
        _Source(it.said_at, (it.text,), timezone.now() if it.pinned else it.renewed_at)
        for it in sorted(notes[:_MOST_SOURCES], key=lambda it: it.said_at)
    ]


def _digest(sources: list[_Source]) -> str:
    return hashlib.sha256(repr([it.sentences for it in sources]).encode()).hexdigest()[:32]
