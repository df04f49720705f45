"""A request made three times is a standing preference."""

from collections.abc import Sequence

from apps.learning.proposals import Utterance

from . import clauses, lexicon, styles
from .findings import Finding
from .framing import Turn, own_sentences
from .lexicon import pattern
from .orders import order_in
from .vocabulary import PASSING

_TIMES = 3
_LONGEST_MANNER = 6  # words
_MOST_REQUESTS = 200
_BREAK = pattern(r"[,;:()]| - | and |(?= (?:with|without|as|like|in under|under) )")
_MANNER = pattern(
    r"(?:(?:and|but|please|pls|also|again|just) )*((?:with|without|no(?! worries| problem| rush)"
    r"|as|like|in|under|keep(?! \w+ing)|include|add"
    r"|use|skip|cite|show|explain|make it|make them|don'?t|do not|only|max|give|end|start|finish"
    r"|put|list) .{2,60}?)"
    r"(?: (?:please|pls|again|thanks))*[.!?]*$"
)
_WITH = pattern(r"\b(?:with|without|using|as|like) (?:an? |some )(?-i:[a-z-]+)\b")
_ASIDE = pattern(r"(.{3,40}?) (?:please|pls|only)[.!?]*$")
_EMPTY = lexicon.stems("keep include add use show make give explain please pls again thanks help")


def _manners(sentences: Sequence[str]) -> dict[frozenset[str], tuple[str, str, str]]:
    """How the message asks to be answered: each manner's wording, way and sentence."""
    found = {}
    is_request = len(sentences) <= 3 and any(map(_is_request, sentences))
    for sentence in sentences:
        if pattern(r"\b(?:just this once|this time)\b").search(sentence):
            continue
        for way, value in styles.choices(sentence):
            if way != "reply language" or not pattern(r"\b(?:say|translate|word)\b").search(
                sentence
            ):
                found[frozenset({value})] = (value, way, sentence)
        is_narration = not _is_request(sentence) and len(sentence.split()) > _LONGEST_MANNER
        for phrase in _WITH.findall(sentence) if is_request and not is_narration else []:
            if (key := lexicon.stems(phrase) - _EMPTY) and not styles.choices(phrase):
                found.setdefault(key, (phrase, "", sentence))
        for index, part in enumerate(_BREAK.split(sentence)):
            manner = _MANNER.match(part.strip()) or _ASIDE.match(part.strip())
            is_aside = is_request and (index or len(sentences) > 1) and not is_narration
            if not (manner and is_aside) or styles.choices(part) or PASSING.search(part):
                continue
            if len(manner[1].split()) <= _LONGEST_MANNER and (
                key := lexicon.stems(manner[1]) - _EMPTY
            ):
                found[key] = (manner[1], "", sentence)
    return found


def _is_request(sentence: str) -> bool:
    return any(it.is_question or order_in(it.text) for it in clauses.split(sentence)[:2])


def repeated_request(
    turns: Sequence[Turn], earlier: Sequence[str]
) -> tuple[Finding, Utterance] | None:
    asked = [_manners([it.text for it in turn.sentences]) for turn in turns]
    if not any(asked):
        return None
    before = [_manners(own_sentences(text[:1000])) for text in earlier[:_MOST_REQUESTS]]
    for turn, manners in zip(reversed(turns), reversed(asked), strict=True):
        for key, (wording, way, sentence) in manners.items():
            times = sum(any(_agree(key, other) for other in each) for each in [*asked, *before])
            if times >= _TIMES:
                text = (
                    f"Prefers {wording}."
                    if way
                    else f'Often asks for answers this way: "{wording}".'
                )
                exclusive = bool(way) and way not in styles.PER_SUBJECT
                found = Finding(
                    text, "preference", way, wording if way else "", exclusive, quote=sentence
                )
                return found, turn.utterance
    return None


def _agree(one: frozenset[str], other: frozenset[str]) -> bool:
    return 2 * len(one & other) >= max(len(one), len(other))
