"""Keeps a fact that was forgotten here from coming back in older messages that are new to us.

The ledger has only keyed hashes of the fact's notes and profile values. So each message is read
as it would be learned, and what comes of it is looked up there.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, cast

from apps.conversations.content import ContentReader
from apps.core.ids import uuid7
from apps.language.marks import FORGOTTEN
from apps.language.sentences import sentence_spans
from apps.learning.builtin import BuiltinReader
from apps.learning.transcripts import Transcript, Utterance
from apps.memories.services import fields
from apps.privacy.services.profiles import items
from apps.schemas.fields import readable
from apps.schemas.selectors import schema_of
from apps.transfer.services.erased import Erased, Kind
from apps.transfer.services.history.assistants import Json
from apps.workspaces.models import Agent


def without_facts(agent: Agent, gone: Erased, dated: Sequence[tuple[Json, datetime]]) -> list[Json]:
    """The replies to a message that loses words go too, as they may repeat them."""
    facts = Erased(it for it in gone.entries if it.kind == Kind.FACT and it.details.get("hashes"))
    if not any(entry.created_at >= at for entry in facts.entries for _, at in dated):
        return [message for message, _ in dated]
    said = [_utterance(message, at) for message, at in dated]
    quotes = list(_quotes(agent, facts, said))
    left, was_cut = [], False
    for (message, _), utterance in zip(dated, said, strict=True):
        text = utterance.text
        if utterance.by_owner:
            for quote in sorted((q for it, q in quotes if it is utterance), key=len, reverse=True):
                text = text.replace(quote, FORGOTTEN)
            was_cut = text != utterance.text
        else:
            text = FORGOTTEN
        left.append(message | {"content": text} if was_cut else message)
    return left


def _utterance(message: Json, at: datetime) -> Utterance:
    own = ContentReader().read(message)[-1]
    return Utterance(uuid7(), cast(Any, own.role), own.text, at, by_owner=own.role == "user")


def _quotes(agent: Agent, facts: Erased, said: list[Utterance]) -> Iterator[tuple[Utterance, str]]:
    by_id = {it.id: it for it in said if it.by_owner}
    for utterance in by_id.values():
        for start, end in sentence_spans(utterance.text):
            if facts.took_text(sentence := utterance.text[start:end], utterance.at):
                yield utterance, sentence
    asked_for = tuple(fields.for_reader(schema_of(agent).by_name.values()))
    transcript = Transcript(tuple(said), asked_for, sensitive_allowed=True)
    for found in BuiltinReader().after_turn(transcript).statements:
        values = (f"{k}: {readable(it)}" for k, v in found.values.items() for it in items(v))
        source = by_id.get(found.source_id or found.id)
        if source and any(facts.took_text(it, source.at) for it in (found.text, *values) if it):
            yield source, found.quote
