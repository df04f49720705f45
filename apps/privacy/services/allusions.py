"""Finds where the assistant said a fact back in other words, in any later reply.

No provenance leads there, and meaning alone also matches plain advice on the same topic. So only
clauses that say something of the user are compared: "since you are expecting a baby".
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice
from uuid import UUID

from django.db.models import Min

from apps.conversations.models import Message
from apps.index import embedding
from apps.language.sentences import sentence_spans
from apps.privacy.redaction import Fact
from apps.workspaces.models import Subject

ALLUSION_COSINE = 0.35
MOST_CLAUSES = 200  # the latest; each is embedded while the user is locked
MOST_WORDINGS = 20
LONGEST_CLAUSE = 300

_CLAUSE = re.compile(r"[^,;:–—]+")
_ABOUT_THE_USER = re.compile(
    r"\b(?:(?:since|as|because|given|considering|now that)\b.{0,60}\byour?"
    r"|(?:with|for|in|on|mind|about) your"
    r"|you(?:['’]re|['’]ve| are| have| mentioned| said| told))\b",
    re.I,
)


def allusions(subject: Subject, fact: Fact, sources: Collection[UUID]) -> dict[UUID, set[str]]:
    """The sentences to cut, by message."""
    wordings = [statement.text for statement in fact.statements[:MOST_WORDINGS]]
    if not (wordings and subject.agent.semantic_search):
        return {}
    clauses = list(islice(_candidates(subject, fact, sources), MOST_CLAUSES))
    vectors = embedding.embed([*wordings, *(it for _, _, it in clauses)]) if clauses else None
    if vectors is None:
        return {}
    nearest = (vectors[len(wordings) :] @ vectors[: len(wordings)].T).max(axis=1)
    found: dict[UUID, set[str]] = defaultdict(set)
    for (message_id, sentence, _), cosine in zip(clauses, nearest, strict=True):
        if cosine > ALLUSION_COSINE:
            found[message_id].add(sentence)
    return found


def _candidates(
    subject: Subject, fact: Fact, sources: Collection[UUID]
) -> Iterator[tuple[UUID, str, str]]:
    replies = subject.messages.filter(role=Message.Role.ASSISTANT).order_by("-at", "-id")
    if first_said := subject.messages.filter(id__in=sources).aggregate(at=Min("at"))["at"]:
        replies = replies.filter(at__gte=first_said)
    for message_id, content in replies.values_list("id", "content").iterator(chunk_size=200):
        for start, end in sentence_spans(content):
            for clause in _CLAUSE.findall(content, start, end):
                if _ABOUT_THE_USER.search(clause) and not fact.is_about_what_stays(clause):
                    yield message_id, content[start:end], clause[:LONGEST_CLAUSE]
