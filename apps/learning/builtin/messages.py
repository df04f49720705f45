"""Everything that one message states, found by trying each kind of rule in turn."""

from collections.abc import Iterator
from dataclasses import replace

from apps.language.sensitive import sensitive_topic

from . import answers, corrections, forgetting, lexicon, mentions, styles
from .clauses import Clause
from .definitions import read_definition
from .findings import Finding, statement
from .framing import Sentence, Turn, asserted
from .instructions import read_instructions
from .lexicon import pattern
from .meaning import Meaning
from .orders import order_in
from .referents import with_referent
from .remembering import read_requests
from .statements import read_statement
from .vocabulary import ANNOUNCES, CHANGED, FEELINGS, MASK, PASSING
from .worth import is_worth_keeping

_REASON = pattern(
    r",| (?=due to|because of|on account of|for (?:\w+ ){1,3}reasons|(?:and|with|who) )"
)
_UNREAL = pattern(r"\b(?:if|whether|as though|wish|pretend\w*|would have)\b")
_UPDATE = pattern(
    r"(?!(?:I|we|my|our|it|that|this) )(?:the )?(.*\b(?:now|moved|changed|went|gone)\b.*)"
)
# A taste in activities or places only happens to share a word with a style of answer.
_NOT_A_STYLE = pattern(
    r"^(?:\w+ly )?(?:likes|loves|enjoys|dislikes|avoids|hates) \w+ing"
    r"|(?<!use)(?<!prefers)(?<!\d) spaces\b"
)
_LONGEST_STYLE = 14  # words


def read_message(turn: Turn, meaning: Meaning) -> list[Finding]:
    sentences = tuple(filter(None, map(forgetting.without_request, turn.sentences)))
    requests = list(read_requests(sentences, meaning))
    found = [finding for finding, _ in requests]
    remaining = []
    for sentence in sentences:
        if definition := read_definition(sentence, turn.prompt if sentence is sentences[0] else ""):
            found = [it for it in found if it.quote != sentence.text]
            found.append(definition)
        elif all(sentence is not used for _, used in requests):
            remaining.append(sentence)
    objecting = corrections.objects(turn)
    found += read_instructions(tuple(remaining), complaint=turn.utterance.thumbs_down)
    taken = {finding.quote for finding in found}
    for sentence in remaining:
        if sentence.text not in taken:
            found += _read_sentence(sentence, turn, meaning, taken, objecting=objecting)
    if found and not any(finding.text for finding in found):
        found += _successor(turn)
    announced = objecting or ANNOUNCES.search(turn.text)
    news = " ".join(it.text for it in sentences if announced or CHANGED.search(it.text))
    return [
        _with_style(replace(finding, changed=finding.changed or finding.quote in news))
        for finding in found
        if not MASK.search(finding.text) and is_worth_keeping(finding, meaning)
    ]


def _successor(turn: Turn) -> list[Finding]:
    """Beside "ditched Notion", a clause with "now" and a name says what took its place."""
    for clause in turn.clauses:
        names = any(map(lexicon.is_name, lexicon.words(clause.text)[1:]))
        if (
            names
            and not clause.is_question
            and pattern(r"\b(?:now|instead|these days)$").search(clause.text)
        ):
            return [Finding(statement(clause.text), quote=clause.quote)]
    return []


def _read_sentence(
    sentence: Sentence, turn: Turn, meaning: Meaning, taken: set[str], *, objecting: bool
) -> Iterator[Finding]:
    if not sentence.clauses and (agreed := answers.affirmed(sentence.text, turn.prompt)):
        yield from (replace(it, quote=sentence.text) for it in read_statement(agreed, meaning))
    for whole in asserted(sentence):
        clause = _without_sensitive_reason(whole)
        is_stated = not clause.is_question and clause.quote not in taken
        found = _read_clause(clause, turn, meaning, objecting=objecting) if is_stated else []
        found += _other_mentions(clause, found, meaning)
        yield from (replace(finding, quote=_quote(finding, clause)) for finding in found)


def _read_clause(clause: Clause, turn: Turn, meaning: Meaning, *, objecting: bool) -> list[Finding]:
    found = read_statement(with_referent(clause, turn), meaning) or _read_update(clause, meaning)
    if not found and turn.prompt and clause == turn.clauses[0]:
        found = _read_answer(clause, turn, meaning)
    if objecting or corrections.contradicts(clause, turn):
        firm = [_as_correction(it) for it in found if not it.only_as_update]
        return firm or corrections.read_correction(clause, turn) or found
    if not found and corrections.informs(clause, turn.prompt):
        return [replace(it, kind="fact") for it in corrections.read_correction(clause, turn)]
    return found


def _other_mentions(clause: Clause, found: list[Finding], meaning: Meaning) -> list[Finding]:
    """What the clause takes for granted, apart from what it states or says is over."""
    covered = lexicon.stems(" ".join(finding.text for finding in found)) | {"child"}
    over = lexicon.stems(" ".join(finding.ended for finding in found))
    text = clause.quote if clause.text.startswith("we ") else clause.text  # "my wife Jo and I"
    return [
        mention
        for mention in mentions.read_mentions(_UNREAL.split(text)[0], meaning)
        if over.isdisjoint(lexicon.stems(mention.value))
        and not lexicon.stems(mention.value or mention.text) <= covered
    ]


def _quote(finding: Finding, clause: Clause) -> str:
    """Of "a gay man living in Lyon", the note on where they live quotes only the place."""
    start = clause.quote.lower().find(finding.value.lower())
    is_neutral = finding.slot in {"home", "name", "age"} and finding.value and start >= 0
    if is_neutral and sensitive_topic(clause.quote):
        return clause.quote[start : start + len(finding.value)] or clause.quote
    return clause.quote


def _read_update(clause: Clause, meaning: Meaning) -> list[Finding]:
    """With no "our", "standup moved to ten" counts only as news of a note that is known."""
    update = _UPDATE.match(clause.text)
    found = read_statement(f"my {update[1]}", meaning) if update else []
    return [replace(it, only_as_update=True) for it in found if it.exclusive]


def _read_answer(clause: Clause, turn: Turn, meaning: Meaning) -> list[Finding]:
    statements = answers.completed(clause, turn.text, turn.prompt)
    return next((found for it in statements if (found := read_statement(it, meaning))), [])


def _as_correction(finding: Finding) -> Finding:
    is_plain = finding.kind == "fact" and not finding.exclusive
    return replace(finding, kind="correction") if is_plain else finding


def _without_sensitive_reason(clause: Clause) -> Clause:
    """The preference in "I avoid stairs due to my arthritis" can be kept without its reason."""
    text, *tail = _REASON.split(clause.text, maxsplit=1)
    if tail and len(text.split()) > 2 and sensitive_topic(tail[0]) and not sensitive_topic(text):
        return replace(clause, text=text, quote=_REASON.split(clause.quote)[0])
    return clause


def _with_style(finding: Finding) -> Finding:
    """A choice of units, spelling and the like gets a slot, so a later choice can replace it."""
    if finding.kind != "preference" or finding.slot or len(finding.text.split()) > _LONGEST_STYLE:
        return finding
    chosen = styles.choices(finding.text)
    if len({way for way, _ in chosen}) != 1 or _NOT_A_STYLE.search(finding.text):
        return finding
    way, value = chosen[0]
    exclusive = way not in styles.PER_SUBJECT and (way == "emoji" or not value.startswith("no "))
    return replace(finding, slot=way, value=value, exclusive=exclusive)


def reason_for_passing(turn: Turn) -> str:
    """Why a message gave nothing, as a fixed word."""
    clauses = turn.clauses
    if turn.set_aside:
        return turn.set_aside
    if MASK.search(turn.text):
        return "secret"
    if len(turn.text) * 2 < len(turn.utterance.text.strip()):
        return "pasted"
    if any(pattern(r"(?:what )?if ").match(clause.text) for clause in clauses):
        return "hypothetical"
    if any(clause.is_question for clause in clauses):
        return "question"
    if any(order_in(clause.text) for clause in clauses):
        return "one_off"
    if PASSING.search(turn.text) or FEELINGS.intersection(lexicon.words(turn.text.lower())):
        return "passing"
    return "nothing_durable"
