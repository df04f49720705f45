"""Turn text in any script into the terms that keyword search matches."""

import re
import threading
import unicodedata
import zlib
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator

import Stemmer

from apps.language.lexicon import BASE_FORMS, STOP_WORDS

PREFIX_LENGTH = 4
LONGEST_WORD = 64

# Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points, and invisible characters.
# The marks of Indic scripts and kana stay: there they make a different word.
_IGNORED = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670"
    "\u00ad\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff]"
)
_LOOKALIKES = str.maketrans(
    {"’": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "⁄": "/"}
)
# Decomposed, 1½ would read as 11/2 and 10⁵ as 105.
_NOT_A_DIGIT = re.compile(r"(?<=[0-9])(?=[¼-¾⅐-⅞²³¹⁰⁴-⁹₀-₉])")
_FRACTION = re.compile(r"\d{1,2}/\d{1,2}")
_IDEOGRAPHS = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"
_SYLLABLES = "\u3041-\u30fa\u30fc-\u30ff\uac00-\ud7af"  # kana and hangul
_UNSPACED_ALPHABETS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
_UNSPACED = _IDEOGRAPHS + _SYLLABLES + _UNSPACED_ALPHABETS
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|({_LETTER}++(?:[-_./@']{_LETTER}++)*+)")
# The same in text that has not been folded, whose words still have their accents.
_AS_TYPED = rf"(?:{_LETTER}|{_IGNORED.pattern})"
_TYPED_TOKEN = re.compile(rf"([{_UNSPACED}]+)|{_AS_TYPED}++(?:[-_./@'’]{_AS_TYPED}++)*+")
_STANDS_ALONE = re.compile(f"[{_IDEOGRAPHS}]")
_CONTRACTION = re.compile(r"(?:n't|'(?:s|m|d|re|ve|ll))$")
_JOINER = re.compile(r"[-_./@']")
_LETTERS_OR_DIGITS = re.compile(r"\d+|\D+")
_STEMMED_SCRIPTS = (
    ("\u0250", "english"),
    ("\u0400", "greek"),
    ("\u0530", "russian"),
    ("\u0600", None),
    ("\u0700", "arabic"),
    ("\u0900", None),
    ("\u0980", "hindi"),
)
_SCRIPT_ENDS = [end for end, _ in _STEMMED_SCRIPTS]
_LANGUAGES = [*(language for _, language in _STEMMED_SCRIPTS), None]
_stemmers = threading.local()  # a Snowball stemmer must not be shared between threads


def fold(text: str) -> str:
    """Remove the differences that a reader ignores: case, accents and character width."""
    if text.isascii():
        return text.lower()
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", _NOT_A_DIGIT.sub(" ", text)).casefold())
    return unicodedata.normalize("NFC", bare).translate(_LOOKALIKES)


def words(text: str) -> list[str]:
    """Folded words in order, stop words included.

    An identifier gives its parts and its whole, so `ERR-4012`, `err4012` and `4012` all meet.
    Scripts written without spaces give overlapping pairs of characters.
    """
    found: list[str] = []
    for run, token in _TOKEN.findall(fold(text)):
        if run:
            found += _split_unspaced(run)
        elif token.isalpha():
            found.append(token)
        else:
            found += _split_compound(token)
    return [word[:LONGEST_WORD] for word in found]


def terms(text: str) -> list[str]:
    """Stems of the words that carry meaning, in order."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


def places(text: str, stems: Collection[str]) -> Iterator[tuple[int, int, str]]:
    """The start and end of each word of the text that has one of these stems, with that stem."""
    for token in _TYPED_TOKEN.finditer(text):
        spans = [token.span()]
        if token[1]:
            spans = [(at, min(at + 2, token.end())) for at in range(*token.span())]
        for start, end in spans:
            for found in dict.fromkeys(map(stem, words(text[start:end]))):
                if found in stems:
                    at = text.find(found, start, end) if token[1] else -1
                    yield (start, end, found) if at < 0 else (at, at + len(found), found)


def stem(word: str) -> str:
    language = _LANGUAGES[bisect_right(_SCRIPT_ENDS, word[0])]
    if language is None:
        return word
    stemmers = vars(_stemmers)
    if language not in stemmers:
        stemmers[language] = Stemmer.Stemmer(language, 0)
    return stemmers[language].stemWord(BASE_FORMS.get(word, word)) or word


def prefixes(stems: Iterable[str]) -> list[str]:
    """Loose terms, which match across misspellings and endings that no stemmer here knows."""
    return [f"{s[:PREFIX_LENGTH]}*" for s in stems if len(s) >= PREFIX_LENGTH and s.isalpha()]


def term_hash(term: str) -> int:
    """A 32-bit stand-in for a term, the same in every process."""
    return zlib.crc32(term.encode(errors="replace"))


def _split_unspaced(run: str) -> list[str]:
    pairs = [run[i : i + 2] for i in range(len(run) - 1)]
    return pairs + _STANDS_ALONE.findall(run) if pairs else [run]


def _split_compound(token: str) -> list[str]:
    if token in STOP_WORDS:
        return [token]
    pieces = _JOINER.split(_CONTRACTION.sub("", token))
    parts = [part for piece in pieces for part in _LETTERS_OR_DIGITS.findall(piece)]
    whole = token if _FRACTION.fullmatch(token) else "".join(parts)  # 1/2 is not 12
    return [*parts, whole] if len(parts) > 1 else parts
