"""Decides whose words a note gets: the model's where they are confirmed, or else the user's own."""

import re
from dataclasses import dataclass
from datetime import datetime

from apps.language import reader
from apps.language.dates import first_date, relative_dates
from apps.language.reader import sensitive_topic
from apps.language.reader.clauses import question_in
from apps.language.sentences import sentence_spans
from apps.learning.stating import Rejected

from .alignment import (
    FILLER,
    FIRST_PERSON,
    FRAMING,
    Word,
    closeness,
    counterparts,
    denies,
    has_numbers_of,
    numbers_in,
    words_in,
)

_RELATED, _RELATED_DESPITE_A_NAME = 0.68, 0.78  # cosines
_LONGEST_SENTENCE = 400
_LONGEST_ANSWER = 12  # words; a longer reply names what it is about
_QUESTION_MARKS = ("?", "？", "؟")
_DEFINITE_TOPICS = ("name", "home", "work", "style")
_UNREAL = re.compile(
    r"\b(?:if|would|wish|might|maybe|perhaps|used to|wenn|würde|wäre|vielleicht|früher|si|quizás?"
    r"|peut-être|talvez|если|бы)\b|如果|假如|也许|もし",
    re.I,
)
_PAUSE = re.compile(r"[,;，；]|\s(?:and|but|so)\s")


@dataclass(frozen=True)
class Grounds:
    """What a wording may draw on."""

    quote: str
    message: str  # the speaker's own words, in which the quote stands
    at: datetime
    asked: str = ""  # the assistant's words just before
    background: str = ""  # the speaker's earlier words, and the known notes that it names

    def around(self, reach: int = 0) -> str:
        """The quote's sentences, and so many more on either side."""
        start, spans = self.message.find(self.quote), sentence_spans(self.message)
        inside = [i for i, (a, b) in enumerate(spans) if a < start + len(self.quote) and b > start]
        if start < 0 or not inside:
            return self.quote
        chosen = spans[max(0, inside[0] - reach) : inside[-1] + reach + 1]
        return self.message[chosen[0][0] : chosen[-1][1]]

    @property
    def clause(self) -> str:
        """The quote, with the words before it that may turn its sense ("my sister", "if")."""
        before = self.around().partition(self.quote)[0]
        nearest = _PAUSE.split(before)[-1] + self.quote
        shares_its_subject = before.endswith(" and ") and not FIRST_PERSON.search(nearest)
        return (before + self.quote if shares_its_subject else nearest)[-80 - len(self.quote) :]

    @property
    def answered(self) -> str:
        """The assistant's words, where the quote is a short reply that may take them up."""
        is_reply = len(self.around().split()) <= _LONGEST_ANSWER and not _asks(self.around())
        return self.asked[-600:] if is_reply else ""


def wording_for(text: str, grounds: Grounds) -> str:
    """Raises ``Rejected`` when the quote has nothing to do with the text, or states nothing."""
    if is_confirmed(text, grounds):
        return text
    sentence = grounds.around() if _may_be_kept(grounds.around()) else grounds.clause
    claimed, said, question = words_in(text), words_in(sentence), question_in(grounds.answered)
    new = [word for word in claimed if word.root not in FRAMING and not counterparts(word, said)]
    is_related = len(new) < sum(word.root not in FRAMING for word in claimed)
    if _asks(question) and any(counterparts(word, words_in(question)) for word in new):
        if denies(sentence) and not denies(text):
            raise Rejected("unsupported")
        return f"{question} {sentence}"
    needed = _RELATED_DESPITE_A_NAME if any(word.is_name for word in new) else _RELATED
    if not (is_related or closeness(text, sentence) >= needed):
        raise Rejected("unsupported")
    if (_asks(sentence) or _UNREAL.search(grounds.clause)) and not _topics(grounds):
        raise Rejected("unsupported")
    # "She is four" and "that fixed it" mean nothing alone.
    wider, offer = grounds.around(1), question
    if _may_be_kept(wider) and any(counterparts(it, words_in(wider)) for it in new):
        sentence = wider
    elif is_related and sum(bool(counterparts(it, words_in(offer))) for it in new) * 2 > len(new):
        sentence = f"“{offer}” — {sentence}"
    return " ".join(sentence.split())


def is_confirmed(text: str, grounds: Grounds) -> bool:
    """Whether the text adds nothing to the words, and leaves out nothing that turns their sense."""
    clause, answered = grounds.clause, grounds.answered
    if _UNREAL.search(clause) and not _UNREAL.search(text):
        return False
    is_inquiry = _asks(grounds.around()) and not _topics(grounds)
    if is_inquiry and len(grounds.quote) + 3 > len(grounds.around()):
        return False
    dates = _dates(grounds)
    context = "\n".join([grounds.around(1), grounds.background, answered, dates])
    if not has_numbers_of(text, f"{grounds.quote}\n{context}"):
        return False
    claimed, said = words_in(text), words_in(clause)
    pairs = {word: counterparts(word, said) for word in claimed}
    if any(all(it.is_denied != w.is_denied for it in found) for w, found in pairs.items() if found):
        return False
    new = [word for word, found in pairs.items() if not found and not _is_light(word, context)]
    nearby = words_in(context)
    if not all(counterparts(word, nearby) for word in new):
        return False
    borrowed = [word for word in new if not counterparts(word, words_in(dates))]
    matched = [it for found in pairs.values() for it in found]
    if borrowed or not matched:
        return _completes(text, borrowed, [it for it in said if it not in matched], grounds)
    if not _keeps_order(claimed, said):
        return False
    # What qualifies a statement mostly comes before it. A question only leads up to "my phone".
    before = words_in(grounds.quote) if is_inquiry else said[: max(map(said.index, matched))]
    roots = {it.root for it in matched}
    left_out = [it for it in before if it.root not in roots and not _is_dispensable(it)]
    return not left_out or reader.sense(text).topic in _topics(grounds) & set(_DEFINITE_TOPICS)


def _completes(text: str, borrowed: list[Word], left_out: list[Word], grounds: Grounds) -> bool:
    """A text that takes words from elsewhere must use all of the quote, so as not to swap any."""
    if not all(_is_dispensable(it) for it in left_out):
        return False
    if not has_numbers_of(grounds.quote, f"{text} {grounds.quote if _dates(grounds) else ''}"):
        return False
    if denies(grounds.clause) != denies(text):
        return False
    says_nothing_itself = len(left_out) == len(words_in(grounds.clause))
    if says_nothing_itself and not numbers_in(grounds.quote):
        question = question_in(grounds.answered)  # a bare yes or no, to a question with no choice
        return bool(borrowed) and _asks(question) and " or " not in question
    return True


def _keeps_order(claimed: list[Word], said: list[Word]) -> bool:
    """A move from one name to another has the same words as the move back."""
    first, second = ([it.root for it in side if it.is_name] for side in (claimed, said))
    shared = set(first) & set(second)
    return [*dict.fromkeys(it for it in first if it in shared)] == [
        *dict.fromkeys(it for it in second if it in shared)
    ]


def _is_light(word: Word, source: str) -> bool:
    values = numbers_in(word.written)
    return word.root in FRAMING | FILLER or bool(values and values & numbers_in(source))


def _is_dispensable(word: Word) -> bool:
    return word.root in FILLER or bool(numbers_in(word.written))


def _dates(grounds: Grounds) -> str:
    """The days that the quote means, in the ways in which a model may write them."""
    days = relative_dates(grounds.quote, grounds.at)
    day = first_date(grounds.quote, grounds.at)
    return " ".join([*days, f"{day} {day:%B}"] if day else days)


def _topics(grounds: Grounds) -> set[str]:
    """What the built-in model finds in the quote."""
    clauses = reader.read(grounds.message, grounds.asked).clauses
    return {it.topic for it in clauses if it.quote in grounds.quote or grounds.quote in it.quote}


def _may_be_kept(words: str) -> bool:
    """Whether a note may take in these words around its quote."""
    return len(words) <= _LONGEST_SENTENCE and not sensitive_topic(words)


def _asks(text: str) -> bool:
    return text.rstrip().endswith(_QUESTION_MARKS)
