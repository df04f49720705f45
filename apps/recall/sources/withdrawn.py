"""Spot an assistant repeating a fact that has since been retired or replaced.

It may have done so in any thread that was given the note, so no provenance leads there.
"""

from datetime import datetime
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

from apps.core import statements
from apps.language.terms import terms
from apps.memories.models import Note

LATEST_FACTS = 200
READ_CHARACTERS = 400
SHARE_OF_TERMS = 0.75

_LATEST = f"""
    SELECT left(text, {READ_CHARACTERS}), value, status, coalesce(valid_until, updated_at)
    FROM memories_note WHERE subject_id = %s AND status <> 'active' AND NOT merged
    ORDER BY status, updated_at DESC LIMIT {LATEST_FACTS}
"""


class _Fact(NamedTuple):
    terms: set[str]
    status: str
    withdrawn_at: datetime


class WithdrawnFacts:
    def __init__(self, subject_id: UUID | None) -> None:
        self._subject_id = subject_id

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
        return [
            _Fact(_telling_terms(text, value), status, withdrawn_at)
            for text, value, status, withdrawn_at in statements.run(_LATEST, [self._subject_id])
        ]


def _telling_terms(text: str, value: str) -> set[str]:
    """A note opens with a verb ("Lives in Oslo") that an echo need not share."""
    found = terms(text)
    return set(terms(value)) & set(found) or set(terms(text.partition(" ")[2]) or found)
