"""Lasting medical conditions. The checks decide whether they may be kept."""

from apps.language.sensitive import sensitive_topic

from .findings import Finding, fact
from .lexicon import pattern
from .vocabulary import PASSING

# With no article, which leaves out "a question about diabetes" and "a migraine".
_CONDITION = pattern(r"""
    i (?:have(?: got)?|(?:was|got|have been) diagnosed with|live with)\s
    (?!(?:an?|the|to|no|not|never|some|my|your?|\w+ing|\w+ed)\b)(?P<name>\S+(?: \S+){0,2})""")
_BRIEF_OR_ANOTHERS = pattern(r"""
    \b(?:covid|flu|chickenpox|measles|pneumonia|concussion|symptoms
    |questions?|about|patients?|clients?|friends?|appointments?|exams?|class(?:es)?)\b""")


def read_condition(text: str) -> list[Finding]:
    found = _CONDITION.match(text)
    if not found or PASSING.search(text) or _BRIEF_OR_ANOTHERS.search(text):
        return []
    return [fact(text)] if sensitive_topic(f"I have {found['name']}") == "health" else []
