"""Secrets that only the message before gives away: "What is your password?" "hunter2!x"."""

import re
from collections.abc import Iterable, Iterator

from ..letters import flattened
from ..sentences import sentence_spans
from . import labels
from .cued import cued_answers
from .labelled import labelled_answers
from .masking import find_secrets, mask_secrets, masked
from .passwords import ASKS_ABROAD, password_answers, strong_words
from .phrases import phrase_answers
from .spans import Kind, Secret

_LONGEST_QUESTION = 1000  # characters, from the end of the assistant's message
_LONGEST_ANSWER = 400  # characters, from the start of the user's
_LONGEST_UNASKED = 6  # words, of an answer to a message that holds no request
_MOST_ECHOES = 8
_ASKS = re.compile(
    r"[?؟]|:$|\b(?:enter|provide|send|give|tell|type|share|confirm|paste|choose|pick|set|supply"
    rf"|need|reply|read|verify)\b|{ASKS_ABROAD.pattern}"
)
_REFERS_BACK = re.compile(r"\b(?:it|them|the code|that code)\b")
_FORBIDS = re.compile(r"\b(?:never|(?:do|will) not|(?:don|won)'?t) ")
_WARNS = re.compile(rf"{_FORBIDS.pattern}(?:\w+ ){{0,2}}$")
# A few words, or something that is no word, or nothing but words as in a recovery phrase.
_MAY_ANSWER = re.compile(r"[\d@#$%^&*_+=~]|[a-z][A-Z]|\w{20}|^(?:\S++\s*+){1,9}$|^[a-z, ]++$")
_PASSWORD_MASK = f"[redacted {Kind.PASSWORD}]"


class Dialogue:
    """Masks the messages of one conversation, in order."""

    def __init__(self, earlier: Iterable[tuple[str, str]] = ()) -> None:
        """``earlier`` has the role and the masked text of the latest messages."""
        self._prompt = ""
        self._follows_password = False
        self._given: dict[str, Kind] = {}  # the secrets of the turn in progress
        for role, text in earlier:
            self._hear(role, text)

    def mask(self, role: str, text: str, secrets: Iterable[Secret] | None = None) -> str:
        """``secrets`` are those of the text on its own, if they have been found already."""
        found = find_secrets(text) if secrets is None else list(secrets)
        if role == "user":
            found += _answers(text, self._prompt) if may_be_an_answer(text) else ()
            self._given = {text[start:end]: kind for start, end, kind in found[:_MOST_ECHOES]}
        else:
            found += self._echoes(role, text)
        text = mask_secrets(masked(text, found)) if found else text
        self._hear(role, text)
        return text

    def _hear(self, role: str, text: str) -> None:
        if role == "user":
            self._follows_password = _PASSWORD_MASK in text
        elif role == "assistant" and text:
            self._prompt = text[-_LONGEST_QUESTION:]

    def _echoes(self, role: str, text: str) -> Iterator[Secret]:
        for value, kind in self._given.items():
            for echo in re.finditer(rf"(?<!\w){re.escape(value[:256])}(?!\w)", text):
                yield Secret(*echo.span(), kind)
        # The password came in an earlier call, so only its looks can tell it now.
        if role == "assistant" and self._follows_password and not self._given:
            opening = text[:_LONGEST_ANSWER]
            yield from strong_words(opening, flattened(opening))


def may_be_an_answer(text: str) -> bool:
    """False for most messages, which spares looking up what was asked."""
    return bool(_MAY_ANSWER.search(text[:_LONGEST_ANSWER].strip()))


def _answers(text: str, prompt: str) -> list[Secret]:
    sentences = [flattened(prompt[start:end]) for start, end in sentence_spans(prompt)]
    question = "\n".join(filter(_is_request, sentences))
    # "I sent you a code. What is it?", or "The next field is your passport number."
    if not question or (_REFERS_BACK.search(question) and not labels.REFERENCE.search(question)):
        if not question and len(text.split()) > _LONGEST_UNASKED:
            return []
        question = "\n".join(it for it in sentences[-3:] if not _FORBIDS.search(it))
    end = len(text) if len(text) <= _LONGEST_ANSWER else text.rfind(" ", 0, _LONGEST_ANSWER) + 1
    answer, flat = text[:end], flattened(text[:end])
    finders = (labelled_answers, phrase_answers, password_answers, cued_answers)
    return [secret for find in finders for secret in find(answer, flat, question)]


def _is_request(sentence: str) -> bool:
    """An item of a list counts, since the request stands above it."""
    if asks := _ASKS.search(sentence):
        return not _WARNS.search(sentence, 0, asks.start())
    return re.match(r"[-*•]|\d[.)]", sentence) is not None
