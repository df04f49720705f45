"""The names that a note mentions, told by their capitals. No word list knows them."""

import re
from collections.abc import Iterator

from apps.language.lexicon import STOP_WORDS
from apps.language.sentences import sentence_spans

_WORD = re.compile(r"\w(?:[\w&'’.-]*\w)?[+#]*")
_POSSESSIVE = re.compile(r"['’]s$")
# English capitalises these too.
_NO_NAME = re.compile(
    r"I(?:['’]\w+)?|OK|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?"
    r"|January|February|March|April|May|June|July|August|September|October|November|December"
)


def names_in(text: str) -> list[str]:
    """Runs such as "New York" and "iPhone 15". A sentence's first capital tells nothing."""
    sentences = (text[start:end] for start, end in sentence_spans(text))
    return list(dict.fromkeys(name for sentence in sentences for name in _runs(sentence)))


def mentions(text: str, name: str) -> bool:
    if name not in text:
        return False
    return bool(re.search(rf"(?<![a-zA-Z\d]){re.escape(name)}(?![a-zA-Z\d])", text))


def _runs(sentence: str) -> Iterator[str]:
    run: list[str] = []
    end = 0
    for place, match in enumerate(_WORD.finditer(sentence)):
        word = _POSSESSIVE.sub("", match[0])
        capitals = word if place else word[1:]
        is_name = capitals != capitals.lower() and not _NO_NAME.fullmatch(word)
        follows = bool(run) and sentence[end : match.start()] == " "
        if not (follows and (is_name or word.isdecimal())):
            yield from _named(run)
            run = []
        if is_name or (run and word.isdecimal()):
            run.append(word)
        end = match.start() + len(word)
    yield from _named(run)


def _named(run: list[str]) -> Iterator[str]:
    if len(name := " ".join(run)) > 1 and (name.isupper() or name.lower() not in STOP_WORDS):
        yield name
