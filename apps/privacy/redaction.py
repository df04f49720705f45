"""Finds a forgotten fact in running text and cuts it out. Plain functions, no Django.

Where provenance leads, a sentence goes if it touches the fact. Anywhere else it goes only if it
plainly states the fact.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from apps.language.marks import FORGOTTEN
from apps.language.sentences import sentence_spans
from apps.language.terms import fold, terms

SHARE_THAT_RESTATES = 0.75

Terms = frozenset[str]

_CLAUSE_BREAK = re.compile(r"[,;，；、] ?| (?:and|but|[-–—]) ")
_JOINER = re.compile(r"[-_./@']")
_WORD = re.compile(r"\w[\w'’@./-]*+")
_DATE = re.compile(r"\b\d{4}-\d\d(?:-\d\d)?\b")
_COMPLEMENT = re.compile(r"\b(?:is|are|was|were) |: ")
_PERSONAL = re.compile(r"\b(?:i|me|my|mine|we|our|you|your|yours|user)\b", re.I)
_ASKS_TO_FORGET = re.compile(r"\b(?:forg[eo]t|delet|eras|remov|wipe)", re.I)
_NEWS = re.compile(
    r"([,;] | [-–—] )(?=[^,;.!?]{0,120}\b(?:now|instead|actually|these days|moved to)\b)", re.I
)


def terms_of(text: str) -> Terms:
    return frozenset(map(_loose, terms(text.replace(FORGOTTEN, " "))))


def _loose(term: str) -> str:
    # The stemmer leaves "allergy" as "allergi" but "allergic" as "allerg".
    return term.removesuffix("i") if len(term) > 5 else term


# Words that frame a statement without being what it says.
_FRAME = terms_of("user please remember")
_COMMON = terms_of("like love prefer want use name call always never usually really get")


@dataclass(frozen=True)
class Statement:
    """One wording of a fact, with the value and the entities in it where those are known."""

    text: str
    value: str = ""
    entities: Sequence[str] = ()

    @cached_property
    def terms(self) -> Terms:
        return terms_of(_DATE.sub(" ", self.text)) - _FRAME or terms_of(self.text)

    @cached_property
    def names(self) -> list[Terms]:
        named = [*_proper_names(_DATE.sub(" ", self.text))]
        named += [entity for entity in self.entities if not entity.islower()]
        return [name for name in map(_name_terms, named) if name]

    @cached_property
    def point(self) -> Terms:
        """What it says of its topic: "green" in "Favourite colour is green"."""
        parts = _COMPLEMENT.split(self.text, maxsplit=1)
        return terms_of(self.value or "".join(parts[1:])) - _FRAME - _COMMON

    @cached_property
    def key(self) -> Terms:
        """The terms that give it away."""
        return self.point.union(*self.names) or self.terms - _COMMON or self.terms

    def overlaps(self, other: "Statement") -> bool:
        """For two wordings from the same words: whether the other one holds this fact."""
        return self.key <= other.terms or bool(other.terms and other.terms <= self.terms)

    def is_field_of(self, other: "Statement") -> bool:
        """For a profile value: whether the other wording says just that, in a sentence."""
        if not (self.point and self.point <= other.terms):
            return False
        rest = other.terms - self.terms - _COMMON
        names_the_field = bool((self.terms - self.point) & other.terms)
        return len(rest) <= 1 and (names_the_field or other.key == self.point)

    def is_in(self, said: Terms, *, personal: bool) -> bool:
        topic = (said & self.terms) - self.key
        if any(_is_named(name, said) for name in self.names) and (personal or topic - _COMMON):
            return True
        if self.point and self.point <= said and (topic or (personal and len(self.point) > 1)):
            return True
        enough = len(said & self.terms) >= math.ceil(SHARE_THAT_RESTATES * len(self.terms))
        return enough and bool(said & self.key) and (personal or len(self.terms) > 1)


@dataclass
class Fact:
    """What is to be forgotten, beside the terms of each thing that is to stay."""

    statements: Sequence[Statement]
    kept: Sequence[Terms] = field(default_factory=list)

    @cached_property
    def terms(self) -> Terms:
        return frozenset().union(*(statement.terms for statement in self.statements)) | self.key

    @cached_property
    def key(self) -> Terms:
        """Without the terms that belong to something else too, unless there are no others."""
        kept: Terms = frozenset().union(*self.kept)
        return frozenset().union(*(each.key - kept or each.key for each in self.statements))

    @cached_property
    def _openings(self) -> set[str]:
        return {term[: max(3, len(term) - 2)] for term in self.key.union(*self.own_names)}

    def may_be_in(self, text: str) -> bool:
        """A quick look, which spares most of a long history from being analysed."""
        letters = _JOINER.sub("", fold(text))
        return any(opening in letters for opening in self._openings)

    @cached_property
    def own_names(self) -> list[Terms]:
        """The names that nothing else in this person's memory accounts for."""
        names = {name for statement in self.statements for name in statement.names}
        return [name for name in names if not any(name <= kept for kept in self.kept)]

    def is_stated(self, sentence: str) -> bool:
        said = terms_of(sentence)
        if not said & self.key:
            return False
        personal = bool(_PERSONAL.search(sentence) or _ASKS_TO_FORGET.search(sentence))
        return any(statement.is_in(said, personal=personal) for statement in self.statements)

    def is_named(self, sentence: str) -> bool:
        """For the assistant's words, which may have the name from memory."""
        said = terms_of(sentence)
        return any(_is_named(name, said) for name in self.own_names) or self.is_stated(sentence)

    def is_given_away(self, sentence: str) -> bool:
        if _ASKS_TO_FORGET.search(sentence):
            return self.is_touched(sentence)
        return bool(terms_of(sentence) & self.key)

    def is_touched(self, sentence: str) -> bool:
        return bool(terms_of(sentence) & (self.terms - _COMMON | self.key))

    def is_about_what_stays(self, clause: str) -> bool:
        return self._stays(terms_of(clause), quoted=False)

    def cut(self, text: str, goes: Callable[[str], bool], quotes: Iterable[str] = ()) -> str:
        """The text without the quotes and without the sentences for which ``goes`` holds."""
        for quote in sorted(filter(str.strip, quotes), key=len, reverse=True):
            for piece in filter(terms_of, quote.split(FORGOTTEN)):
                text = _replace(text, piece.strip(), self._remains(piece.strip(), quoted=True))
        pieces, position = [], 0
        for start, end in sentence_spans(text):
            if goes(sentence := text[start:end]):
                pieces += [text[position:start], self._remains(sentence, quoted=False)]
                position = end
        return "".join([*pieces, text[position:]])

    def cut_request(self, text: str) -> str:
        """A request to forget may go on to say what holds now, which is still to be learned."""
        first, *rest = _NEWS.split(text)
        pieces = [self.cut(first, self.is_given_away)]
        for joint, news in zip(rest[::2], rest[1::2], strict=True):
            pieces += [joint, self.cut(news, self.is_given_away)]
        return "".join(pieces)

    def _remains(self, words: str, *, quoted: bool) -> str:
        """Only the clauses that speak of something which is to stay."""
        pieces: list[str] = []
        for clause, joint in _clauses(words):
            stays = self._stays(terms_of(clause), quoted=quoted)
            if not stays and pieces[-2:-1] == [FORGOTTEN]:
                pieces[-1] = joint
            else:
                pieces += [clause if stays else FORGOTTEN, joint]
        remains = "".join(pieces)
        # The sentence keeps its end, or it would run into the next one.
        closing = words[-1] if remains.endswith(FORGOTTEN) and words[-1] in ".!?。！？" else ""
        return remains + closing

    def _stays(self, said: Terms, *, quoted: bool) -> bool:
        if quoted and said & self.key:
            return False
        shared, other = said & self.terms - _COMMON, said - self.terms - _COMMON - _FRAME
        return any(shared <= kept and other & kept for kept in self.kept)


def is_blank(text: str) -> bool:
    """Whether nothing is left but the marks of what was cut."""
    return FORGOTTEN in text and not terms_of(text) - _FRAME


def _replace(text: str, words: str, remains: str) -> str:
    """Where the words stand as words, so that "tea" is not cut out of "steam"."""
    first, *parts = text.split(words)
    pieces = [first]
    for after in parts:
        edges = (pieces[-1][-1:] + words[0], words[-1] + after[:1])
        inside_a_word = any(len(e) == 2 and e.isascii() and e.isalpha() for e in edges)
        pieces += [words if inside_a_word else remains, after]
    return "".join(pieces)


def _clauses(sentence: str) -> Iterator[tuple[str, str]]:
    position = 0
    for joint in _CLAUSE_BREAK.finditer(sentence):
        yield sentence[position : joint.start()], joint[0]
        position = joint.end()
    yield sentence[position:], ""


def _proper_names(text: str) -> Iterator[str]:
    """Runs of capitalised words and identifiers. A sentence's first word is capitalised anyway."""
    for start, end in sentence_spans(text):
        run: list[str] = []
        for place, word in enumerate(_WORD.findall(text, start, end)):
            identifier = len(word) > 3 and any(c.isdigit() or c == "@" for c in word)
            if identifier or (place and word[0].isupper()):
                run.append(word)
            elif run:
                yield " ".join(run)
                run = []
        yield " ".join(run)


def _name_terms(name: str) -> Terms:
    """An identifier counts only whole: ERR-4012-A shares most of its parts with ERR-4012-B."""
    words = (terms(w)[-1:] if any(map(str.isdigit, w)) else terms(w) for w in name.split())
    return frozenset(_loose(term) for word in words for term in word if len(term) > 2) - _FRAME


def _is_named(name: Terms, said: Terms) -> bool:
    return len(name & said) >= min(len(name), 2)
