"""Spot an assistant repeating a fact that has since been retired or replaced.

It may have done so in any thread that was given the note, so no provenance leads there.
"""

from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.db.models.functions import Left

from apps.core.text.terms import terms
from apps.memories.models import Note
from apps.workspaces.models import Subject

LATEST_FACTS = 200
READ_CHARACTERS = 400
SHARE_OF_TERMS = 0.75


class _Fact(NamedTuple):
    terms: set[str]
    status: str
    withdrawn_at: datetime


class WithdrawnFacts:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject

    def echoed_in(self, text: str, said_at: datetime) -> str | None:
        """The status of a withdrawn note that the text repeats; a retired one before any other."""
        said = set(terms(text)) if self._facts else set()
        for fact in self._facts:
            repeated = len(fact.terms & said) >= SHARE_OF_TERMS * len(fact.terms) > 0
            # Once a fact is replaced, a mention of it is more likely about the past than wrong.
            if repeated and (fact.status == Note.Status.RETIRED or said_at < fact.withdrawn_at):
                return fact.status
        return None

    @cached_property
    def _facts(self) -> list[_Fact]:
        notes = self._subject.notes.filter(merged=False).exclude(status=Note.Status.ACTIVE)
        rows = notes.order_by("status", "-updated_at").values_list(
            Left("text", READ_CHARACTERS), "value", "status", "valid_until", "updated_at"
        )
        return [
            _Fact(_telling_terms(text, value), status, valid_until or updated_at)
            for text, value, status, valid_until, updated_at in rows[:LATEST_FACTS]
        ]


def _telling_terms(text: str, value: str) -> set[str]:
    """A note opens with a verb ("Lives in Oslo") that an echo need not share."""
    found = terms(text)
    return set(terms(value)) & set(found) or set(terms(text.partition(" ")[2]) or found)
