"""Which of the integrator's catalog objects a note refers to."""

import re
from collections.abc import Iterator, Sequence

from apps.core import statements
from apps.core.limits import NAME_CHARS
from apps.language.terms import fold
from apps.memories.models import Note
from apps.workspaces.models import Agent

_WORD = re.compile(r"\w+(?:[./-]\w+)*")
_SORTS = frozenset(
    "table view column field dataset schema database model metric dashboard report "
    "service endpoint index bucket queue repo".split()
)
_ABOUT_THINGS = (Note.Kind.DEFINITION, Note.Kind.CORRECTION, Note.Kind.PROJECT, Note.Kind.RECOVERY)
_LONGEST_NAME_WORDS = 5
_MOST_WORDS_READ = 400
_MOST_OBJECTS = 100
_NAMED = "SELECT key, name FROM learning_catalogobject WHERE agent_id = %s AND key = ANY(%s)"


def key_of(name: str) -> str:
    return " ".join(_WORD.findall(fold(name)))[:NAME_CHARS]


def objects_in(agent: Agent, notes: Sequence[Note]) -> list[list[str]]:
    """For each note, the names it lists and those it mentions, past or present."""
    mentions = [set(_mentions(note)) for note in notes]
    names = dict(statements.run(_NAMED, [agent.id, list(set().union(*mentions))]))
    listed = []
    for note, mentioned in zip(notes, mentions, strict=True):
        new = (mentioned & names.keys()) - set(map(key_of, note.catalog_objects))
        listed.append([*note.catalog_objects, *(names[key] for key in sorted(new))][:_MOST_OBJECTS])
    return listed


def _mentions(note: Note) -> Iterator[str]:
    """A plain word counts only where it is used as a name: "orders pizza" is about no table."""
    yield from map(key_of, note.entities)
    text = fold(note.text)
    words = _WORD.findall(text)[:_MOST_WORDS_READ]
    for place, word in enumerate(words):
        is_named = _SORTS.intersection(words[max(0, place - 1) : place + 2]) or f"`{word}`" in text
        if is_named or not word.isalpha() or note.kind in _ABOUT_THINGS:
            yield word
        if "." in word:  # a column refers to its table
            yield word.rpartition(".")[0]
        for end in range(place + 2, min(place + _LONGEST_NAME_WORDS, len(words)) + 1):
            yield " ".join(words[place:end])
