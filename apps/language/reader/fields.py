"""Finds the values of profile fields in a message, by each field's description and type."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any

import numpy as np

from apps.language.dates import whole_date
from apps.language.encoder import Floats
from apps.language.lexicon import PLEASANTRIES
from apps.language.quoting import own_words
from apps.language.reader import choices, labels, runs
from apps.language.reader.clauses import MOST_WINDOWS, question_in, without_hello
from apps.language.reader.model import model
from apps.language.reader.pairs import SIDE_TOKENS, Pair
from apps.language.terms import terms
from apps.language.values import typed_value

# How sure the model must be. An empty field is better than a wrong one.
FILLS, FILLS_FROM_AFAR = 0.65, 0.78
ASKED_FOR = 0.1  # how much nearer the question must be to a field than to its rival
# Between a description and a sentence. Below it, the judge only guesses.
LEAST_COSINE, NEAR_COSINE = 0.1, 0.3
CONTESTS = 0.2  # another field's claim to the same words
CLEAR_LEAD = 0.17  # over other words that might fill the same field
_MAY_TELL = 0.04  # that a passage holds a fact at all
MOST_FIELDS = 10  # each takes a pass, so of more, the nearest in meaning are tried
_SURELY_GIVEN, _FAINTEST = 0.9, 0.15
_BARE_WORDS = 3
_EDGE = " .,;:!?…\"'“”()[]。，、！？"
_NO_ANSWERS = PLEASANTRIES - {"a", "k", "u"} | {"no", "nah", "yes", "yeah", "dunno", "idk"}
_ARTICLE = re.compile(r"^(?:an?|the) ")  # or one thing would be two items
_WHOSE = re.compile(r"^(?:the )?user['’]s (?:own )?", re.I)
_CODE = re.compile(r"@|\d{4}|[A-Z]-?\d|\d(?!.*[?？])")  # an amount in a question is only supposed


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    description: str = ""
    choices: tuple[str, ...] = ()

    @property
    def meaning(self) -> str:
        return without_owner(self.description) or self.name.replace("_", " ")


@dataclass(frozen=True)
class Filled:
    name: str
    value: Any
    quote: str


@dataclass(frozen=True)
class _Candidate:
    chance: float
    field: Field
    span: range
    quote: str
    value: Any


def without_owner(description: str) -> str:
    """Every field is the user's, so saying that tells nothing."""
    return _WHOSE.sub("", description)


def fill(text: str, asked: str, fields: Sequence[Field], at: datetime) -> list[Filled]:
    own, question = without_hello(own_words(text)), question_in(asked)
    found: dict[str, Filled] = {}
    for lead, words in _passages(own, question) if fields else ():
        candidates: list[_Candidate] = []
        doubts: list[_Candidate] = []
        vector = model().vector(lead + words)
        cosines = np.array([choices.vector_of(it.meaning) @ vector for it in fields])
        for place in np.argsort(-cosines)[:MOST_FIELDS]:
            field = fields[place]
            if cosines[place] < LEAST_COSINE:
                break
            if lead and _is_asked_of_another(field, fields, question, words):
                continue
            if field.type not in ("choice", "boolean"):
                bar = FILLS if lead or cosines[place] >= NEAR_COSINE else FILLS_FROM_AFAR
                for it in _spans(lead, words, field, at):
                    (candidates if it.chance >= bar else doubts).append(it)
            elif cosines[place] < NEAR_COSINE and not lead:
                continue
            elif (chosen := _choice(lead, words, field)) is not None:
                found[field.name] = Filled(field.name, chosen, runs.unbroken(words))
        if lead:
            candidates = [it for it in candidates if not _is_a_guess(it, doubts, question)]
        for field, won in _without_rivals(candidates).items():
            in_order = [it.value for it in sorted(won, key=lambda it: it.span.start)]
            value = in_order if field.type == "list" else won[0].value
            if field.type == "list" and field.name in found:
                value = [*found[field.name].value, *value]
            found[field.name] = Filled(field.name, value, won[0].quote)
    return list(found.values())


def _passages(text: str, question: str) -> Iterator[tuple[str, str]]:
    """Each sentence that may hold a fact, or a short answer whole, after its question."""
    for window in model().windows(text, question, MOST_WINDOWS):
        if window.saw_question and question.endswith(("?", "？")):
            yield f"{question} ", runs.words_of(text, window.spans, slice(0, len(window.spans)))
            continue
        starts = np.flatnonzero(runs.cut_costs(text, window) == runs.AT_SENTENCE)
        for start, stop in pairwise([*starts, len(window.spans)]):
            words = runs.words_of(text, window.spans, slice(start, stop))
            lasting = window.roles[start:stop, labels.TOPIC_COLUMNS].sum(axis=1).max()
            if lasting > _MAY_TELL or _CODE.search(words):
                yield "", words


def _is_asked_of_another(field: Field, fields: Sequence[Field], question: str, words: str) -> bool:
    """A bare amount fits any number field, so it goes to the one nearest to the question."""
    if field.type != "number" or len(words.split()) > _BARE_WORDS:
        return False
    return fields[choices.nearest([it.meaning for it in fields], question, 1)[0]] != field


def _spans(lead: str, words: str, field: Field, at: datetime) -> Iterator[_Candidate]:
    said = lead + words
    (_, is_given), inside = model().of_fields.judge(
        "value", Pair.of(model().base, field.meaning, said)
    )
    if is_given < CONTESTS:
        return
    spans = model().base.tokens(said).spans[:SIDE_TOKENS]
    own = np.array([end > len(lead) for _, end in spans])
    inside *= own
    if lead and len(words.split()) > _BARE_WORDS:  # a second look, with no question to lean on
        alone = model().of_fields.judge("value", Pair.of(model().base, field.meaning, words))[1]
        inside[own] = (inside[own] + np.resize(alone, own.sum())) / 2
    is_one_word = words.isalnum() and words.isascii() and terms(words)
    if lead and is_one_word and is_given >= FILLS_FROM_AFAR:
        inside[own] = 1  # an answer of one word is the value
    elif is_given >= _SURELY_GIVEN:  # then it is the likeliest words, even if they are unfamiliar
        inside /= max(inside.max(), _FAINTEST)
    for run in runs.likely_runs(inside, _word_edges(said, spans), 0.4):
        quote = _with_its_brackets(runs.words_of(said, spans, run).strip(_EDGE), said)
        if field.type == "date":  # the year is easily left behind
            place = spans[run.start][0], spans[run.stop - 1][1]
            quote = whole_date(said, *place, at.date()).strip(_EDGE)
        chance = float(is_given * inside[run].mean())
        quote = _ARTICLE.sub("", quote) if field.type == "list" else quote
        is_an_answer = not _NO_ANSWERS.issuperset(quote.lower().split())
        if is_an_answer and quote == runs.unbroken(quote) and chance >= CONTESTS:
            value = typed_value(field.type, quote, at)
            if value is not None and not (field.type == "list" and quote.isdigit()):
                yield _Candidate(chance, field, range(run.start, run.stop), quote, value)


def _with_its_brackets(value: str, said: str) -> str:
    """As in "(312) 555-0106"."""
    unopened = value.count(")") - value.count("(")
    whole = "(" * unopened + value + ")" * -unopened
    return whole if whole in said else value


def _word_edges(text: str, spans: runs.Spans) -> Floats:
    """A value may begin or end anywhere but inside a word, a number or an address."""
    costs = np.full(len(spans), 0.5, np.float32)
    for place, (start, _) in enumerate(spans):
        if place and not runs.UNSPACED.search(text, start - 1, start + 1):
            before, rest = text[start - 1], text[start : start + 40].split(" ", 1)[0]
            if rest.strip(_EDGE) and not text[start].isspace() and before not in " \n(\"“'’":
                costs[place] = runs.INSIDE_WORD
    return costs


def _is_a_guess(candidate: _Candidate, doubts: Sequence[_Candidate], question: str) -> bool:
    """An unfamiliar name may be a town or a firm, unless the question asked for one of them."""
    rivals = (it for it in doubts if it.span == candidate.span and it.field != candidate.field)
    asked, own = model().vector(question), choices.vector_of(candidate.field.meaning)
    return any(
        asked @ own < asked @ choices.vector_of(it.field.meaning) + ASKED_FOR for it in rivals
    )


def _without_rivals(candidates: list[_Candidate]) -> dict[Field, list[_Candidate]]:
    """The same words fill one field only: the one that fits most of them best."""
    taken: set[int] = set()
    won: dict[Field, list[_Candidate]] = {}
    for candidate in sorted(candidates, key=lambda it: -it.chance * len(it.span) ** 0.5):
        has_room = candidate.field.type == "list" or candidate.field not in won
        if has_room and taken.isdisjoint(candidate.span):
            taken.update(candidate.span)
            won.setdefault(candidate.field, []).append(candidate)
    # Of "Peru or Vietnam", neither is the value.
    for it in candidates:
        if it.field in won and it.field.type != "list" and taken.isdisjoint(it.span):
            best = won[it.field][0]
            is_other = str(it.value).casefold() != str(best.value).casefold()
            if is_other and it.chance > best.chance - CLEAR_LEAD:
                del won[it.field]
    return won


def _choice(lead: str, words: str, field: Field) -> str | bool | None:
    if field.type == "boolean":
        return choices.truth(field.meaning, lead + words)
    return choices.option(field.meaning, field.choices, lead, words)
