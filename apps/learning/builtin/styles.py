"""The ways in which an answer can be shaped. Choosing one value of a way rules out the others."""

import re

from .lexicon import either, pattern
from .vocabulary import NEGATION

LANGUAGES = """english spanish french german italian portuguese dutch swedish norwegian danish
    finnish polish czech russian ukrainian turkish greek arabic hebrew hindi urdu bengali chinese
    mandarin cantonese japanese korean vietnamese thai indonesian swahili welsh catalan romanian
    hungarian"""
_PROGRAMMING = """python typescript javascript java kotlin swift rust golang ruby php scala c# c++
    elixir haskell julia matlab perl dart"""
_OF_ANSWERS = r"answers?|repl(?:y|ies)|responses?|explanations?|messages|summaries|things|it|be"


def _each(words: str, before: str = "") -> dict[str, str]:
    return {word: before + re.escape(word) for word in words.split()}


# For each way, its values and the words for them.
_WAYS: dict[str, dict[str, str]] = {
    "units": {
        "metric units": r"metric|kilomet\w+|km|kilos|kg|grams|centimet\w+",
        "imperial units": r"imperial|miles|ounces|inches|lbs|cups",
    },
    "temperature scale": _each("celsius fahrenheit"),
    "spelling": {
        "British spelling": r"(?:british|uk) (?:spellings?|english)",
        "American spelling": r"(?:american|us) (?:spellings?|english)",
    },
    "clock": {
        "24-hour time": r"24[- ]?(?:h|hr|hour)",
        "12-hour time": r"12[- ]?(?:h|hr|hour)|am/pm",
    },
    "date format": {
        "ISO dates": r"iso(?: ?8601| dates?| format)|yyyy-mm-dd",
        "day-first dates": r"dd[/.-]mm\S*|day first",
        "month-first dates": r"mm[/.-]dd\S*|month first",
    },
    "answer length": {
        "short answers": rf"(?:{_OF_ANSWERS}) (?:\w+ )?(?:short|brief)(?:er)?|concise\w*|terse"
        rf"|briefly"
        rf"|(?:short|brief)(?:er)? (?:{_OF_ANSWERS}|version|please)|tl;?dr|succinct\w*",
        "detailed answers": rf"(?:long|detailed|thorough)(?:er)?,? (?:\w+ )?(?:{_OF_ANSWERS})"
        r"|in (?:more )?(?:detail|depth)",
    },
    "layout": {
        "bullet points": r"bullet\w*(?: points?)?",
        "tables": r"(?:as|in|into) (?:an? )?tables?|table (?:form\w*|please)|tabular",
        "numbered steps": r"numbered(?: \w+)?|step[- ]by[- ]step",
        "prose": r"prose|paragraphs",
    },
    "tone": {"a formal tone": r"formal(?:ly)?", "a casual tone": r"casual(?:ly)?|informal(?:ly)?"},
    "emoji": {"emoji": r"emojis?"},
    "indentation": {"tabs": "tabs", "spaces": "spaces"},
    "currency": {"euros": "euros?|eur", "dollars": "dollars|usd", "sterling": "gbp|sterling"},
    "file format": _each("pdf xlsx csv docx json yaml markdown excel"),
    "reply language": _each(LANGUAGES, "(?:in|to) "),
    "code language": _each(_PROGRAMMING),
}
WAYS = frozenset(_WAYS)
# These ways can differ from one subject to the next: reports as PDF, invoices as CSV.
PER_SUBJECT = frozenset({"file format", "code language", "layout", "currency", "tone"})
_CHOICES = [
    (way, value, pattern(rf"(?<!\w)(?:{words})s?(?!\w)"))
    for way, values in _WAYS.items()
    for value, words in values.items()
]
_FEATURES = either("""
    answers replies responses explanations summaries emoji emojis jargon disclaimers preamble
    preambles apologising apologizing apologies caveats dashes exclamation pleasantries filler fluff
    small_talk follow-up_questions follow_up_questions with_me to_me""")
ABOUT_ANSWERS = pattern(rf"\b{_FEATURES}\b")


def choices(text: str) -> list[tuple[str, str]]:
    """Each way that the text settles, with its value, such as ("emoji", "no emoji")."""
    found = sorted(
        (match.start(), way, value) for way, value, it in _CHOICES if (match := it.search(text))
    )
    return [
        (way, f"no {value}" if NEGATION.search(text[:start].rsplit(",", 1)[-1]) else value)
        for start, way, value in found
    ]
