"""What every proposal's words must pass, whichever extractor made it."""

import re
from collections.abc import Sequence
from functools import cache
from uuid import UUID

from apps.core.limits import VALUE_BYTES
from apps.language.dates import resolve_relative_dates
from apps.language.secrets import find_secret
from apps.language.sensitive import sensitive_topic
from apps.language.sentences import sentence_spans
from apps.language.terms import terms
from apps.learning import speech
from apps.learning.llm.fidelity import invented_details
from apps.learning.proposals import SaveNote, Utterance

_MASK = re.compile(r"\[(?:redacted|forgotten|withheld)\b", re.I)
_CLAUSE = re.compile(r"[,;.!?，。；\n]\s*|\s(?:and|but|so|because)\s")
_NEWS = re.compile(r"\b(?:now|instead|actually|these days|moved to)\b", re.I)
_ISO_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?")
_AGREES = re.compile(
    r"\W*(?:yes|yeah|yep|yup|sure|ok|okay|correct|exactly|right|that|the|no|nope|ja|oui|s[ií])\b"
    r"|[对是好]|はい",
    re.I,
)
_SHORT_ANSWER_WORDS = 6
_LEAD_IN = 4  # utterances before a quote that its note may draw on
_LEAST_SHARE_SAID = 1 / 3


class Rejected(Exception):
    def __init__(self, reason: str) -> None:
        self.reason = reason


class Checks:
    """Checks against a thread as it stands now, which may differ from what was read."""

    def __init__(self, utterances: Sequence[Utterance], *, sensitive_allowed: bool) -> None:
        self._utterances = utterances
        self._places = {utterance.id: place for place, utterance in enumerate(utterances)}
        self._sensitive_allowed = sensitive_allowed
        self._own_words = cache(speech.own_words)

    def place(self, source_id: UUID) -> int:
        return self._places.get(source_id, -1)

    def source(self, source_id: UUID, quote: str, *, may_be_recovery: bool = False) -> Utterance:
        """The utterance in whose own words the quote stands."""
        if source_id not in self._places:
            raise Rejected("no_quote")
        source = self._utterances[self._places[source_id]]
        if not source.is_new:
            raise Rejected("already_known")
        if source.role == "assistant":
            if not (may_be_recovery and self._follows_recovery(source)):
                raise Rejected("assistant_claim")
        elif source.role not in ("user", "feedback"):
            raise Rejected("not_the_user")
        elif not source.by_owner:
            raise Rejected("other_speaker")
        if not quote.strip() or quote not in source.text:
            raise Rejected("no_quote")
        if source.role != "assistant" and quote not in self._own_words(source.text):
            raise Rejected("pasted")
        return source

    def quote_to_keep(self, text: str, quote: str, source: Utterance) -> str:
        """Refuse what may not be learned. A quote that strays into it is cut to its clause."""
        if max(len(text.encode()), len(quote.encode())) > VALUE_BYTES:
            raise Rejected("too_large")
        if _MASK.search(text) or find_secret(text):
            raise Rejected("secret")
        sentence = _around(quote, source.text, 0)
        if speech.asks_to_forget(sentence) and not _is_beside_request(quote, sentence):
            raise Rejected("asked_to_forget")
        if self._sensitive_allowed or not (sensitive_topic(text) or sensitive_topic(quote)):
            return quote
        if self.was_requested(quote, source):
            return quote
        wanted = set(terms(text))
        clause = max(_CLAUSE.split(quote), key=lambda it: len(wanted.intersection(terms(it))))
        if sensitive_topic(text) or sensitive_topic(clause) or wanted.isdisjoint(terms(clause)):
            raise Rejected("sensitive")
        return clause.strip()

    def was_requested(self, quote: str, source: Utterance) -> bool:
        """Whether the user asked to have these words remembered, and not some others."""
        if source.role == "assistant":
            return False
        own = self._own_words(source.text)
        if speech.asks_to_remember(_around(quote, own, 0)):
            return True
        near = _around(quote, own, 1)
        beside = (near[start:end] for start, end in sentence_spans(near))
        return any(map(_is_bare_request, beside))

    def check_support(
        self, proposal: SaveNote, source: Utterance, known: Sequence[str], *, by_model: bool
    ) -> None:
        """A real quote must not lend its credit to something that the user did not say.

        Rules put a taste in words of their own ("too long" gives "prefers short answers"), so only
        a model's wording must also be mostly the user's.
        """
        quote, place = proposal.quote, self._places[source.id]
        before = self._utterances[max(0, place - _LEAD_IN) : place]
        if proposal.kind == "recovery":
            before = self._utterances[:place]
        is_answer = _AGREES.match(quote) and len(quote.split()) <= _SHORT_ANSWER_WORDS
        adopts = is_answer or proposal.kind == "recovery" or source.role == "feedback"
        own = source.text if source.role == "assistant" else self._own_words(source.text)
        said = [_around(quote, own, 1), resolve_relative_dates(quote, source.at)]
        said += [it.text for it in before if it.role == "assistant" and adopts]
        earlier = [self._own_words(it.text) for it in before if it.by_owner]
        text = _ISO_DATE.sub("", proposal.text)
        asked = [it.text for it in before[-1:] if it.role == "assistant"]
        if invented_details(text, [own, *said, *earlier, *known, *([] if by_model else asked)]):
            raise Rejected("unsupported")
        if by_model:
            stated, heard = set(terms(text)), set(terms(" ".join(said)))
            in_context = heard.union(terms(" ".join([*earlier, *asked, *known])))
            if not stated & heard or len(stated & in_context) < len(stated) * _LEAST_SHARE_SAID:
                raise Rejected("unsupported")

    def _follows_recovery(self, account: Utterance) -> bool:
        before = self._utterances[: self._places[account.id]]
        failed = [it.tool_failed for it in before if it.role == "tool" and not it.from_mcp]
        return any(failed) and not failed[-1]


def _around(quote: str, text: str, reach: int) -> str:
    """The quote's sentences, and so many more on either side."""
    start, spans = text.find(quote), sentence_spans(text)
    inside = [i for i, (a, b) in enumerate(spans) if a < start + len(quote) and b > start]
    if start < 0 or not inside:
        return quote
    chosen = spans[max(0, inside[0] - reach) : inside[-1] + reach + 1]
    return text[chosen[0][0] : chosen[-1][1]]


def _is_bare_request(sentence: str) -> bool:
    """Like "Please remember that", which points at the sentence beside it."""
    wrapping = terms(
        "please remember keep bear mind note make take forget save future next time later "
        "reference memory want need thanks important"
    )
    rest = set(terms(sentence)).difference(wrapping)
    return speech.asks_to_remember(sentence) and (not rest or not sentence.isascii())


def _is_beside_request(quote: str, sentence: str) -> bool:
    """In "forget the intro, I prefer tables" the second clause is not what is to be forgotten."""
    if _NEWS.search(quote) and sentence.partition(quote)[0].rstrip().endswith(tuple(",;-–—")):
        return True
    return bool(_CLAUSE.search(quote.rstrip(".!?。 "))) and speech.asks_to_forget(quote)
