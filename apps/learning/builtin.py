"""The reader that needs no language model. A note is the person's own clause."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any

from apps.language import reader
from apps.language.negation import is_negated
from apps.language.quoting import own_words
from apps.language.reader import Clause, Reading, sensitive_topic
from apps.language.sentences import sentence_spans
from apps.language.terms import terms
from apps.learning.recoveries import of_advice
from apps.learning.stating import Rejected, statement
from apps.learning.transcripts import Findings, Passed, Transcript, Turn, Utterance
from apps.memories.statements import Statement

KINDS = {
    **dict.fromkeys(("need", "style", "like"), "preference"),
    "project": "project",
    "term": "definition",
    "correction": "correction",
    "fix": "recovery",
}
_RULES = ("style", "term")  # in which "last month" is a different one each time
_LESSONS = ("correction", "term", "style")
_TIMES_ASKED = 3  # make a standing preference
_TELLING_TERMS = 4  # with fewer, "that worked" or "wrong answer" does not stand alone
_LONGEST_PART = 220  # characters of a lesson that come from one message
_ASIDE = re.compile(r"[^,;:.!?，。；！？\n()]+")
_FROM = re.compile(r"\bfrom (?:an? |the |my )?\Z")
_END = 1500  # characters
_OPENINGS_KEPT = 20_000
_known_openings: dict[bytes, bool] = {}

_Lesson = tuple[Utterance, str, str, str]  # where it stands, the quote, the note and its kind


class BuiltinReader:
    """Make one for each job: it keeps what it has read. It raises ``reader.Unavailable``."""

    is_slow = needs_notes = False

    def __init__(self) -> None:
        self._read = cache(reader.read)

    def read(self, turn: Turn) -> Reading:
        reading = self._read(turn.said.text, turn.asked)
        found_something = reading.clauses or reading.request
        if found_something and _is_play(turn):
            return Reading()
        return replace(reading, clauses=tuple(_without_request(reading)))

    def after_turn(self, transcript: Transcript) -> Findings:
        found = [it for turn in transcript.turns() for it in self._found_in(turn, transcript)]
        others = [
            Passed(said.id, "other_speaker" if said.role == "user" else "not_the_user")
            for said in transcript.utterances
            if said.is_new and not said.by_owner
        ]
        passed = [it for it in found if isinstance(it, Passed)]
        statements = [it for it in found if isinstance(it, Statement)]
        return Findings("builtin", tuple(statements), (*passed, *others))

    def review(self, transcript: Transcript) -> Findings:
        turns = list(self.since_last_request(transcript).turns())
        lessons = []
        for said, quote, text, kind in chain(
            self._complaints(turns),
            self._fixes(turns),
            _habits(turns, transcript.earlier_requests),
            self._stated_lessons(turns),
        ):
            if transcript.sensitive_allowed or not sensitive_topic(text):
                with suppress(Rejected):
                    lessons.append(statement(said, quote, text, is_dated=False, details=_as(kind)))
        return Findings("builtin", tuple(lessons))

    def since_last_request(self, transcript: Transcript) -> Transcript:
        """What was said before a request to forget may be the very thing it was about."""
        asked = [turn.said for turn in transcript.turns() if self.read(turn).request]
        start = transcript.utterances.index(asked[-1]) + 1 if asked else 0
        return replace(transcript, utterances=transcript.utterances[start:])

    def _found_in(self, turn: Turn, transcript: Transcript) -> Iterator[Statement | Passed]:
        said = turn.said
        if not said.is_new:
            return
        reading = self.read(turn)
        clauses = [it for it in reading.clauses if it.topic != "fix" or _tells_the_fix(it, turn)]
        values = _values_by_quote(turn, reading, transcript)
        if not (clauses or values):
            yield Passed(said.id, _why_nothing(said, reading))
        for clause in clauses:
            try:
                given = values.pop(clause.quote, {})
                yield _stated(turn, clause, given, allowed=transcript.sensitive_allowed)
            except Rejected as rejected:
                yield Passed(said.id, rejected.reason)
        for quote, given in values.items():
            is_asked_away = reading.request and quote in reading.request.quote
            is_private = sensitive_topic(_sentence_with(quote, said.text))
            if not is_asked_away and (transcript.sensitive_allowed or not is_private):
                with suppress(Rejected):
                    yield statement(said, quote, "", values=given)

    def _complaints(self, turns: Sequence[Turn]) -> Iterator[_Lesson]:
        """A comment on a thumbs-down is the strongest signal, whatever the model makes of it."""
        for turn in reversed(turns):
            if turn.said.thumbs_down:
                for clause in self.read(turn).clauses:
                    yield turn.said, clause.quote, clause.quote, KINDS.get(clause.topic, "fact")
                words = own_words(turn.said.text).strip()[:_LONGEST_PART]
                if _is_telling(words) and words in turn.said.text:
                    yield turn.said, words, f"Feedback on an answer: {words}", "correction"

    def _fixes(self, turns: Sequence[Turn]) -> Iterator[_Lesson]:
        """A bare "that worked" becomes a lesson with the problem and the advice before it."""
        for turn in reversed(turns):
            fixes = [it for it in self.read(turn).clauses if it.topic == "fix"]
            if told := next((it for it in fixes if _tells_the_fix(it, turn)), None):
                error = of_advice.error_before(turn)
                text = f"{told.wording} The error was “{error}”." if error else told.wording
                yield turn.said, told.quote, text, "recovery"
            elif turn.asked and turn.earlier and (fixes or _confirms_a_fix(turn.said.text)):
                quote = fixes[0].quote if fixes else turn.said.text
                yield turn.said, quote, of_advice.problem_and_fix(turn), "recovery"

    def _stated_lessons(self, turns: Sequence[Turn]) -> Iterator[_Lesson]:
        for turn in reversed(turns):
            for clause in self.read(turn).clauses:
                if clause.topic in _LESSONS:
                    yield turn.said, clause.quote, clause.wording, KINDS[clause.topic]


def _without_request(reading: Reading) -> Iterator[Clause]:
    """Of "forget that, I live in Oslo now", only the second half is a fact."""
    asking = reading.request.quote if reading.request else ""
    for clause in reading.clauses:
        if not (asking and clause.quote.startswith(asking)):
            yield clause
        elif terms(rest := clause.quote.removeprefix(asking).lstrip(" ,;:.!-—，。：")):
            yield replace(clause, quote=rest, wording=rest, sense=reader.sense(rest))


def _stated(turn: Turn, clause: Clause, values: dict[str, Any], *, allowed: bool) -> Statement:
    if clause.sensitive and not (allowed or clause.requested):
        raise Rejected("sensitive")
    return statement(
        turn.said,
        clause.quote,
        clause.wording,
        is_dated=clause.topic not in _RULES,
        source="requested" if clause.requested else "extracted",
        sense=clause.sense,
        details=_as(KINDS.get(clause.topic, "fact")),
        values=values,
        follows=turn.earlier[-1].id if turn.earlier else None,
    )


def _values_by_quote(
    turn: Turn, reading: Reading, transcript: Transcript
) -> dict[str, dict[str, Any]]:
    """Each value under the clause that it stands in, or else under its own words."""
    filled = reader.fill(turn.said.text, turn.asked, transcript.fields, turn.said.at)
    found: dict[str, dict[str, Any]] = {}
    for each in filled if filled and not _is_play(turn) else ():
        is_list = isinstance(each.value, list)
        for item in each.value if is_list else [each.value]:
            words = item if is_list and item in turn.said.text else each.quote
            if _has_ended(item, reading):
                continue
            quotes = (clause.quote for clause in reading.clauses)
            quote = next((it for it in quotes if words in it or it in words), words)
            given = found.setdefault(quote, {})
            given[each.name] = [*given.get(each.name, ()), item] if is_list else item
    return found


def _has_ended(value: Any, reading: Reading) -> bool:
    """After "I no longer work at Acme" or "went from Acme to Globex", Acme is not the employer."""
    changes = (clause.quote for clause in reading.clauses if clause.changes)
    parts = [it for quote in changes for it in _ASIDE.findall(quote) if str(value) in it]
    sides = [it.rpartition(str(value))[::2] for it in parts]
    return bool(sides) and all(
        is_negated(before) or (_FROM.search(before) and after.startswith(" to "))
        for before, after in sides
    )


def _habits(turns: Sequence[Turn], elsewhere: Sequence[str]) -> Iterator[_Lesson]:
    """A way of answering that was asked for, beside a request, in three messages."""
    asides = [_asides(turn.said.text) for turn in turns]
    everywhere = [*asides, *map(_asides, elsewhere)]
    for turn, found in zip(reversed(turns), reversed(asides), strict=True):
        for key, words in found.items():
            is_habit = sum(key in each for each in everywhere) >= _TIMES_ASKED
            if is_habit and words in turn.said.text and reader.sense(words).topic == "style":
                yield turn.said, words, f'Often asks for answers this way: "{words}"', "preference"


def _asides(text: str) -> dict[frozenset[str], str]:
    parts = [part.strip() for part in _ASIDE.findall(own_words(text[:1000])) if part.strip()]
    found = {frozenset(terms(part)): part for part in parts if len(parts) > 1}
    return {key: part for key, part in found.items() if 1 < len(key) <= _TELLING_TERMS}


def _tells_the_fix(clause: Clause, turn: Turn) -> bool:
    return _is_telling(clause.quote) and not of_advice.is_only_thanks(clause.quote, turn)


def _confirms_a_fix(text: str) -> bool:
    """Too short to be a clause that lasts, it is still about a fix."""
    is_plain = not (_is_telling(text) or is_negated(text) or text.rstrip().endswith(("?", "？")))
    return is_plain and own_words(text) == text and reader.sense(text).topic == "fix"


def _is_play(turn: Turn) -> bool:
    earlier = [_ends_of(said.text) for said in turn.earlier]
    if not any(map(_begins_play, earlier)):
        return False
    return reader.in_play(earlier) and reader.in_play([*earlier, _ends_of(turn.said.text)])


def _ends_of(text: str) -> str:
    """A game is proposed before or after a pasted file, which later turns must not read again."""
    return text if len(text) <= 2 * _END else f"{text[:_END]}\n{text[-_END:]}"


def _begins_play(text: str) -> bool:
    """Each message is asked about for six turns. The keys are digests, never words."""
    key = hashlib.blake2b(text.encode(), digest_size=16).digest()
    if (begins := _known_openings.get(key)) is None:
        if len(_known_openings) >= _OPENINGS_KEPT:
            _known_openings.clear()
        begins = _known_openings[key] = reader.in_play([text])
    return begins


def _why_nothing(said: Utterance, reading: Reading) -> str:
    own = own_words(said.text).strip()
    if reading.request:
        return "asked_to_forget"
    if not own and said.text.strip():
        return "pasted"
    return "question" if own.endswith(("?", "？")) else "nothing_durable"


def _sentence_with(words: str, text: str) -> str:
    sentences = (text[start:end] for start, end in sentence_spans(text))
    return next((it for it in sentences if words in it), words)


def _is_telling(text: str) -> bool:
    return len(set(terms(text))) >= _TELLING_TERMS


def _as(kind: str) -> dict[str, str]:
    """A term or a fix may help every user, so it is labelled for an admin to look at."""
    return {"kind": kind, "scope": "project" if kind in ("definition", "recovery") else "user"}
