"""What the detectors report, and the judgements they share."""

import re
from enum import StrEnum
from typing import NamedTuple

# Stands in for text that is masked already. It counts as white space, so no value includes it.
MASKED = "\x1f"

# After a label in a question: it names what is asked for, as in "password reset?" it does not.
ENDS_A_PHRASE = re.compile(
    r"(?: (?:number|no|code))?(?:[^a-z0-9 -]|$| [^\w ]| (?:for"
    r"|of|on|to|so|and|or|please|now|again|here"
    r"|below|is|was|you|that|which|from|in|we|i|do|did|would|are|as|with|when|first|too|app|they)\b"
    r"| (?:de|del|da|do|di|du|ein|an|für|fur|van|voor|por"
    r"|pour|per|para|nedir|anda)\b| [^\x00-\x7f])",
    re.I,
)


class Kind(StrEnum):
    PASSWORD = "password"
    PIN = "PIN"
    API_KEY = "API key"
    TOKEN = "token"
    PRIVATE_KEY = "private key"
    RECOVERY_CODE = "recovery code"
    SECURITY_ANSWER = "security answer"
    RECOVERY_PHRASE = "recovery phrase"
    CARD = "card number"
    CARD_CODE = "card security code"
    BANK_ACCOUNT = "bank account number"
    NATIONAL_ID = "national id number"


class Secret(NamedTuple):
    start: int
    end: int
    kind: Kind


_PLACEHOLDER = re.compile(
    r"[*•.xX_#?-]+|<.*>|\{.*\}?|\[.*\]|\$[{(].*|\$[A-Z_]+|%\w+%|%\(?\w*\)?s"
    r"|(?i:(?:your|insert|enter)[_-].*|.*[_-]here|null|none|nil|true|false|undefined|redacted)"
    r"|[A-Z]+(?:_[A-Z]+)+|[A-Za-z_][A-Za-z_.]*(?:\([\"')].*|\[[\"'].*|[(\[])"
    r"|[a-z]\w*[._][\w.]*\(.*|(?:[a-z]+_)+(?:password|token|secret|key)"
    r"|(?:os|process|env|self|this|settings|config|request|req|args|var|secrets|form)\.[\w.]+.*"
)


def is_placeholder(value: str) -> bool:
    """Whether the value only stands for a secret: `****`, `<password>`, `$TOKEN`, some code."""
    return len(value) <= 256 and _PLACEHOLDER.fullmatch(value) is not None
