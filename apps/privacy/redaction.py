"""Finds a forgotten fact in running text, in any language, and cuts it out. No Django.

Where provenance leads, a sentence goes if it touches the fact. Anywhere else it goes only if it
plainly states the fact.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from apps.language.content import content_terms
from apps.language.marks import FORGOTTEN
from apps.language.sentences import CLAUSE_BREAK, sentence_spans
from apps.language.terms import fold, stem, terms, words

SHARE_THAT_RESTATES = 0.75

Terms = frozenset[str]

_I = frozenset(
    words("I im ive we ich wir je j nous yo io eu ik jag jeg ja ben я мы saya tôi أنا मैं")
)
_MY = frozenset(
    words("my our mein meine mon ma mes mi mis mio mia meu minha mijn min мой моя 我 私")
)
_YOUR = frozenset(
    words("your dein deine deiner deinem ton ta tes votre tu tus tuo tua seu sua твой ваш 你 您")
)
_JOINER = re.compile(r"[-_./@']")
_WORD = re.compile(r"\w[\w'’@./-]*+")
_DATE = re.compile(r"\b\d{4}-\d\d(?:-\d\d)?\b|\([^()]*\b\d{4}\)$")
_BEFORE_A_VALUE = re.compile(
    r"[:?] |[：？؟]| (?:is|are|was|were|ist|sind|est|sont|es|é|è|jest|är) "
)


def terms_of(text: str) -> Terms:
    return frozenset(map(stem, words(text.replace(FORGOTTEN, " "))))


def content_of(text: str) -> Terms:
    return frozenset(content_terms(text.replace(FORGOTTEN, " ")))


def found_in(wanted: Terms, said: Terms) -> Terms:
    """Those that are there, with whatever ending: "Gdańsk" is in "w Gdańsku"."""
    return frozenset(it for it in wanted if it in said or any(_is_form(it, word) for word in said))


def _is_form(term: str, word: str) -> bool:
    if term[:5] != word[:5] or not (term.isalpha() and word.isalpha()):
        return False
    shorter, longer = sorted((len(term), len(word)))
    root = shorter - 1 - (shorter > 7)
    return longer - shorter <= 4 and term[:root] == word[:root]


def _share(wanted: Terms, said: Terms) -> float:
    return sum(map(len, found_in(wanted, said))) / (sum(map(len, wanted)) or 1)


@dataclass(frozen=True)
class Statement:
    """One wording of a fact, with the value and the entities in it where those are known."""

    text: str
    value: str = ""
    entities: Sequence[str] = ()

    @cached_property
    def terms(self) -> Terms:
        undated = _DATE.sub(" ", self.text)
        return (content_of(undated) - _I).union(*self.names) or frozenset(terms(undated))

    @cached_property
    def names(self) -> list[Terms]:
        named = [*_proper_names(_DATE.sub(" ", self.text))]
        named += [entity for entity in self.entities if not entity.islower()]
        return [name for name in map(_name_terms, named) if name]

    @cached_property
    def point(self) -> Terms:
        """What it says of its topic: "green" in "colour: green" or "Which colour? Green"."""
        return content_of(self.value or "".join(_BEFORE_A_VALUE.split(self.text, maxsplit=1)[1:]))

    @cached_property
    def key(self) -> Terms:
        """The terms that give it away."""
        return self.point.union(*self.names) or self.terms

    def overlaps(self, other: "Statement") -> bool:
        """For two wordings from the same words: whether the other one holds this fact."""
        return self.key <= other.terms or bool(other.terms and other.terms <= self.terms)

    def is_field_of(self, other: "Statement") -> bool:
        """For a profile value: whether the other wording says just that, in a sentence."""
        if not (self.point and found_in(self.point, other.terms) == self.point):
            return False
        rest = other.terms - found_in(other.terms, self.terms)
        names_the_field = bool((self.terms - self.point) & other.terms)
        return len(rest) <= 1 and (names_the_field or other.key.isdisjoint(rest))

    def is_in(self, sentence: str) -> bool:
        said, is_personal = terms_of(sentence), not (_I | _MY).isdisjoint(words(sentence))
        shared = found_in(self.terms, said)
        if _share(self.terms, said) >= SHARE_THAT_RESTATES and shared & self.key:
            return (is_personal or len(self.terms) > 1) and not self._is_of_another(sentence)
        topic = shared - self.key
        if any(_is_named(name, said) for name in self.names):
            # "My home is in Oslo" states it, but "My sister studies in Oslo" says something else.
            says_more = (
                not _MY.isdisjoint(words(sentence)[:1]) and len(content_of(sentence) - self.key) > 1
            )
            return bool(is_personal or topic) and not (says_more and self._is_of_another(sentence))
        has_point = bool(self.point) and self.point <= shared
        return has_point and bool(topic or (is_personal and len(self.point) > 1))

    def _is_of_another(self, sentence: str) -> bool:
        """Whether someone else stands before it, as in "My sister lives in Oslo"."""
        clause = next((it for it in clauses_of(sentence) if self.terms & terms_of(it)), "")
        if not _I.isdisjoint(words(clause)) or fold(self.text) in fold(sentence):
            return False
        folded = fold(clause)
        # One character can be a whole noun only where particles mark its end.
        nouns = (it for it in content_of(clause) if len(it) > 1 or re.search(f"{it}[はが]", clause))
        opening = frozenset(sorted(nouns, key=lambda it: folded.find(it[:3]))[:1])
        return bool(opening) and not found_in(opening, terms_of(self.text))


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
    def _own_names(self) -> list[Terms]:
        """The names that nothing else in this person's memory accounts for."""
        names = {name for statement in self.statements for name in statement.names}
        return [name for name in names if not any(name <= kept for kept in self.kept)]

    @cached_property
    def _openings(self) -> set[str]:
        return {term[: min(5, max(3, len(term) - 1))] for term in self.key.union(*self._own_names)}

    def may_be_in(self, text: str) -> bool:
        """A quick look, which spares most of a long history from being analysed."""
        letters = _JOINER.sub("", fold(text))
        return any(opening in letters for opening in self._openings)

    def is_stated(self, sentence: str) -> bool:
        return self.has_key(sentence) and any(each.is_in(sentence) for each in self.statements)

    def is_named(self, sentence: str) -> bool:
        """For words beside the fact, and for the assistant's, which may be from memory."""
        said = terms_of(sentence)
        return any(_is_named(name, said) for name in self._own_names) or self.is_stated(sentence)

    def has_key(self, sentence: str) -> bool:
        return bool(found_in(self.key, terms_of(sentence)))

    def is_touched(self, sentence: str) -> bool:
        return self.share_in(sentence) > 0

    def share_in(self, sentence: str) -> float:
        said = terms_of(sentence)
        return max((_share(each.terms | each.point, said) for each in self.statements), default=0)

    def is_about_what_stays(self, clause: str, *, quoted: bool = False) -> bool:
        if quoted and self.has_key(clause):
            return False
        said = content_of(clause)
        shared, other = found_in(self.terms, said), said - found_in(said, self.terms)
        return any(shared <= kept and other & kept for kept in self.kept)

    def cut(self, text: str, goes: Callable[[str], bool], quotes: Iterable[str] = ()) -> str:
        """The text without the quotes and without the sentences for which ``goes`` holds."""
        for quote in sorted(filter(str.strip, quotes), key=len, reverse=True):
            for piece in filter(terms_of, quote.split(FORGOTTEN)):
                remains = _cut_clauses(
                    piece.strip(), lambda it: not self.is_about_what_stays(it, quoted=True)
                )
                text = _replace(text, piece.strip(), remains)
        return _cut_sentences(text, goes, lambda clause: not self.is_about_what_stays(clause))

    def cut_request(self, text: str) -> str:
        """A request to forget may go on to say what holds now, which is still to be learned."""
        clauses = [it for start, end in sentence_spans(text) for it in clauses_of(text[start:end])]
        asking = max(clauses, key=self.share_in, default="")
        is_news = asking not in clauses[:1] and content_of(asking) - self.terms
        if is_news and not self.has_key(asking):  # "forget that, I live in Bergen now"
            asking = ""

        def goes(clause: str) -> bool:
            return self.is_named(clause) or (clause == asking and self.is_touched(clause))

        return _cut_sentences(text, self.is_touched, goes)


def is_about_the_reader(sentence: str) -> bool:
    return not _YOUR.isdisjoint(words(sentence))


def is_blank(text: str) -> bool:
    """Whether nothing is left but the marks of what was cut."""
    return FORGOTTEN in text and not content_of(text)


def _cut_sentences(
    text: str, goes: Callable[[str], bool], clause_goes: Callable[[str], bool]
) -> str:
    pieces, position = [], 0
    for start, end in sentence_spans(text):
        if goes(sentence := text[start:end]):
            pieces += [text[position:start], _cut_clauses(sentence, clause_goes)]
            position = end
    return "".join([*pieces, text[position:]])


def _cut_clauses(sentence: str, goes: Callable[[str], bool]) -> str:
    pieces: list[str] = []
    for clause, joint in _clauses(sentence):
        if not goes(clause):
            pieces += [clause, joint]
        elif pieces[-2:-1] == [FORGOTTEN]:
            pieces[-1] = joint
        else:
            pieces += [FORGOTTEN, joint]
    remains = "".join(pieces)
    # The sentence keeps its end, or it would run into the next one.
    is_open = remains.endswith(FORGOTTEN) and sentence[-1] in ".!?。！？؟।"
    return remains + sentence[-1] * is_open


def _replace(text: str, quote: str, remains: str) -> str:
    """Where the quote stands as words, so that "tea" is not cut out of "steam"."""
    first, *parts = text.split(quote)
    pieces = [first]
    for after in parts:
        edges = (pieces[-1][-1:] + quote[0], quote[-1] + after[:1])
        inside_a_word = any(len(e) == 2 and e.isalpha() and max(e) < "\u0530" for e in edges)
        pieces += [quote if inside_a_word else remains, after]
    return "".join(pieces)


def clauses_of(sentence: str) -> list[str]:
    return [clause for clause, _ in _clauses(sentence) if clause.strip()]


def _clauses(sentence: str) -> Iterator[tuple[str, str]]:
    position = 0
    for joint in CLAUSE_BREAK.finditer(sentence):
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
    parts = (terms(w)[-1:] if any(map(str.isdigit, w)) else terms(w) for w in name.split())
    return frozenset(term for part in parts for term in part if len(term) > 2)


def _is_named(name: Terms, said: Terms) -> bool:
    return len(found_in(name, said)) >= min(len(name), 2)
