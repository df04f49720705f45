"""Check a model's wording against the texts it came from. In doubt, the originals stay."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from apps.language.sentences import sentence_spans
from apps.language.terms import stem, terms, words

_MERGE_COVERAGE = 0.75
_COMPRESSION_COVERAGE = 0.5
_MOST_NEW_WORDS = 0.4
_NUMBER = re.compile(r"\d+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
_WORD = re.compile(r"[^\W\d_]+")
_NEGATION = re.compile(
    r"\b(?:not|no|never|cannot|without|neither|dont|doesnt|(?:dislike|hate|avoid)s?|nicht|kein\w*|"
    r"nie|pas|jamais|nunca|não|non|не|нет)\b|n['’]t\b|[不没沒别]|ない|ません",
    re.I,
)
# Ways of saying that something holds of a person, which a rewording may swap freely.
_FRAMING = frozenset(
    terms(
        "user person like love enjoy prefer favourite favorite want live based reside work "
        "employed owns use called named currently really usually dislike hate avoid"
    )
) | set("用户我他她的是了很也和在有喜欢")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_DIGITS_OF = {stem(word): str(number) for number, word in enumerate(_NUMBER_WORDS)}
_CLAUSE_BREAK = re.compile(r"[.;] |[。；，]| but ")
_EAST_ASIAN = ("CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA")


def infidelity(text: str, sources: Sequence[str], *, compressed: bool = False) -> str | None:
    """Why a merged text cannot stand for its sources, or None when it can.

    The reason is "empty", "language_changed", "fact_invented" or "fact_lost". A compressed text
    may drop more words than a merged one, but no name, number or negation.
    """
    if not terms(text):
        return "empty"
    kept, original = _content(text), _content(" ".join(sources))
    if _changes_language(text, sources):
        return "language_changed"
    affirmed, denied = _polarities([text])
    was_affirmed, was_denied = _polarities(sources)
    adds_too_much = len(kept - original) > len(kept) * _MOST_NEW_WORDS
    if invented_details(text, sources) or adds_too_much or (denied and not was_denied):
        return "fact_invented"
    needed = _COMPRESSION_COVERAGE if compressed else _MERGE_COVERAGE
    for source in sources:
        content = _content(source)
        if invented_details(source, [text]) or len(content & kept) < len(content) * needed:
            return "fact_lost"
    is_reversed = (was_denied - denied) & affirmed or (was_affirmed - affirmed) & denied
    return "fact_lost" if is_reversed or (was_denied and not denied) else None


def invented_details(text: str, sources: Sequence[str]) -> bool:
    """Whether the text has a number or a name that none of the sources has."""
    said = " ".join(sources)
    vocabulary = {stem(word) for word in words(said)} | _FRAMING
    spelled = {digits for word, digits in _DIGITS_OF.items() if word in vocabulary}
    names = {term for name in _names(text) for term in terms(name)}
    return not (_numbers(text) <= _numbers(said) | spelled and names <= vocabulary)


def main_script(text: str) -> str:
    """The script of the text. Latin counts for little, since names in it appear in any language."""
    counts = Counter(map(_script, filter(str.isalpha, text[:2000])))
    counts["LATIN"] //= 6
    return max(counts, key=lambda script: (counts[script], script == "LATIN"))


def _script(letter: str) -> str:
    script = "LATIN" if letter.isascii() else unicodedata.name(letter, "?").split()[0]
    return "CJK" if script in _EAST_ASIAN else script


def _changes_language(text: str, sources: Sequence[str]) -> bool:
    """Within one script, a translation keeps the names and changes nearly every other word."""
    if any(main_script(source) != main_script(text) for source in sources):
        return True
    names = {term for name in _names(text) for term in terms(name)}
    common = {term for term in terms(text) if term not in names and not term.isdigit()}
    original = set(terms(" ".join(sources)))
    is_rewording = common & _FRAMING and original & _FRAMING
    return bool(common) and not common & original and not is_rewording


def _content(text: str) -> set[str]:
    # Pairs of ideographs change with word order; the single ones are what must survive.
    kept = (term for term in terms(text) if len(term) == 1 or _script(term[0]) != "CJK")
    return {_DIGITS_OF.get(term, term) for term in kept} - _FRAMING


def _polarities(texts: Sequence[str]) -> tuple[set[str], set[str]]:
    """The terms that are affirmed, and those that follow a negation in their clause."""
    affirmed: set[str] = set()
    denied: set[str] = set()
    for clause in _CLAUSE_BREAK.split("; ".join(texts)):
        before, *after = _NEGATION.split(clause, maxsplit=1)
        affirmed |= _content(before)
        denied |= _content("".join(after))
    return affirmed, denied


def _numbers(text: str) -> set[str]:
    return {number.lstrip("0") or "0" for number in _NUMBER.findall(_THOUSANDS.sub("", text))}


def _names(text: str) -> list[str]:
    """Capitalised words that do not begin a sentence or a clause."""
    sentences = (text[start:end] for start, end in sentence_spans(text))
    clauses = (clause for sentence in sentences for clause in re.split("[;:] ", sentence))
    return [word for clause in clauses for word in _WORD.findall(clause)[1:] if word[0].isupper()]
