"""What a language model's wording must pass. Its quote is already known to be the user's."""

import re
from collections.abc import Sequence

from apps.language import reader
from apps.language.dates import relative_dates
from apps.language.quoting import own_words
from apps.language.sensitive import sensitive_topic
from apps.language.sentences import sentence_spans
from apps.language.terms import terms
from apps.learning.stating import Rejected
from apps.learning.transcripts import Transcript, Utterance

from .fidelity import invented_details

_CLAUSE = re.compile(r"[,;.!?，。；\n]\s*|\s(?:and|but|so|because)\s")
_ISO_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?")
_AGREES = re.compile(
    r"\W*(?:yes|yeah|yep|yup|sure|ok|okay|correct|exactly|right|that|the|no|nope|ja|oui|s[ií])\b"
    r"|[对是好]|はい",
    re.I,
)
_SHORT_ANSWER_WORDS = 6
_LEAD_IN = 4  # utterances before a quote that its note may draw on
_LEAST_SHARE_SAID = 1 / 3


def was_requested(quote: str, source: Utterance) -> bool:
    """Whether the user asked to have these words remembered. Refuses a request to forget."""
    if source.role == "assistant":
        return False
    reading = reader.read(source.text)
    if reading.request and quote in reading.request.quote:
        raise Rejected("asked_to_forget")
    return any(it.requested and (quote in it.quote or it.quote in quote) for it in reading.clauses)


def quote_to_keep(text: str, quote: str) -> str:
    """Refuses a sensitive fact. A quote that only strays into one is cut to its clause."""
    if not (sensitive_topic(text) or sensitive_topic(quote)):
        return quote
    wanted = set(terms(text))
    clause = max(_CLAUSE.split(quote), key=lambda it: len(wanted.intersection(terms(it))))
    if sensitive_topic(text) or sensitive_topic(clause) or wanted.isdisjoint(terms(clause)):
        raise Rejected("sensitive")
    return clause.strip()


def check_support(
    text: str,
    quote: str,
    kind: str,
    source: Utterance,
    transcript: Transcript,
    known: Sequence[str],
) -> None:
    """A real quote must not lend its credit to something that the user did not say."""
    before = transcript.utterances[: transcript.utterances.index(source)]
    before = before if kind == "recovery" else before[-_LEAD_IN:]
    is_answer = _AGREES.match(quote) and len(quote.split()) <= _SHORT_ANSWER_WORDS
    adopts = is_answer or kind == "recovery" or source.role == "feedback"
    own = source.text if source.role == "assistant" else own_words(source.text)
    said = [_around(quote, own), quote, *relative_dates(quote, source.at)]
    said += [it.text for it in before if it.role == "assistant" and adopts]
    earlier = [own_words(it.text) for it in before if it.by_owner]
    asked = [it.text for it in before[-1:] if it.role == "assistant"]
    text = _ISO_DATE.sub("", text)
    stated, heard = set(terms(text)), set(terms(" ".join(said)))
    in_context = heard.union(terms(" ".join([*earlier, *asked, *known])))
    is_theirs = stated & heard and len(stated & in_context) >= len(stated) * _LEAST_SHARE_SAID
    if not is_theirs or invented_details(text, [own, *said, *earlier, *known]):
        raise Rejected("unsupported")


def _around(quote: str, text: str) -> str:
    """The quote's sentences, and one more on either side."""
    start, spans = text.find(quote), sentence_spans(text)
    inside = [i for i, (a, b) in enumerate(spans) if a < start + len(quote) and b > start]
    if start < 0 or not inside:
        return quote
    chosen = spans[max(0, inside[0] - 1) : inside[-1] + 2]
    return text[chosen[0][0] : chosen[-1][1]]
