"""Secrets made of ordinary words: a wallet's recovery phrase, the answer to a security question."""

import re
from collections.abc import Iterator
from functools import cache

from mnemonic import Mnemonic

from ..skimming import matches
from . import labels
from .passwords import STATED, bare_answer_start, describes
from .spans import MASKED, Kind, Secret

_SHORTEST_PHRASE = 12  # words
_REACH = 120  # characters
_WORD = re.compile(r"[^\W\d_]+")
_LISTED = r"(?!(?:the|and|but|for|was|not|with|und|que|les)\b)[^\W\d_]{3,9}\b"
_WORD_LIST = re.compile(rf"\b{_LISTED}(?:[,\s]{{1,4}}(?:\d\d?[.):]? ?)?{_LISTED}){{11,}}+")
_FEW_WORDS = re.compile(
    rf"[\"“'‘«「]([^\"”'’»」\n{MASKED}]{{1,60}})[\"”'’»」]"
    rf"|([\w'’-]{{1,30}}(?: [\w'’-]{{1,30}}){{0,3}}?)"
    r"(?=$|[^\w '’-]| [-–—(]| (?:and|but|so|if|(?:to|for) the(?= (?-i:[a-z]))"
    r"|in case|btw|i think|please|und|y|et|e|и)\b)"
)
_TO_VERIFY = re.compile(r"secur|verif|identity")
_ANSWERS_WITH = re.compile(r"\bi (?:always |just |usually )?(?:put|say|answer(?:ed)?) (?=\S)")
_ASKED = re.compile(r"question|\bbank asks")
_STOCK_QUESTION = re.compile(
    r"first (?:pet|car|school|teacher)|childhood|(?:were you|you were) born|grew up|grow up"
)


def recovery_phrases(text: str, flat: str) -> Iterator[Secret]:
    for run in _WORD_LIST.finditer(flat):
        words = list(_WORD.finditer(flat, *run.span()))
        known = [word for word in words if word[0] in _wallet_words()]
        # One word may be mistyped.
        if len(known) >= max(_SHORTEST_PHRASE - 1, 0.8 * len(words)):
            is_whole = len(words) % 3 == 0 or len(known) < _SHORTEST_PHRASE
            start, end = run.span() if is_whole else (known[0].start(), known[-1].end())
            yield Secret(start, end, Kind.RECOVERY_PHRASE)
        elif labels.RECOVERY_PHRASE.search(flat, max(0, run.start() - 60), words[2].end()):
            yield Secret(*run.span(), Kind.RECOVERY_PHRASE)


def security_answers(text: str, flat: str) -> Iterator[Secret]:
    ends = [label.end() for label in matches(labels.SECRET_ANSWER, flat)]
    for question in matches(labels.SECRET_QUESTION, flat):
        start, end = question.span()
        if labels.ANSWER.search(flat, max(0, start - 30), start) or flat.startswith(", it", end):
            ends.append(end)
        ends += (answer.end() for answer in labels.ANSWER.finditer(flat, end, end + _REACH))
    for end in ends:
        if link := STATED.match(text, end):
            yield from _answer_at(text, link.end())
    for told in matches(_ANSWERS_WITH, flat):
        around = flat[max(0, told.start() - _REACH) : told.end() + _REACH]
        is_stock = _STOCK_QUESTION.search(around) and _ASKED.search(around)
        if is_stock or labels.SECRET_QUESTION.search(around) or labels.SECRET_ANSWER.search(around):
            yield from _answer_at(text, told.end())


def phrase_answers(answer: str, flat: str, question: str) -> Iterator[Secret]:
    """Those that the flattened question asks for."""
    if labels.RECOVERY_PHRASE.search(question):
        yield from (Secret(*run.span(), Kind.RECOVERY_PHRASE) for run in _WORD_LIST.finditer(flat))
    is_asked = (
        labels.SECRET_ANSWER.search(question)
        or (labels.SECRET_QUESTION.search(question) and labels.ANSWER.search(question))
        or (_TO_VERIFY.search(question) and _STOCK_QUESTION.search(question))
    )
    if is_asked and (start := bare_answer_start(answer)) is not None:
        yield from _answer_at(answer, start)


def _answer_at(text: str, start: int) -> Iterator[Secret]:
    if found := _FEW_WORDS.match(text, start):
        first = found[0].split()[0]
        if found[1] or (first.istitle() and len(first) > 2) or not describes(first):
            yield Secret(*found.span(found.lastindex or 0), Kind.SECURITY_ANSWER)


@cache
def _wallet_words() -> frozenset[str]:
    return frozenset(Mnemonic("english").wordlist)
