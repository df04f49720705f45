"""Which notes say the same, and which crowd one topic. Plain functions, no Django."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from apps.language.terms import fold, terms
from apps.learning.claims import Claim, claim_of

CROWDED = 5  # notes on one topic
MOST_IN_ONE = 12
_MOST_COMPARED = 200  # with each note
_LONGEST = 600  # characters; a longer note is left as it is
_FILLER = frozenset(
    "the a an user users customer person i m am is are s my their his her they he she really very "
    "currently to in on at of for that".split()
) | frozenset("用户我很的了")
_SAME = dict.fromkeys("love enjoy prefer".split(), "like") | {"reside": "live", "based": "live"}
_SAME |= {"ha": "have", "own": "have", "favorite": "favourite", "reply": "answer"}
_NO_TOPIC = frozenset(terms("user like love enjoy prefer want use need always never usually"))
# Unspaced scripts count by the character, and signs are kept: C++ is not C#.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|[+#$€£%<>=]|-(?=\d)")
_NUMBER = re.compile(r"\d+")
# With one of these more or less, a sentence says something else.
_LIMITS = frozenset(
    "not no never t only except unless if when until used wa were from without before after "
    "former ex + # - 不 没 别".split()
)


@dataclass(frozen=True)
class Wording:
    text: str

    @cached_property
    def claim(self) -> Claim:
        return claim_of(self.text)

    @cached_property
    def gist(self) -> list[str]:
        """Its words in order. They are not stemmed, since "lived" is not "lives"."""
        said = _WORD.findall(fold(self.text)) if len(self.text) <= _LONGEST else []
        plain = (word.removesuffix("s") for word in said if word not in _FILLER)
        return [_SAME.get(word, word) for word in plain]

    @cached_property
    def topics(self) -> frozenset[str]:
        found = terms(self.text) if self.gist else []
        return frozenset(term for term in found if len(term) > 1) - _NO_TOPIC

    def covers(self, other: "Wording") -> bool:
        """Whether it says all that the other does, of the same thing, and little more."""
        mine, theirs = self.gist, other.gist
        if not theirs or mine[:1] != theirs[:1] or _LIMITS & (set(mine) ^ set(theirs)):
            return False
        rest = iter(mine)
        if mine[: len(theirs)] == theirs:
            return len(theirs) == len(mine) or (len(theirs) > 2 and len(theirs) * 2 >= len(mine))
        return all(word in rest for word in theirs) and len(theirs) >= 0.75 * len(mine)

    def resembles(self, other: "Wording") -> bool:
        """Near enough for a language model to say both in one."""
        mine, theirs = set(self.gist), set(other.gist)
        if _LIMITS & (mine ^ theirs) or self.claim.clashes_with(other.claim):
            return False
        same_numbers = _NUMBER.findall(self.text) == _NUMBER.findall(other.text)
        return same_numbers and len(mine & theirs) > len(mine | theirs) / 2


def duplicates(
    wordings: Sequence[Wording], may_join: Callable[[int, int], bool], *, loosely: bool
) -> Iterator[list[int]]:
    """Groups of places in ``wordings``, the fullest wording of each first."""
    holders: dict[str, list[int]] = defaultdict(list)
    order = sorted(range(len(wordings)), key=lambda place: -len(wordings[place].gist))
    groups: dict[int, list[int]] = {}
    frequency = Counter(word for wording in wordings for word in set(wording.gist))
    for place in order:
        wording = wordings[place]
        rarest = sorted(set(wording.gist), key=lambda word: (frequency[word], word))
        shared = [word for word in rarest if frequency[word] > 1][:3]
        heads = dict.fromkeys(head for word in shared for head in holders[word][:_MOST_COMPARED])
        for head in heads:
            alike = wordings[head].covers(wording) or (
                loosely and wordings[head].resembles(wording)
            )
            group = groups[head]
            if alike and len(group) < MOST_IN_ONE and all(may_join(it, place) for it in group):
                group.append(place)
                break
        else:
            groups[place] = [place]
            for word in rarest:
                holders[word].append(place)
    return (group for group in groups.values() if len(group) > 1)


def crowds(
    wordings: Sequence[Wording], may_join: Callable[[int, int], bool]
) -> Iterator[list[int]]:
    """Groups that share a topic, until no topic is crowded."""
    holders: dict[str, list[int]] = defaultdict(list)
    for place, wording in enumerate(wordings):
        for topic in wording.topics:
            holders[topic].append(place)
    taken: set[int] = set()
    for topic in sorted(holders, key=lambda it: (-len(holders[it]), it)):
        groups: list[list[int]] = []
        for place in (it for it in holders[topic] if it not in taken):
            roomy = (group for group in groups[-_MOST_COMPARED:] if len(group) < MOST_IN_ONE)
            fitting = (group for group in roomy if all(may_join(it, place) for it in group))
            if group := next(fitting, None):
                group.append(place)
            else:
                groups.append([place])
        for group in groups:
            if len(group) >= CROWDED:
                taken.update(group)
                yield group
