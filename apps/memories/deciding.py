"""The one place that decides whether a statement is new, a repeat or a replacement.

It is plain Python: it reads no table and changes nothing. What was said later wins, whatever order
the statements arrive in, and a note is replaced only when that is sure.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import cache

from apps.language import reader
from apps.language.negation import is_negated
from apps.language.reader import Relation
from apps.language.terms import terms
from apps.memories import rivals
from apps.memories.effects import Notes, apply
from apps.memories.statements import ACTIVE, RETIRED, SUPERSEDED, Action, Change, Known, Statement

Relate = Callable[..., Relation]

HAS_ONE = ("name", "home", "work")  # topics on which a change may share no word with the old note
_FRAGMENT_TERMS = 5
_MISSPOKE = re.compile(r"^\*|\b(?:meant?|sorry|oops|typo)\b", re.I)
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"[\w'’]+[+#]*|[$€£¥%]")
_ARTICLES = frozenset(("a", "an", "the", "my"))


def decide(
    statements: Iterable[Statement], known: Iterable[Known], relate: Relate | None = None
) -> list[Change]:
    """The changes in the order in which to make them. Each statement sees those before it."""
    decider = _Decider({note.id: note for note in known}, relate or reader.relation)
    changes = []
    for said in statements:
        for change in decider.changes_for(said):
            apply(decider.notes, change)
            changes.append(change)
    return changes


def says_the_same(note: Known, new: Known, relate: Relate | None = None) -> bool:
    """Whether ``new`` adds nothing to the note."""
    if not share_a_context(note, new):
        return False
    if note.digest == new.digest:
        return True
    if not (note.sense and new.sense):
        return False
    # Two orders, two dates or two sizes read alike to any model.
    if not set(_NUMBER.findall(new.text)) <= set(_NUMBER.findall(note.text)):
        return False
    if _differ_in_one_small_word(note.text, new.text):
        return False
    return (relate or reader.relation)(note.sense, new.sense, adjacent=False) is Relation.SAME


def share_a_context(one: Known, other: Known) -> bool:
    """Facts under different metadata values, such as two repositories, stand side by side.

    So do the assistant's deeds and the person's own words.
    """
    if (one.source == "assistant") != (other.source == "assistant"):
        return False
    return all(other.metadata.get(name, value) == value for name, value in one.metadata.items())


class _Decider:
    def __init__(self, notes: Notes, relate: Relate) -> None:
        self.notes, self._relate = notes, cache(relate)

    def changes_for(self, said: Statement) -> Iterator[Change]:
        """Each change is applied to ``notes`` before the next one is worked out."""
        new = Known.of(said)
        if not said.text:
            yield Change(Action.FILL, said.id, said)
        elif note := self._named(said, new):
            yield from self._rewrite(note, said, replace(new, id=note.id))
        else:
            said = self._with_its_slip(said, new)
            yield from self._enter(said, Known.of(said))

    def _with_its_slip(self, said: Statement, new: Known) -> Statement:
        """Alone, "sorry, Liverpool" says nothing, so it carries the note that it puts right."""
        if not (said.follows and said.sense and said.sense.changes):
            return said
        slips = [
            note
            for note in self._others(new)
            if note.status == ACTIVE and said.follows in note.source_ids and not note.parts
            if _leans_on(said.quote, note.text)
            if self._verdict(note, new, said) is Action.SUPERSEDE
        ]
        if len(slips) != 1 or not (sense := slips[0].sense):
            return said
        is_clear = self._relate(sense, said.sense, adjacent=False) is Relation.REPLACES
        if is_clear and not _MISSPOKE.search(said.quote):  # such as "I moved to Oslo"
            return said
        slip, text = slips[0], f"{slips[0].text} → {said.quote}"
        return replace(
            said,
            text=text,
            sense=reader.Sense(text, sense.topic, changes=True),
            details={**said.details, "kind": slip.kind},
            replaces=(slip.id,),
            carries=slip.id,
        )

    def _named(self, said: Statement, new: Known) -> Known | None:
        if said.edits:
            return self.notes.get(said.edits)
        current = (note for note in self.notes.values() if note.status != SUPERSEDED)
        return next((note for note in current if new.key and note.key == new.key), None)

    def _rewrite(self, note: Known, said: Statement, new: Known) -> Iterator[Change]:
        if note.digest != new.digest:
            yield Change(Action.REWORD, note.id, said)
        elif not said.edits:
            yield Change(Action.CONFIRM, note.id, said)
        if note.status == RETIRED and not said.edits:
            yield Change(Action.RESTORE, note.id, said)
        if self.notes[note.id].status == ACTIVE:
            yield from self._settle(said, replace(self.notes[note.id], sense=new.sense), [])

    def _enter(self, said: Statement, new: Known) -> Iterator[Change]:
        alike = [note for note in self.notes.values() if self._repeats(note, said, new)]
        if heard := next((note for note in alike if _has_heard(note, said)), None):
            yield Change(Action.SKIP, heard.id, said, reason=_why_skipped(heard))
            return
        later = [
            (note, verdict)
            for note in self._others(new)
            if note.last_said_at > said.said_at and note not in alike
            if (verdict := self._verdict(new, note, said))
        ]
        heirs = [note for note, verdict in later if verdict is Action.SUPERSEDE]
        fitting = (note for note in alike if self._holds_at(note, said.said_at, heirs))
        twin = min(fitting, key=lambda it: _distance(it, new), default=None)
        if twin is None:
            yield self._addition(said, new, heirs)
        elif twin.status == RETIRED and not _may_revive(twin, said):
            yield Change(Action.SKIP, twin.id, said, reason="retired")
            return
        else:
            new = replace(new, id=twin.id)
            if twin.status == RETIRED:
                yield Change(Action.RESTORE, twin.id, said)
            yield Change(Action.CONFIRM, twin.id, said)
        yield from self._settle(said, new, later)

    def _repeats(self, note: Known, said: Statement, new: Known) -> bool:
        if (new.key and note.key) or not share_a_context(note, new):
            return False
        wordings = (note, *note.parts)
        if note.id == said.repeats or any(it.digest == new.digest for it in wordings):
            return True
        # What a program writes is stored in its words. Curation merges it later if need be.
        if new.is_written or new.key or note.id in said.replaces:
            return False
        if note.status == RETIRED and not said.source_id:
            return False
        return any(says_the_same(it, new, self._relate) for it in wordings)

    def _holds_at(self, note: Known, moment: datetime, heirs: list[Known]) -> bool:
        """Whether the note covers that moment, or can be stretched to it."""
        if note.status == SUPERSEDED and self._ended_at(note) <= moment:
            return False
        return note.status == RETIRED or all(_next(it, moment) > note.said_at for it in heirs)

    def _addition(self, said: Statement, new: Known, heirs: list[Known]) -> Change:
        if not heirs:
            return Change(Action.ADD, new.id, said, valid_from=new.valid_from)
        heir = min(heirs, key=lambda note: _next(note, said.said_at))
        until = _handover(new, heir, _next(heir, said.said_at))
        return Change(Action.ADD_AS_HISTORY, new.id, said, heir.id, new.valid_from, until)

    def _settle(
        self, said: Statement, new: Known, later: list[tuple[Known, Action]]
    ) -> Iterator[Change]:
        """What follows for the profile and for the other notes, once the statement has its own."""
        if said.values:
            yield Change(Action.FILL, new.id, said)
        for note, doubt in later if self.notes[new.id].last_said_at <= said.said_at else ():
            yield from self._doubt(self.notes[new.id], note, doubt, said)
        earlier = [
            (note, self._verdict(note, new, said))
            for note in self._others(new)
            if note.last_said_at <= said.said_at
            if note.status == ACTIVE or self._ended_at(note) > said.said_at
        ]
        for note, verdict in _weighed(earlier, new, said):
            if verdict is Action.SUPERSEDE:
                until = _handover(note, new, said.said_at)
                yield Change(Action.SUPERSEDE, note.id, said, new.id, until=until)
                if note.status == ACTIVE:
                    for part in self._spared(note, new):
                        yield Change(Action.RESTORE, part.id, said, note.id)
            elif verdict:
                yield from self._doubt(note, self.notes[new.id], verdict, said)

    def _doubt(
        self, earlier: Known, later: Known, verdict: Action, said: Statement
    ) -> Iterator[Change]:
        """Both stay. The earlier is tied to the later, or to whatever has taken its place."""
        if earlier.status != ACTIVE or verdict is Action.SUPERSEDE:
            return
        if verdict is Action.DISPUTE and later.status == ACTIVE:
            yield Change(Action.DISPUTE, earlier.id, said, later.id)
        for _ in self.notes:
            if later.successor not in self.notes:
                break
            later = self.notes[later.successor]
        linked = self.notes.get(earlier.reviser or later.id, later)
        is_news = later.id not in (earlier.id, earlier.reviser) and later.status == ACTIVE
        if is_news and _weight(later) >= _weight(linked):
            yield Change(Action.LINK, earlier.id, said, later.id)

    def _verdict(self, earlier: Known, later: Known, said: Statement) -> Action | None:
        """What the later note does to the earlier one."""
        pair = {earlier.id, later.id}
        if not share_a_context(earlier, later):
            return None
        if pair.intersection(said.replaces):
            return Action.SUPERSEDE
        if later.id in earlier.kept_beside:
            return None
        if pair.intersection(said.conflicts_with):
            return Action.DISPUTE
        adjacent = not earlier.source_ids.isdisjoint((said.source_id, said.follows))
        adjacent = adjacent and said.source_id in later.source_ids
        relations = {
            self._relate(old.sense, new.sense, adjacent=adjacent)
            for old in earlier.parts or [earlier]
            for new in later.parts or [later]
            if old.sense and new.sense and old.digest != new.digest
        }
        if Relation.REPLACES not in relations:
            return Action.LINK if Relation.MAY_REVISE in relations else None
        # Whatever the model hears in "Order 2", it has no word that says that "Order 1" is over.
        adds_a_word = any(not it.isdigit() for it in {*terms(later.text)} - {*terms(earlier.text)})
        if not (
            (_is_news(later) and (adds_a_word or is_negated(later.text)))
            or later.kind == "correction"
        ):
            if earlier.is_written and later.is_written:
                return Action.DISPUTE
            if earlier.last_said_at == later.said_at and earlier.source_ids & later.source_ids:
                return Action.LINK  # said in one breath
        has_its_own_place = (earlier.key and later.key) or (said.raw and earlier.is_written)
        is_a_file = earlier.key and "\n" in earlier.text  # its other lines still hold
        return Action.LINK if has_its_own_place or is_a_file else Action.SUPERSEDE

    def _spared(self, merge: Known, new: Known) -> list[Known]:
        """The other facts of a merged note still hold when one of them is replaced."""
        if not merge.parts:
            return []
        words = set(terms(new.text))
        guessed = [
            part
            for part in merge.parts
            if part.sense and new.sense
            if self._relate(part.sense, new.sense, adjacent=False) is Relation.REPLACES
        ]
        sure, _ = rivals.settled(new, guessed)
        replaced = [it for it in guessed if it.id in sure] or [
            max(merge.parts, key=lambda part: len(words.intersection(terms(part.text))))
        ]
        return [
            part
            for part in merge.parts
            if not any(says_the_same(it, part, self._relate) for it in replaced)
        ]

    def _others(self, new: Known) -> list[Known]:
        return [it for it in self.notes.values() if it.id != new.id and it.status != RETIRED]

    def _ended_at(self, note: Known) -> datetime:
        """When the person said what ended a superseded note."""
        until = note.until or note.last_said_at
        heir = self.notes.get(note.successor) if note.successor else None
        return max(until, heir.said_at) if heir else until


def _weighed(
    verdicts: list[tuple[Known, Action | None]], new: Known, said: Statement
) -> Iterator[tuple[Known, Action | None]]:
    """What the model only guessed of one note must hold up beside its guesses at the others."""
    guesses = {
        note.id: verdict
        for note, verdict in verdicts
        if note.status == ACTIVE and note.sense and note.id not in said.replaces
        if verdict in (Action.LINK, Action.SUPERSEDE)
    }
    sure, linked = rivals.settled(
        new,
        [note for note, _ in verdicts if guesses.get(note.id) is Action.SUPERSEDE],
        [note for note, _ in verdicts if guesses.get(note.id) is Action.LINK],
    )
    for note, verdict in verdicts:
        if note.id not in guesses or note.id in sure or _has_one(note, new):
            yield note, verdict
        elif note.id in linked:
            yield note, Action.LINK


def _has_one(note: Known, new: Known) -> bool:
    topics = {it.sense and it.sense.topic for it in (note, new)}
    return len(topics) == 1 and topics <= set(HAS_ONE)


def _leans_on(correction: str, slip: str) -> bool:
    """Whether it is too short to name its subject again."""
    words = set(terms(correction))
    return len(words) <= _FRAGMENT_TERMS and words.isdisjoint(terms(slip))


def _differ_in_one_small_word(one: str, other: str) -> bool:
    """The model overlooks "to" for "from", "lived" for "lives" and "C#" for "C++"."""
    ours, theirs = (_WORD.findall(it.casefold().replace("’", "'")) for it in (one, other))
    if len(ours) != len(theirs) or terms(one) != terms(other):
        return False
    swaps = [{*pair} for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]]
    return sum(not swap <= _ARTICLES for swap in swaps) == 1


def _distance(note: Known, new: Known) -> tuple[bool, bool, datetime]:
    return note.status == RETIRED, note.metadata != {**note.metadata, **new.metadata}, note.said_at


def _has_heard(note: Known, said: Statement) -> bool:
    if said.source_id:
        return said.source_id in note.source_ids
    return said.said_at in (note.said_at, note.last_said_at)


def _why_skipped(note: Known) -> str:
    return "retired" if note.status == RETIRED else "already_known"


def _may_revive(note: Known, said: Statement) -> bool:
    """Merely saying it again does not undo a retirement. Asking for it, or writing it, does."""
    is_meant = said.source in ("requested", "taught") or not said.source_id
    return is_meant and said.said_at >= (note.until or note.last_said_at)


def _next(note: Known, moment: datetime) -> datetime:
    return note.said_at if note.said_at > moment else note.last_said_at


def _handover(earlier: Known, later: Known, said_at: datetime) -> datetime:
    """The day that the later note names, unless the earlier was still being said after it."""
    return later.valid_from if later.valid_from > earlier.last_said_at else said_at


def _is_news(note: Known) -> bool:
    return bool(note.sense and note.sense.changes)


def _weight(reviser: Known) -> tuple[bool, bool, datetime]:
    return reviser.status == ACTIVE, _is_news(reviser), reviser.last_said_at
