"""Builds what the extractor is shown. It runs with no embedding model unless a test gives one."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

from apps.learning.builtin import BuiltinExtractor
from apps.learning.proposals import KnownNote, Reading, SaveNote, Utterance

WEDNESDAY = datetime(2023, 5, 24, 9, tzinfo=UTC)
extractor = BuiltinExtractor()


def said(text, role="user", *, day=0, **details):
    details.setdefault("by_owner", role in {"user", "feedback"})
    return Utterance(uuid4(), role, text, WEDNESDAY + timedelta(days=day), **details)


def chat(*turns):
    """Utterances; plain texts alternate between the user and the assistant."""
    return tuple(
        said(turn, "assistant" if index % 2 else "user") if isinstance(turn, str) else turn
        for index, turn in enumerate(turns)
    )


def proposed(*turns, **context):
    return extractor.after_turn(Reading(chat(*turns), **context)).proposals


def texts(*turns, **context):
    return [it.text for it in proposed(*turns, **context) if isinstance(it, SaveNote)]


def lessons(*turns, **context):
    return extractor.review(Reading(chat(*turns), **context)).proposals


def known(text, *, day=-30):
    """The notes that an earlier message gave."""
    source = said(text, day=day)
    return tuple(
        KnownNote(uuid4(), it.text, it.kind, source.at, it.slot, it.value, source_ids=(source.id,))
        for it in proposed(source)
    )
