"""Reads one message: the clauses that last, and a request to forget."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from apps.language.encoder import Floats
from apps.language.negation import is_negated
from apps.language.quoting import own_words
from apps.language.reader import edges, labels, remembering, runs
from apps.language.reader.edges import NOTE_CHARACTERS, SHORT
from apps.language.reader.model import Window, model
from apps.language.reader.requests import Request, request_in
from apps.language.reader.senses import Sense, sense_in
from apps.language.reader.sensitivity import topic_of, without_workplaces
from apps.language.sentences import sentence_spans
from apps.language.terms import terms

# How sure the model must be.
LASTS, PLAYS = 0.18, 0.7
LASTS_IN_LONG_TALK, LONG = (0.35, 0.93), 220
LASTS_IN_A_QUESTION, LASTS_AS_A_TAIL = 0.7, 0.5
LASTS_ALONE = 0.6  # a name, or a clause of long talk, with nothing around it
LASTS_WHILE_ASKING = 0.3  # a clause of a question, with nothing around it
KEEPS_ITS_TOPIC, MAY_BE_PRIVATE = 0.6, 0.45
BELONGS = 0.12  # with a clause that lasts; too few words do more harm than too many

_QUESTION_WORDS = 6  # a question of no more has no room for a fact as well
MOST_WINDOWS = 9
_ON_THE_CARD = {*labels.NARROW_TOPICS, "like"}
_WHO_THEY_ARE = ("name", "home", "work")
_PLAY_REACH = 6  # messages
_QUESTION_MARKS = ("?", "？", "؟")
_ADDRESSES = re.compile(r"(?:.*, )?\w+[.!]+")  # "Sure thing, John." names the listener
_FORGET = re.compile(
    r"\b(?:forget|olvida|vergiss|oublie|esque[cç][ae]|dimentica|забудь)\b|忘[记掉]", re.I
)
_JOINING = re.compile(
    r"^(?:and|but|so(?= I| once)|considering|und|aber|et|mais|y|pero|и|но) (?=\w)"
)
_LEAD_IN, _GREETING = 32, 10  # characters
_CALLS_OUT = re.compile(r"(?:\w+ ){1,3}\w+!+")  # as does "Bye Joanna!"
_HELLO = re.compile(
    r"^(?:(?:hi|hey|hello|hiya|yo|good (?:morning|afternoon|evening)|thanks|ok|okay|so)"
    r"(?: (?:there|again|all|team|everyone|guys|folks))?[,!. ]+){1,3}"
    r"(?=(?:i|im|my|we|this is|please|forget)\b)",
    re.I,
)
_PUNCTUATED = re.compile(r",.*[.!?]", re.DOTALL)
_ENDS_AS_A_QUESTION = re.compile(r"[^.!。！\n]{0,200}[?？؟]")
_ASKS_THE_LISTENER = re.compile(
    r"(?:Any|Got|Seen|(?:Do|Did|Have|Are) you)\b(?:(?!\b(?:I|my|we|our)\b).)*"
)
_WORD = re.compile(r"\w")


@dataclass(frozen=True)
class Clause:
    quote: str
    wording: str
    topic: str
    changes: bool
    requested: bool
    sensitive: str
    sense: Sense


@dataclass(frozen=True)
class Reading:
    clauses: tuple[Clause, ...] = ()
    request: Request | None = None


def read(text: str, asked: str = "") -> Reading:
    """`asked` is what the assistant said just before."""
    own, question = without_hello(own_words(text)), question_in(asked)
    clauses: list[Clause] = []
    request, playing = None, False
    # People who write at length say much that only sounds like a fact, and recall has their words.
    length = len(own.strip())
    bar = LASTS if length <= SHORT else float(np.interp(length, (SHORT, LONG), LASTS_IN_LONG_TALK))
    is_punctuated = len(own) > SHORT and bool(_PUNCTUATED.search(own))
    for window in model().windows(own, question, MOST_WINDOWS):
        costs = runs.cut_costs(own, window)
        real, playing = _in_earnest(window, costs, playing)
        lasting = window.roles[:, labels.TOPIC_COLUMNS].sum(axis=1) * real
        lasting = runs.bridged(own, window, lasting)
        cuts = runs.at_pauses(costs, is_punctuated=is_punctuated)
        lasting = runs.spread(lasting, cuts) if bar < LASTS_IN_A_QUESTION else lasting
        found = runs.likely_runs(lasting, cuts, BELONGS)
        parts = (it for run in found for it in _parts(own, window, run, cuts))
        kept = (it for it in parts if _lasts(window, it, lasting, bar))
        whole = edges.completed(own, window, kept, costs)
        clauses += filter(None, (_clause(own, window, it, question, bar) for it in whole))
        request = request or request_in(own, window, costs, real)
    if mistaken := next(filter(_says_forget, clauses), None):
        clauses.remove(mistaken)
        request = request or Request("facts", mistaken.quote, "", mistaken.sense, None)
    if len(clauses) > 1:
        clauses = [_on_its_own(it) for it in clauses if not _is_greeting(it)]
    return Reading(tuple(_with_requests(own, clauses)), request)


def in_play(earlier: Sequence[str]) -> bool:
    """Whether the user's messages so far, oldest first, leave a role-play or a fiction going on."""
    playing = False
    for text in earlier[-_PLAY_REACH:]:
        own = own_words(text)
        for window in model().windows(own, most=1):
            _, playing = _in_earnest(window, runs.cut_costs(own, window), playing)
    return playing


def without_hello(text: str) -> str:
    """After a greeting, the model often takes an introduction for a draft or for small talk."""
    return _HELLO.sub("", text)


def question_in(asked: str) -> str:
    """The assistant's last question, or else its last sentence."""
    tail = asked[-400:]
    sentences = [tail[start:end] for start, end in sentence_spans(tail)][-3:]
    questions = [it for it in sentences if it.endswith(_QUESTION_MARKS)]
    return (questions or sentences or [""])[-1]


def _in_earnest(window: Window, costs: Floats, playing: bool) -> tuple[Floats, bool]:
    """1 for each token outside a game, and whether one is going on at the end."""
    turns = [
        (run.start, role == "play")
        for role in ("play", "earnest")
        for run in runs.likely_runs(window.roles[:, labels.ROLES.index(role)], costs, PLAYS)
    ]
    real = np.full(len(costs), not playing, np.float32)
    for start, playing in sorted(turns):
        real[start:] = not playing
    return real, playing


def _parts(text: str, window: Window, run: slice, costs: Floats) -> Iterator[slice]:
    """Parts a stretch where a new fact begins, where a sensitive one does, or for its length."""
    begins = edges.beginnings(text, window)
    private = 1 - window.sensitive[:, 0]
    is_long = len(runs.words_of(text, window.spans, run)) > NOTE_CHARACTERS
    is_news = not is_long and window.flag("changes")[run].mean() > 0.5
    best, best_score = 0, 0.0
    for place in range(run.start + 2, run.stop - 1):
        if costs[place] > runs.AT_WORD:
            continue
        before, after = private[run.start : place].mean(), private[place : run.stop].mean()
        score = (
            2 * abs(before - after) * (max(before, after) > MAY_BE_PRIVATE > 2 * min(before, after))
        )
        # A note that is cut in two may lose its subject, so it takes a pause and a sure sign.
        score += begins[place] - (1 if costs[place] > runs.AT_PAUSE else 0.3 + 0.3 * costs[place])
        score -= 0.5 * is_news  # whose halves, "sold it" and "I cycle now", explain each other
        if costs[place] <= runs.AT_PAUSE and is_long:
            head = len(runs.words_of(text, window.spans, slice(run.start, place)))
            score += 0.6 + head / NOTE_CHARACTERS * (head <= NOTE_CHARACTERS) - 0.2 * costs[place]
        if score > best_score:
            best, best_score = place, score
    if best:
        yield from _parts(text, window, slice(run.start, best), costs)
        if not (is_long and edges.is_a_tail(text, window, slice(best, run.stop))):
            yield from _parts(text, window, slice(best, run.stop), costs)
    else:
        yield run


def _lasts(window: Window, run: slice, lasting: Floats, bar: float) -> bool:
    chances = np.sort(lasting[run])
    bar = LASTS if window.flag("requested")[run].mean() > 0.5 else bar
    return bool(chances[len(chances) // 3 :].mean() >= bar)


def _clause(text: str, window: Window, run: slice, question: str, bar: float) -> Clause | None:
    quote = _JOINING.sub("", runs.unbroken(runs.words_of(text, window.spans, run)))
    is_requested = bool(window.flag("requested")[run].mean() > 0.5)
    bar = LASTS if is_requested else bar
    if not _WORD.search(quote) or _leads_into_a_quotation(quote, text):
        return None
    only_asks = 0 < quote.count(" ") < _QUESTION_WORDS and not is_requested and "," not in quote
    only_asks |= bool(_ASKS_THE_LISTENER.fullmatch(quote))
    if (bar > LASTS_IN_A_QUESTION or only_asks) and quote.endswith(_QUESTION_MARKS):
        return None
    in_a_question = _ENDS_AS_A_QUESTION.match(text, window.spans[run.stop - 1][0])
    if in_a_question and not is_requested and _only_leads_up(quote):
        return None  # such as "do I need to…", in which a few words sound like a need
    if bar > LASTS_AS_A_TAIL and (edges.is_a_tail(text, window, run) or _is_a_scrap(quote)):
        return None
    answers = (
        window.saw_question
        and question.endswith(_QUESTION_MARKS)
        and window.flag("answers")[run].mean() > 0.5
        and not edges.stands_alone(quote)
    )
    wording = f"{question} {quote}" if answers else quote
    sense = replace(sense_in(window, run, wording), in_passing=bar > LASTS_AS_A_TAIL)
    if sense.in_passing and not answers and sense.topic in _ON_THE_CARD:
        sense = replace(sense, topic=_sure_topic(quote, sense.topic))
    if sense.topic == "name" and not (answers or sense.changes) and _alone(quote) < LASTS_ALONE:
        return None
    is_among_other_words = len(text.strip()) > 2 * len(quote)
    is_address = is_among_other_words and _ADDRESSES.fullmatch(quote)
    if sense.topic == "name" and (is_address or (_CALLS_OUT.fullmatch(quote) and sense.changes)):
        return None
    start = text.find(quote, window.spans[run.start][0])
    telling = without_workplaces(text, [window])[start : start + len(quote)]
    sensitive = topic_of(telling, window.sensitive[run])
    return Clause(quote, wording, sense.topic, sense.changes, is_requested, sensitive, sense)


def _leads_into_a_quotation(quote: str, text: str) -> bool:
    """ "My friend wrote" says nothing once the quoted words have been blanked."""
    return quote[-1].isalpha() and len(terms(quote)) < 3 and f"{quote}     " in text.rstrip(" ")


def _is_a_scrap(quote: str) -> bool:
    is_cut_off = quote[0].islower() and quote.endswith(_QUESTION_MARKS)
    is_unclear = is_cut_off or len(terms(quote)) < 2 or edges.leans_on_the_rest(quote)
    return is_unclear or _alone(quote) < LASTS_ALONE


def _only_leads_up(quote: str) -> bool:
    return edges.leans_on_the_rest(quote) or _alone(quote) < LASTS_WHILE_ASKING


def _is_greeting(clause: Clause) -> bool:
    """A sentence like "Hello there." borrows the score of the fact beside it."""
    is_whole = clause.wording.endswith((".", "!")) or len(clause.wording) < _GREETING
    is_brief = clause.wording.count(" ") < 2 and is_whole
    if not is_brief or clause.changes:
        return False
    return _alone(clause.quote) < LASTS


def _alone(quote: str) -> float:
    """How likely the words are to last with nothing around them, as they will stand in a note."""
    return float(next(model().windows(quote)).roles[:, labels.TOPIC_COLUMNS].sum(axis=1).mean())


def _sure_topic(quote: str, topic: str) -> str:
    """In long talk a clause takes on its neighbours' topic, and would be served on every turn."""
    chances = next(model().windows(quote)).roles.mean(axis=0)
    alike = _WHO_THEY_ARE if topic in _WHO_THEY_ARE else (topic,)  # an introduction has them all
    chance = sum(chances[labels.ROLES.index(it)] for it in alike)
    return topic if chance >= KEEPS_ITS_TOPIC else "fact"


def _says_forget(clause: Clause) -> bool:
    """ "Please forget that…" and "please remember that…" differ in one word, which must decide."""
    verb = _FORGET.search(clause.quote[:_LEAD_IN]) if clause.requested else None
    return bool(verb and not is_negated(clause.quote[: verb.end() + 6]))


def _on_its_own(clause: Clause) -> Clause:
    """Asking to have one thing remembered must not let in a sensitive thing beside it."""
    if not (clause.sensitive and clause.requested):
        return clause
    return replace(clause, requested=remembering.is_asked_for(clause.quote))


def _with_requests(text: str, clauses: list[Clause]) -> list[Clause]:
    """A bare "keep that" is no fact itself, and asks for a message's one fact."""
    if not any(it.sensitive for it in clauses):
        return clauses
    if not remembering.asks_to_keep(text):
        return [replace(it, requested=False) if it.sensitive else it for it in clauses]
    for fact in clauses if len(clauses) <= 2 else ():
        asking = remembering.request_beside(text, fact.quote)
        if asking and all(it is fact or it.quote.rstrip(".!") in asking for it in clauses):
            return [replace(fact, requested=True)]
    return clauses
