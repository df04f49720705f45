"""Secrets that only the message before gives away: "What is your password?" "hunter2!x"."""

import re
from collections.abc import Iterable, Iterator

from ..sentences import sentence_spans
from .labelled import labelled_answers
from .masking import find_secrets, mask_secrets, masked
from .passwords import password_answers, strong_words
from .spans import Kind, Secret

_LONGEST_QUESTION = 1000  # characters, from the end of the assistant's message
_LONGEST_ANSWER = 400  # characters, from the start of the user's
_MOST_ECHOES = 8
_ASKS = re.compile(
    r"[?？]|:$|\b(?:enter|provide|send|give|tell|type|share|confirm|paste|choose|pick|set|supply"
    r"|need|reply|read|verify)\b",
    re.I,
)
_WARNS = re.compile(r"\b(?:never|(?:do|will) not|(?:don|won)['’]?t) (?:\w+ ){0,2}$", re.I)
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

    def mask(self, role: str, text: str) -> str:
        if role == "user":
            found = find_secrets(text)
            found += _answers(text, self._prompt) if may_be_an_answer(text) else ()
            self._given = {text[start:end]: kind for start, end, kind in found[:_MOST_ECHOES]}
        else:
            found = [*find_secrets(text), *self._echoes(role, text)]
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
            yield from strong_words(text[:_LONGEST_ANSWER])


def may_be_an_answer(text: str) -> bool:
    """False for most messages, which spares looking up what was asked."""
    return bool(_MAY_ANSWER.search(text[:_LONGEST_ANSWER].strip()))


def _answers(text: str, prompt: str) -> list[Secret]:
    sentences = (prompt[start:end] for start, end in sentence_spans(prompt))
    question = "\n".join(filter(_is_request, sentences))
    if not question:
        return []
    end = len(text) if len(text) <= _LONGEST_ANSWER else text.rfind(" ", 0, _LONGEST_ANSWER) + 1
    return [*labelled_answers(text[:end], question), *password_answers(text[:end], question)]


def _is_request(sentence: str) -> bool:
    """An item of a list counts, since the request stands above it."""
    if asks := _ASKS.search(sentence):
        return not _WARNS.search(sentence, 0, asks.start())
    return re.match(r"[-*•]|\d[.)]", sentence) is not None
