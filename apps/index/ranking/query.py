"""What a query asks for: its terms, whose words, and from when."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from apps.index.ranking import speakers
from apps.index.ranking.analysis import is_foreign
from apps.index.ranking.shelf import Shelf
from apps.language import dates
from apps.language.lexicon import STOP_WORDS
from apps.language.terms import fold, stem, term_hash, words

MAX_TERMS = 128
MAX_NAME_CANDIDATES = 64

_WORD = re.compile(r"([^\W\d_]{2,})(['’]s\b)?")
_FRAMING_TERMS = frozenset(
    map(stem, ("kind", "type", "sort", "mention", "describe", "discuss", "according"))
)
_ASKS_WHEN = re.compile(r"\b(?:when|how long|(?:what|which) (?:year|month|week|day|date|time))\b")
_ASKS_NAME = re.compile(r"\b(?:who|where|which|names?|called|title)\b")
_ASKS_NUMBER = re.compile(r"\bhow (?:many|much|long|old|often)\b")
_ASKS_OF_SELF = re.compile(
    r"\b(?:I(?='|’| [a-z])|(?i:(?:am|are|can|did|do|have|should|was|were|will) (?:i|we)|my|our"
    r"|je|j['’]ai|ich|mein\w*|mi|minha|meu|mijn|ik|я|мо[йяиё]))\b|我|私[はのがもた]"
)

# It asks what the assistant said, or about the conversation as a whole.
_ASKS_OF_ASSISTANT = re.compile(
    r"""\b(?:(?:did|have|had)\ (?:you|u|we)
        | (?:you|u)(?:'ve)?\ (?:\w{2,20}ly\ )?(?:\w{2,20}ed|said|told|gave|wrote|made|sent)
        | your\ (?:\w{1,20}\ ){0,2}(?:answer|advice|idea|list|option|plan|recommendation|step
            |suggestion|tip)s?
        | (?:summar|recap|zusammenfass|riassum)\w* | sum\ up | résume[rz]? | resum(?:en|ir|[ao])
        | hast\ du | tu\ m['’]as | me\ (?:dijiste|recomendaste) | você\ (?:disse|sugeriu)
        | ты\ (?:мне\ )?\w{2,20}л)\b
    | 你.{0,6}(?:说|推荐|建议)(?:过|的|了) | 总结 | まとめ | 教えてくれた""",
    re.X,
)
# It wants every instance: a count, a list, an order or a summary.
_BROAD = re.compile(
    r"""\b(?:how\ (?:many(?!\ (?:hour|day|week|month|year)s)|often)
        | list | all | every\w* | each | (?:in|the|what|which)\ order | so\ far | total
        | over\ time | timeline | history | summar\w+ | recap | sum\ up
        | (?:what|which)\ (?:\w{1,20}\ ){0,2}(?:\w{2,20}[^s\W]s|people)
            \ (?:have|has|did|do|does|are|were)
        | wie\ (?:viele|oft) | welche | alle | combien | quel(?:le)?s | tou(?:s|tes)
        | cu[aá]nt[oa]s | cu[aá]les | tod[oa]s | quant(?:[ei]|[oa]s) | qua(?:is|li) | tutt[ei]
        | сколько | какие | все)\b
    | 哪些 | 几次 | 所有 | 总结 | 何回 | 全部 | まとめ""",
    re.X,
)


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    terms: Sequence[str]
    period: dates.Period | None
    foreign: bool
    asks_when: bool
    asks_name: bool
    asks_number: bool
    asks_of_self: bool
    asks_of_assistant: bool
    is_broad: bool
    speakers: Sequence[int] = ()  # those it names, in order


def parse(text: str, today: date) -> Query:
    found, lowered = words(text), text.lower()
    # "Today" and "next week" say when help is wanted, not which memories to look at.
    relative = dates.relative_period(lowered, today)
    past = relative if relative and relative.first < today.toordinal() else None
    return Query(
        text=text,
        terms=_terms(found),
        period=dates.calendar_period(lowered, today) or past,
        foreign=is_foreign(found),
        asks_when=bool(_ASKS_WHEN.search(lowered)),
        asks_name=bool(_ASKS_NAME.search(lowered)),
        asks_number=bool(_ASKS_NUMBER.search(lowered)),
        asks_of_self=bool(_ASKS_OF_SELF.search(text)),
        asks_of_assistant=bool(_ASKS_OF_ASSISTANT.search(lowered)),
        is_broad=bool(_BROAD.search(lowered)),
    )


def for_conversation(query: Query, shelf: Shelf) -> Query:
    """Put the query in the first person where it names the shelf's speakers, and list them.

    People seldom say their own name, so as a keyword it finds what others said to them.
    Dates and words such as "mention" describe the message, and are seldom in it either.
    """
    named: list[int] = []
    remaining = MAX_NAME_CANDIDATES if shelf.speaker_forms else 0

    def take_name(match: re.Match[str]) -> str:
        nonlocal remaining
        remaining -= 1
        word = fold(match[1])
        marked = match[1][0].isupper() or bool(match[2])
        if remaining < 0 or (word in STOP_WORDS and not marked):
            return match[0]
        found, is_only_a_name = _speakers_called(word, marked, shelf)
        named.extend(sorted(found - set(named)))
        if not is_only_a_name:
            return match[0]
        return "" if query.foreign else "my" if match[2] else "I"

    text = _WORD.sub(take_name, query.text)
    undated = dates.without_dates(text.lower())
    if terms := [term for term in _terms(words(undated)) if term not in _FRAMING_TERMS]:
        return replace(query, text=text, terms=terms, speakers=named)
    return replace(query, speakers=named)


def _speakers_called(word: str, marked: bool, shelf: Shelf) -> tuple[set[int], bool]:
    """Who a word may name, and whether it is of no use as a keyword.

    It is `marked` when written as names are: with a capital, or as a possessive.
    """
    if exact := shelf.speaker_forms.get(speakers.exact_form(word)):
        # In lower case, one word of a longer name ("billing" of Billing Agent) is also a word.
        return exact, marked or term_hash(word) in exact
    near = {each for f in speakers.loose_forms(word) for each in shelf.speaker_forms.get(f, ())}
    if near and len(shelf.postings.find(np.array([term_hash(stem(word))], np.uint32))[0]):
        # The conversation uses this word: it may be a nickname, or "Samsung" beside a Sam.
        return (near if marked else set()), False
    return near, bool(near) and marked


def _terms(found: list[str]) -> list[str]:
    stems = dict.fromkeys(stem(word) for word in found if word not in STOP_WORDS)
    return list(stems)[:MAX_TERMS]
