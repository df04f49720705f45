"""A last look at each note: grammar alone cannot tell a taste from a pleasantry."""

from . import lexicon, styles
from .findings import Finding
from .lexicon import ADVERB, either, pattern
from .meaning import Meaning
from .vocabulary import TASTE_VERBS

# Slots that only a rule for that very matter fills.
_SURE_SLOTS = {"occupation", "family", "pet", "diet", "allergy", "language"}
_POINTS_AWAY = pattern(r"""
    (?:\S+ ){1,6}(?:this|these|those)\b
    (?! (?:days|year|month|week|repo\w*|project|team|codebase|company|account
    |who|with|that|way))""")
_OWN = pattern(r"\b(?:i|im|my|our)\b")
_NO_PLEASANTRY = pattern(
    r"^(?:\w+ly )?(?:cannot|does not|hates|dislikes|avoids|prefers|refuses)\b|\bwhen(?:ever)? you\b"
)
# Every note of a taste opens alike, which would hide what it is a taste for.
_OPENING = pattern(rf"""
    ^(?:(?:is|has|does|not|{ADVERB}) )*
    (?:{either(TASTE_VERBS)}[sd]? |(?:passionate|into|an? \w+ (?:of|for))(?: about)? )?""")


def is_worth_keeping(finding: Finding, meaning: Meaning) -> bool:
    if not finding.text or finding.exclusive or finding.slot in _SURE_SLOTS:
        return True
    if finding.requested and _OWN.search(finding.quote):
        return True
    if _POINTS_AWAY.match(finding.text) and not finding.requested:
        return False
    if _is_particular(finding.text) or _NO_PLEASANTRY.search(finding.text):
        return True
    return not meaning.is_chatter(_OPENING.sub("", finding.text))


def _is_particular(text: str) -> bool:
    is_named = any(lexicon.is_name(it) or it[0].isdigit() for it in lexicon.words(text)[1:])
    return is_named or bool(styles.choices(text) or styles.ABOUT_ANSWERS.search(text))
