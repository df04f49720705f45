"""Secrets that no label stands next to: "punch 71539 at the door", "is 7391 a bad PIN?".

The search starts from a value's shape and looks for cues around it. The more everyday the shape,
the more cues it takes, and a harmless name that stands nearer than any cue keeps the value.
"""

import re
from collections.abc import Iterator

from . import cues, labels
from .labelled import is_quantity_or_date
from .numbers import is_phone_number
from .passwords import is_something_else
from .spans import Kind, Secret
from .surroundings import Passage, Place, answers_with_a_postcode, is_postcode

_WORD_START = re.compile(r"(?<![^\s(\"'“‘«`\u0600-\u1dff\u3000-\ud7af，：])[A-Za-z\d@#$*]")
_ENDS = r"(?=[.,;:?!)\"'”’»`]{0,3}(?:\s|$)|[\u0600-\ud7af，！？])"
_VALUE = re.compile(
    r"(?:(?P<groups>(?:[A-Z\d]{2}-)?[A-Za-z\d]{4,6}(?:-[A-Za-z\d]{4,6}){1,11}"
    r"|[A-Z\d]{4,5}(?: [A-Z\d]{4,5}){1,12}|(?:[a-z2-7]{4} ){3,7}[a-z2-7]{4})"
    r"|(?P<number>\d\d?(?:[ -]\d\d?){2,4}|\d{3}[ -]\d{3}|[#*]?\d{3,8}[#*]?"
    r"|[A-Z]?\d{2,5}[A-Z]\d{0,4})"
    r"|(?P<word>[A-Za-z\d@#$][A-Za-z\d_@#$%^&*!+~.-]{5,78}[A-Za-z\d@#$%*!])"
    rf"){_ENDS}"
)
# Every value has a trace, which is much quicker to look for, and rare in prose.
_TRACE = re.compile(r"[\d@#$%^&*!](?:[\dA-Za-z]|(?<=[A-Za-z\d]{2}[\w.#-]\d)|(?<=\d)[ -]\d)")
_LONGEST_LEAD = 40  # characters from the start of a value to its trace
_YEAR_ROUND_OR_TIME = re.compile(r"19\d\d|20[0-4]\d|[1-9]\d*00|0[4-9][0-5][05]")
_WITH_A_SYMBOL = re.compile(
    r"(?=.*[a-z])(?=.*[A-Z\d])(?=.*\w[@#$%^&*!]+\w|.*\d[!#$*]$)(?!.*@.*\.).{8,}"
)
_WORD_AND_DIGITS = re.compile(r"(?=.*[a-z]{3})(?=.*\d)(?!\d+-?[a-z]+$)(?!.*\d\.\d).{8,}")
_PRODUCT_OR_SLUG = re.compile(
    r"[A-Z][A-Za-z-]+\d|[a-z_]+_[a-z]+\d|[a-z\d]+(?:[-.][a-z\d]+)+|[\da-f]+"
)
_WORD_AND_NUMBER = re.compile(r"[A-Za-z][A-Za-z_.-]{3,}\d{2,}")
_ONE_TIME_CODE = re.compile(r"\d{6}")
_DIGIT_BEFORE = re.compile(r"(?<=\d )")
_BASE32 = re.compile(r"[A-Z2-7]{16,}")
_CHANGE_OF_CLASS = re.compile(r"[A-Za-z]\d|\d[A-Za-z]")


def cued_secrets(text: str, flat: str) -> Iterator[Secret]:
    return _secrets(text, Passage(flat))


def cued_answers(answer: str, flat: str, question: str) -> Iterator[Secret]:
    """The values whose cues stand in the flattened question."""
    if not answers_with_a_postcode(flat, question):
        yield from _secrets(answer, Passage(flat, question))


def _secrets(text: str, passage: Passage) -> Iterator[Secret]:
    for found in _values(text):
        judge = _JUDGES[found.lastgroup or ""]
        place = passage.place(*found.span())
        if (kind := judge(found[0], place)) and not place.is_called_harmless():
            yield Secret(*found.span(), kind)


def _values(text: str) -> Iterator[re.Match[str]]:
    position = 0
    while trace := _TRACE.search(text, position):
        # In groups, the one with the first digit may not be the first.
        start = max(position, trace.start() - _LONGEST_LEAD)
        position = trace.end()
        for word in _WORD_START.finditer(text, start, trace.start() + 1):
            if (found := _VALUE.match(text, word.start())) and found.end() > trace.start():
                position = max(position, found.end())
                yield found
                break


def _number(value: str, place: Place) -> Kind | None:
    span = place.flat, place.start, place.end
    is_part = _DIGIT_BEFORE.match(place.flat, place.start)
    if is_part or is_quantity_or_date(*span) or not (kind := _kind_of_number(value, place)):
        return None
    is_sent = _ONE_TIME_CODE.fullmatch(value) and place.has(cues.SENDING)
    return kind if (is_sent or place.stands_alone()) and not is_postcode(*span) else None


def _kind_of_number(value: str, place: Place) -> Kind | None:
    if _YEAR_ROUND_OR_TIME.fullmatch(value):
        is_code = (place.has(cues.LOCK) and place.follows(cues.TYPING)) or (
            place.has(cues.KEYPAD, labels.PIN) and place.follows(cues.TYPING, cues.OPENING)
        )
    elif len(value) > 3:
        is_code = _is_a_code(value, place)
    elif place.has(labels.CARD_CODE):
        return Kind.CARD_CODE
    else:
        is_code = place.has(cues.LOCK) and place.follows(cues.OPENING)
    return Kind.PIN if is_code else None


def _is_a_code(value: str, place: Place) -> bool:
    if place.has_nearby(labels.PIN, labels.PASSWORD) or place.has(cues.KEYPAD):
        return True
    if place.has(cues.LOCK):
        if place.has(cues.TYPING, cues.OPENING, cues.ENTERING) or place.follows(cues.INSTRUMENT):
            return True
        if place.touches(cues.LOCK) and not place.passage.question:
            return True
    is_used = place.follows(cues.TYPING, cues.OPENING) or place.precedes(cues.OPENING)
    return (
        (place.has(cues.LOCKABLE) and is_used)
        or (place.has_nearby(cues.LOCKABLE) and place.has(cues.CRACKING))
        or (place.has(cues.ENTERING) and (is_used or place.follows(cues.INSTRUMENT)))
        or place.precedes(cues.ENTERING)
        or (place.has(cues.LOCKABLE) and place.follows(cues.ENTERING))
        or (len(value) > 4 and place.has(cues.SENDING))
        or (len(re.split("[ -]", value)) > 2 and place.follows(cues.COMBINATION))
    )


def _word(value: str, place: Place) -> Kind | None:
    if _BASE32.fullmatch(value) and place.has(cues.BACKUP):
        return Kind.RECOVERY_CODE
    has_symbol = _WITH_A_SYMBOL.fullmatch(value)
    if len(value) >= 16 and len(_CHANGE_OF_CLASS.findall(value)) > 4 and not has_symbol:
        return None if is_something_else(value) else _key(value, place)
    if not (has_symbol or _WORD_AND_DIGITS.fullmatch(value)) or is_something_else(value):
        return None
    if has_symbol:
        hints = (labels.PASSWORD, cues.ENTERING, cues.TYPING, cues.JOINING, cues.CRACKING)
        has_digit = any(map(str.isdigit, value))
        is_password = place.has_nearby(*hints) or (
            has_digit and place.has_nearby(cues.ABOUT_PASSWORDS)
        )
    elif place.is_a_name():
        is_password = False
    elif _PRODUCT_OR_SLUG.fullmatch(value):
        is_password = place.has(cues.ENTERING) and place.follows(cues.TYPING)
    else:
        is_password = (
            place.has_nearby(labels.PASSWORD, labels.LOGIN)
            or place.has(cues.CRACKING)
            or (place.has(cues.ENTERING, cues.JOINING) and _is_used(value, place))
            or (place.follows(cues.TYPING) and place.has(cues.ABOUT_PASSWORDS))
            or (place.follows(cues.REFUSING) and not value.islower())
        )
    return Kind.PASSWORD if is_password else None


def _is_used(value: str, place: Place) -> bool:
    """As opposed to just being mentioned."""
    is_made_up = bool(_WORD_AND_NUMBER.fullmatch(value)) and not place.passage.question
    return (
        place.has(cues.TYPING)
        or place.follows(cues.INSTRUMENT, cues.OPENING, labels.KEY)
        or place.precedes(cues.ENTERING)
        or (place.has(cues.ENTERING) and (place.is_stated() or is_made_up))
        or place.passage.asks_about(cues.JOINING)
    )


def _key(value: str, place: Place) -> Kind | None:
    """In one case only, it may as well be a hash or an id."""
    if place.is_a_name():
        return None
    is_used = place.has(cues.ENTERING) and place.touches(cues.INSTRUMENT, cues.OPENING)
    is_mixed = not (value.islower() or value.isupper() or value.startswith("0x"))
    hints = (labels.API_KEY, labels.KEY, labels.TOKEN, cues.ENTERING)
    return Kind.API_KEY if is_used or (is_mixed and place.has_nearby(*hints)) else None


def _groups(value: str, place: Place) -> Kind | None:
    groups = re.split("[ -]", value)
    has_digits = any(map(str.isdigit, value))
    is_even = len({len(group) for group in groups}) == 1 or (len(groups) > 3 and value.isupper())
    if not is_even or any(map(str.istitle, filter(str.isalpha, groups))):
        return _word(value, place) if " " not in value else None
    if not has_digits or all(map(_YEAR_ROUND_OR_TIME.fullmatch, groups)):
        return None
    if place.has_nearby(labels.RECOVERY_CODE, cues.BACKUP) and not is_phone_number(value):
        return Kind.RECOVERY_CODE
    return None


_JUDGES = {"groups": _groups, "number": _number, "word": _word}
