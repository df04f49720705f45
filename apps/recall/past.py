"""The block's past messages: cut to what matters, each said once, the old never without the new."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from uuid import UUID

from apps.index.ranking.ranker import Hit
from apps.language import dates
from apps.language.lexicon import PLEASANTRIES
from apps.language.outline import Sentence
from apps.language.terms import terms
from apps.recall.excerpts import SHORTEST_CLAUSE, Cutter, only_asks
from apps.recall.items import Item
from apps.recall.memo import Memo
from apps.recall.sources import messages
from apps.recall.sources.base import Inquiry
from apps.recall.sources.messages import Said

LAST_MESSAGES = 6  # of the current thread, which the caller has anyway
# Characters for a message: the best three, the next five, and the rest. More when there is room.
LENGTHS = (*[320] * 3, *[200] * 5, 125)
BROAD_LENGTHS = (*[200] * 4, 110)
ROOMY_LENGTH, REPLY_LENGTH = 600, 900
WORTH_ADDING = 0.1  # of the query: what a message must hold beyond the words of its note
FRAME_CHARACTERS = 64  # as many tokens as a line's handle, date and speaker take
PART_CHARACTERS = 15
_WORD = re.compile(r"\w+")
_meant: Memo[list[str]] = Memo(10_000)


def rank(inquiry: Inquiry, limit: int, notes: Sequence[Item]) -> list[Hit]:
    """The sources of the best notes count as relevant, so that what changed them is looked for."""
    if (target := messages.target(inquiry, limit)) is None:
        return []
    sources = [note.source for note in notes[:3] if note.source]
    return inquiry.searcher.find(replace(target, only_relevant=True, known=sources))


class Past:
    def __init__(self, inquiry: Inquiry, served: Collection[Item], recent: int) -> None:
        """`served` is what the block holds anyway; `recent` how many latest messages it does."""
        self._inquiry = inquiry
        self._served = {item.id: item.text for item in served}
        self._first_of_last = inquiry.thread_length - max(LAST_MESSAGES, recent)
        self._cutter = Cutter(inquiry.searcher.shares)
        self._loaded: dict[UUID, Said] = {}
        self._changes: dict[UUID, Item] = {}
        self._lines: dict[UUID, Item | None] = {}
        self._places: set[tuple[UUID, int]] = set()  # of the messages that were found
        self._seen: dict[object, Item] = {}

    def items(self, hits: Sequence[Hit], tokens: int) -> tuple[list[Item], int]:
        """Best first, each with the company that it must keep; and how many more cannot fit."""
        by_id = {hit.id: hit for hit in hits}
        ids = {*by_id, *(each for hit in hits for each in hit.company)}
        self._loaded = {said.item.id: said for said in messages.load(self._inquiry, list(ids))}
        self._changes = {it.id: it for said in self._loaded.values() for it, _ in said.changes}
        past = list(filter(self._is_past, by_id))
        found = [self._loaded[each] for each in past]
        self._places = {(it.item.details["thread_id"], it.item.details["position"]) for it in found}
        lengths = self._lengths(found, tokens)
        items: list[Item] = []
        room, unread = 4 * tokens + ROOMY_LENGTH, len(past)
        for message_id, length in zip(past, lengths, strict=True):
            if room < 0:
                break
            unread -= 1
            hit, line = by_id[message_id], self._line(message_id, length)
            beside = (self._line(each, LENGTHS[3]) for each in filter(self._is_past, hit.company))
            company = list(filter(None, beside))
            for each in [line, *company] if line else company:
                each.score, each.why = hit.score, each.why or hit.why
            if line is None:  # what follows up on a note still matters
                items += company if self._loaded[message_id].quotes else []
            elif self._is_new(line):
                line.company += company
                items.append(line)
                room -= min(len(line.text), ROOMY_LENGTH) + FRAME_CHARACTERS
        return list({item.id: item for item in items}.values()), unread

    def _is_past(self, message_id: UUID) -> bool:
        if (said := self._loaded.get(message_id)) is None:
            return False
        is_here = said.item.details["thread_id"] == self._inquiry.thread_id
        return not (is_here and said.item.details["position"] >= self._first_of_last)

    def _lengths(self, found: Sequence[Said], tokens: int) -> list[int]:
        roomy = sum(min(len(said.text), ROOMY_LENGTH) + FRAME_CHARACTERS for said in found)
        if roomy <= 4 * tokens:
            lengths = [ROOMY_LENGTH] * len(found)
        else:
            steps = BROAD_LENGTHS if self._inquiry.searcher.query.is_broad else LENGTHS
            lengths = [steps[min(place, len(steps) - 1)] for place in range(len(found))]
        replies = [place for place, said in enumerate(found[:3]) if said.is_reply]
        if replies and not self._inquiry.searcher.query.is_broad:
            lengths[replies[0]] = REPLY_LENGTH
        return lengths

    def _line(self, message_id: UUID, length: int) -> Item | None:
        if message_id not in self._lines:
            said = self._loaded.get(message_id)
            self._lines[message_id] = self._cut(said, length) if said else None
        return self._lines[message_id]

    def _cut(self, said: Said, length: int) -> Item | None:
        item = said.item
        if said.is_unexplained or any(each not in self._served for each in said.changed_fields):
            return None
        # A note that is served as the change to another message tells this one's words.
        own = [self._changes[each] for each, _ in said.quotes if each in self._changes]
        own = [] if item.details["superseded"] else own
        if _is_pleasantry(said.text) or not (sentences := self._untold(said, length, own)):
            return own[0] if own else None
        is_whole = len(item.text) <= length and sentences is said.sentences
        is_whole &= item.text is said.text
        text = said.text.strip() if is_whole else self._excerpt(said, sentences, length)
        if said.is_reply and self._inquiry.withdrawn.echoed_in(text, item.at):
            return None
        if is_cut := text != said.text.strip():
            item.details["truncated"] = True
        changes = [note for note, words in said.changes if not is_cut or _has_part_of(text, words)]
        item.text, item.company = text, [*changes, *own]
        remarks = []
        if said.has_relative_date:
            day = item.at.date()
            found = _meant.get((text, day), lambda: dates.relative_dates(text, item.at))
            meant = [each for each in dict.fromkeys(found) if each != day.isoformat()]
            remarks += [f"about {', '.join(meant[:2])}"] if meant else []
        if item.details["superseded"]:
            remarks.append("changed later")
        item.label += f" ({'; '.join(remarks)})" if remarks else ""
        return item

    def _excerpt(self, said: Said, sentences: Sequence[Sentence], length: int) -> str:
        if not said.is_reply:
            return self._cutter.cut(said.text, sentences, length)
        # A reply opens by saying what it is about, which is no news beside what it answers.
        details = said.item.details
        has_prompt = (details["thread_id"], details["position"] - 1) in self._places
        return self._cutter.cut(said.text, sentences, length, opening=0 if has_prompt else 1)

    def _untold(self, said: Said, length: int, own: Sequence[Item]) -> list[Sentence]:
        """Its sentences without the words that a served note has, if the rest adds anything."""
        if said.item.details["superseded"]:
            return said.sentences
        served = self._served | {note.id: note.text for note in own} if own else self._served
        told = [quote for note_id, quote in said.quotes if _tells(served.get(note_id), quote)]
        sentences = said.sentences
        for quote in told:
            if (start := said.text.find(quote)) >= 0:
                after = said.text[start + len(quote) :].lstrip(" ,.;:!?")
                sentences = _without(sentences, start, len(said.text) - len(after))
        if not told:
            return sentences
        rest = " ".join(said.text[each.start : each.end] for each in sentences)
        adds_words = self._cutter.share_in(rest, beyond=" ".join(told)) >= WORTH_ADDING
        stated = (said.text[each.start : each.end] for each in sentences)
        adds_more = length > LENGTHS[-1] and any(map(_is_statement, stated))
        return sentences if adds_words or adds_more else []

    def _is_new(self, item: Item) -> bool:
        """The same words from one speaker are one instance, unless they date themselves."""
        words = frozenset(_WORD.findall(item.text.casefold()))
        day = item.at.date() if self._inquiry.searcher.query.is_broad else None
        first = self._seen.setdefault((item.label, words, day), item)
        if item.at > first.at:  # the later one may be a return to an earlier state
            first.at, first.id, first.details = item.at, item.id, item.details
        return first is item


def _tells(note: str | None, quote: str) -> bool:
    """Words that were only taken to confirm a note may still say something else."""
    if note is None or quote in note:
        return note is not None
    noted = set(terms(note))
    return len(noted.intersection(terms(quote))) >= 0.75 * len(noted)


def _has_part_of(excerpt: str, words: str) -> bool:
    """Words that were cut away need no correction."""
    starts = range(0, max(len(words) - PART_CHARACTERS, 0) + 1, PART_CHARACTERS // 3)
    return any(words[start : start + PART_CHARACTERS] in excerpt for start in starts)


def _is_statement(text: str) -> bool:
    asks = text.endswith(("?", "？")) or only_asks(text)
    return not asks and len(terms(text[:200])) >= 2


def _is_pleasantry(text: str) -> bool:
    return len(text) < 80 and PLEASANTRIES.issuperset(_WORD.findall(text.casefold()))


def _without(sentences: Sequence[Sentence], start: int, end: int) -> list[Sentence]:
    kept = []
    for each in sentences:
        if each.end <= start or each.start >= end:
            kept.append(each)
            continue
        halves = each._replace(end=start), each._replace(start=end)
        parts = [part for part in halves if part.end - part.start >= SHORTEST_CLAUSE // 4]
        kept += [each] if len(parts) == 2 else parts  # without its middle it would make no sense
    return kept
