"""Sets each finding against what is known: is it new, a repeat, a replacement or a conflict?"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, time
from uuid import UUID, uuid4

from apps.language.dates import first_date
from apps.learning.dating import dated
from apps.learning.places import extent_of
from apps.learning.proposals import KnownNote, Outdate, SaveNote, Utterance

from . import lexicon, styles, things
from .findings import Finding
from .lexicon import pattern, word_set
from .meaning import Meaning
from .vocabulary import ADDITIVE, CHANGED, COMPANIONS, FAMILY, NEGATION, PARTNERS

# Words that frame a fact without being part of it.
_FRAME = word_set("""
    prefer like love enjoy use want give keep make switch move work live name call base go get
    own new day strongly big fan huge favourite favorite thing stick write answer reply hate dislike
    avoid stand stop cannot strictly""")
_AROUND_AN_ENDING = word_set("old job eat drink last week month year")
_NUMBERS = frozenset(lexicon.NUMBER_WORDS)
_NEGATIVE = pattern(rf"{NEGATION.pattern}|\bcannot\b")
_PROPER_NAME = pattern(r"(?-i:(?<=\s)[A-ZÀ-Ý][\w&'-]+(?: [A-ZÀ-Ý0-9][\w&'-]*)*)")
_SAME_MEANING = 0.88
_SAME_MATTER = 0.55
_SAME_SORT = 0.2
_SAME_SORT_UNAIDED = 0.35
_SAME_SHAPE = 0.15
_MOST_COMPARED = 12
_PERSONAL = frozenset({"home", "origin", "employer", "work in", "name"})


def _gist(text: str) -> frozenset[str]:
    return lexicon.stems(text) - _FRAME


def _is_negative(text: str) -> bool:
    return bool(_NEGATIVE.search(" ".join(text.split()[:5])))


def _particulars(text: str) -> set[str]:
    found = lexicon.words(text)[1:]
    return {word.lower() for word in found if lexicon.is_name(word) or word[0].isdigit()}


def _same_value(one: str, other: str) -> bool:
    first, second = lexicon.stems(one), lexicon.stems(other)
    return bool(first) and first == second


class Ledger:
    """The known notes, together with those proposed so far in this pass."""

    def __init__(self, notes: Sequence[KnownNote], meaning: Meaning) -> None:
        self.notes = list(notes)
        self.condensed = False
        self._meaning = meaning
        self._proposed: dict[UUID, SaveNote] = {}
        self._others: list[SaveNote | Outdate] = []

    @property
    def proposals(self) -> list[SaveNote | Outdate]:
        return [*self._others, *self._proposed.values()]

    def slots_ended_by(self, finding: Finding) -> set[str]:
        return {note.slot for note in self._ended(finding, self.notes)}

    def remove(self, notes: Iterable[KnownNote]) -> tuple[UUID, ...]:
        """Withdraws those of the notes that were only proposed, and returns the stored ones."""
        stored: list[UUID] = []
        for note in list(notes):
            self.notes.remove(note)
            withdrawn = self._proposed.pop(note.id, None)
            self.condensed |= withdrawn is not None
            stored += withdrawn.replaces if withdrawn else [note.id]
        return tuple(stored)

    def enter(self, finding: Finding, source: Utterance) -> bool:
        """Returns whether the finding added, confirmed or ended anything."""
        others = [note for note in self.notes if source.id not in note.source_ids]
        ended = self._ended(finding, others)
        if not finding.text:
            ended = [note for note in ended if note.said_at <= source.at and not finding.tentative]
            if note_ids := self.remove(ended):
                self._others.append(Outdate(source.id, finding.quote, note_ids))
            return bool(ended)
        proposal = _proposal(finding, source)
        if repeated := self._repeated(proposal, self.notes):
            if repeated.id in self._proposed:
                self.condensed |= source.id not in repeated.source_ids
            else:
                self._others.append(replace(proposal, repeats=repeated.id))
            return True
        rivals = [note for note in others if note.slot and note.slot == finding.slot]
        if finding.only_as_update and not rivals:
            return False
        clashing = [note for note in rivals if not _may_nest(finding, source, note)]
        if finding.tentative and rivals and not finding.changed:
            conflicts = tuple(note.id for note in clashing if note.id not in self._proposed)
            proposal = replace(proposal, exclusive=False, conflicts_with=conflicts)
        elif clashing != rivals:
            proposal = replace(proposal, exclusive=False, replaces=self.remove(clashing))
        elif ADDITIVE.search(finding.quote) and not finding.ended:
            proposal = replace(proposal, exclusive=False)
        else:
            replaced = ended + [
                it for it in self._displaced(finding, source, others) if it not in ended
            ]
            proposal = replace(proposal, replaces=self.remove(replaced))
        known = KnownNote(
            uuid4(), proposal.text, proposal.kind, source.at, proposal.slot, proposal.value,
            source_ids=(source.id,),
        )  # fmt: skip
        self.notes.append(known)
        self._proposed[known.id] = proposal
        return True

    def _repeated(self, new: SaveNote, notes: Sequence[KnownNote]) -> KnownNote | None:
        gist, candidates = _gist(new.text), []
        for note in notes:
            if _is_negative(note.text) != _is_negative(new.text) and new.slot != note.slot:
                continue
            if new.slot and new.slot == note.slot and new.value and note.value:
                is_whole = new.slot not in styles.PER_SUBJECT or gist <= _gist(note.text)
                is_shorter = (
                    lexicon.stems(new.value) < lexicon.stems(note.value)
                    and new.slot != "occupation"
                )
                if is_whole and (_same_value(new.value, note.value) or is_shorter):
                    return note
                if new.exclusive:
                    continue
            known = _gist(note.text)
            if _is_negative(note.text) != _is_negative(new.text) or _differ_in_slot(new, note):
                continue
            if gist and (
                gist == known
                or (gist < known and len(gist) * 2 >= len(known) and new.kind == note.kind)
            ):
                return note
            if gist & known and _particulars(new.text) <= _particulars(note.text.lower()) | known:
                candidates.append(note)
        scores = self._meaning.similarities(new.text, [note.text for note in candidates[:8]])
        return next(
            (it for it, score in zip(candidates, scores, strict=False) if score >= _SAME_MEANING),
            None,
        )

    def _ended(self, finding: Finding, notes: Sequence[KnownNote]) -> list[KnownNote]:
        """The notes that hold what the user says is over."""
        over = _gist(finding.ended) - _AROUND_AN_ENDING
        names = {lexicon.stem(it) for it in lexicon.words(finding.ended) if lexicon.is_name(it)}
        head = things.head_noun(finding.ended)
        ends_a_dislike = pattern(r"avoid|hate|dislike").match(finding.ended)
        agrees_with_a_no = not ends_a_dislike and (not finding.text or _is_negative(finding.text))
        found = []
        for note in notes:
            known = lexicon.stems(f"{note.text} {note.slot}")
            if _is_negative(note.text) and agrees_with_a_no:
                continue
            is_named = (over and over <= known) or (names and names <= known)
            is_job = head == "job" and not names and note.slot == "employer"
            if (
                is_named
                or is_job
                or (head in over and head in known and (not finding.text or head == note.slot))
            ):
                found.append(note)
        return found

    def _displaced(
        self, new: Finding, source: Utterance, notes: Sequence[KnownNote]
    ) -> list[KnownNote]:
        """The notes on the same matter that cannot stand beside the new one."""
        gist, found, near = _gist(new.text), [], []
        for note in notes:
            known = _gist(note.text)
            is_news = _is_news(new, source, note)
            same_slot = bool(new.slot) and note.slot == new.slot
            if gist and gist == known and _is_negative(new.text) != _is_negative(note.text):
                found.append(note)
            elif same_slot and new.exclusive:
                continue  # the slot settles it, and keeps the history in order
            elif same_slot and new.slot in styles.PER_SUBJECT:
                if is_news or len(gist - known) <= 1:
                    found.append(note)
            elif same_slot and known and known < gist and new.slot != "occupation":
                found.append(note)  # the same thing in more detail
            elif gist - _NUMBERS == known - _NUMBERS and gist & _NUMBERS and known & _NUMBERS:
                found.append(note)  # "two cats" has become "three cats"
            elif is_news and {new.slot, note.slot} <= {"occupation", "job title"}:
                if self._meaning.is_job(new.value) and self._meaning.is_job(note.value):
                    found.append(note)
            elif is_news and same_slot and new.slot in things.DEVICES | {"diet"}:
                found.append(note)
            elif is_news and not _can_stand_together(new, note):
                near.append(note)
        return found or self._same_matter(new, near) or self._same_habit(new, near)

    def _same_habit(self, new: Finding, notes: Sequence[KnownNote]) -> list[KnownNote]:
        """Notes that share no words with the news, as taking the bus shares none with cycling."""
        habits = [note for note in notes if _is_own_habit(note)][-_MOST_COMPARED:]
        matter = habits and _is_own_habit(new) and self._meaning.matter_of(_undated(new.text))
        return [
            note
            for note in habits
            if matter and self._meaning.matter_of(_undated(note.text)) == matter
        ]

    def _same_matter(self, new: Finding, notes: Sequence[KnownNote]) -> list[KnownNote]:
        """The one note that says the same thing as this news does, with another value."""
        said = lexicon.stems(new.text)
        notes = [
            note
            for note in notes
            if (known := lexicon.stems(note.text)) - said and (known & said or _is_switch(new))
        ][:_MOST_COMPARED]
        scores = self._meaning.similarities(new.text, [note.text for note in notes])
        weights = [self._likeness(new, *pair) for pair in zip(notes, scores, strict=True)]
        best = max(weights, default=0.0)
        return [notes[weights.index(best)]] if best > _SAME_MATTER else []

    def _likeness(self, new: Finding, note: KnownNote, similarity: float) -> float:
        """The mean of the share of words in common and the similarity in meaning, if known."""
        said, known = lexicon.stems(new.text), lexicon.stems(note.text)
        shared = len(said & known) / max(1, min(len(said), len(known)))
        same_slot = bool(new.slot) and note.slot == new.slot
        is_variant = (
            new.kind == note.kind == "preference"
            and (said & known) - _FRAME
            and max(len(said - known), len(known - said)) <= 2
        )
        shared += _SAME_SHAPE if same_slot or is_variant else 0.0
        if same_slot or (_is_switch(new) and note.value and note.slot not in _PERSONAL):
            # Slack and Teams are one sort of thing, though the notes about them share few words.
            (of_values,) = self._meaning.similarities(new.value, [note.value])
            is_marked = CHANGED.search(f"{new.quote} {note.text}")
            if is_marked and of_values >= (_SAME_SORT if same_slot else _SAME_SORT_UNAIDED):
                return (1.0 + max(shared, of_values)) / 2
        return (similarity + shared) / 2 if similarity else shared - 0.1


def _is_news(new: Finding, source: Utterance, note: KnownNote) -> bool:
    """Whether the later of the two is worded as a change."""
    return new.changed if note.said_at <= source.at else bool(CHANGED.search(note.text))


def _may_nest(new: Finding, source: Utterance, note: KnownNote) -> bool:
    """Living in Oslo and in Norway can both hold, unless one of them is a move."""
    differ = new.slot == "home" and extent_of(new.value) != extent_of(note.value)
    return differ and not _is_news(new, source, note)


def _is_own_habit(note: Finding | KnownNote) -> bool:
    is_anothers = COMPANIONS.intersection(lexicon.words(note.text.lower())[:3])
    return not is_anothers and note.slot not in _PERSONAL | things.DEVICES | {"occupation"}


def _undated(text: str) -> str:
    return pattern(r" (?:now|these days|nowadays|again)\b").sub("", text)


def _is_switch(finding: Finding) -> bool:
    """ "Switched to Linear" says nothing of what it was switched from."""
    return finding.text.startswith("Switched") and not finding.ended


def _differ_in_slot(new: SaveNote, note: KnownNote) -> bool:
    """Living in a place and coming from it share their words, and are two facts."""
    return new.slot != note.slot and {new.slot, note.slot} <= _PERSONAL


def _can_stand_together(new: Finding, note: KnownNote) -> bool:
    if new.slot != note.slot and {new.slot, note.slot} <= styles.WAYS:
        return True
    several = {"pet", "language", "allergy", "family"} | (FAMILY - PARTNERS)
    return bool({new.slot, note.slot} & several) or "definition" in {new.kind, note.kind}


def _proposal(finding: Finding, source: Utterance) -> SaveNote:
    text = dated(finding.text, finding.kind, source.at)
    day = first_date(finding.text, source.at) if text != finding.text else None
    began = (
        datetime.combine(day, time(), source.at.tzinfo) if day and day < source.at.date() else None
    )
    names = _PROPER_NAME.findall(finding.text)
    if lexicon.is_name(finding.value.split(" ")[0]) and len(finding.value.split()) <= 3:
        names.append(finding.value)
    return SaveNote(
        source_id=source.id,
        quote=finding.quote,
        text=text,
        kind=finding.kind,
        entities=tuple({name.lower(): name for name in names}.values())[:8],
        slot=finding.slot[:60],
        value=finding.value.lower()[:120],
        exclusive=finding.exclusive,
        valid_from=began,
        useful_to_all=finding.kind == "recovery"
        or (
            finding.kind in {"definition", "correction"}
            and not pattern(r"\b(?:I|my)\b").search(finding.quote)
        ),
    )
