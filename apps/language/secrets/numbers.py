"""Card, bank and id numbers that need no label, and the phone numbers that resemble them.

The libraries are imported when a number needs them, which spares an idle process 3 MB.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from types import ModuleType

from ..skimming import matches
from .labels import is_reference
from .spans import Kind, Secret

_DIGIT_GROUPS = re.compile(r"(?<![0-9a-z_+-])(?<!\d\.)\d++(?:[ .-]{1,3}\d++)*+(?![a-z_])", re.A)
_DIGITS = re.compile(r"[0-9]+")
_ISSUER = re.compile(
    r"4\d{15}(?:\d{3})?|4\d{12}|(?:5[0-8]|2[2-7]|35|6\d|8[12])\d{14}|62\d{15,17}"
    r"|3[47]\d{13}|3[0689]\d{12}"
)
_CODE_AFTER_EXPIRY = re.compile(
    r"[\s,;|]{1,4}(?:exp\w{0,7}[ .:]{1,3})?[01]\d ?[/|] ?"
    r"(?:20)?\d\d[\s,;|]{1,4}(?:code:? )?(\d{3,4})\b"
)
_IBAN = re.compile(r"(?<![a-z0-9])[a-z]{2}\d\d(?=((?:[ -]?[a-z0-9]){11,30}))", re.A)
# How each is written, and its module in stdnum. With no module the shape is telling enough, and a
# mistyped number is masked too.
_NATIONAL_IDS = [
    (r"(?!000|666|9)\d{3}-\d\d-\d{4}", ""),  # United States
    (r"[A-CEGHJ-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]", ""),  # United Kingdom
    (r"\d{3}\.\d{3}\.\d{3}-\d\d", ""),  # Brazil
    (r"[A-Z]{6}\d\d[A-EHLMPR-T]\d\d[A-Z]\d{3}[A-Z]", ""),  # Italy
    (r"[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{4}[\dX]", ""),  # China
    (r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d", ""),  # Mexico
    (r"\d\d[01]\d[0-3]\d-[1-4]\d{6}", ""),  # South Korea
    (r"784-\d{4}-\d{7}-\d", ""),  # United Arab Emirates
    (r"756\.\d{4}\.\d{4}\.\d\d", ""),  # Switzerland
    (r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d", "be.nn"),
    (r"\d\d?\.\d{3}\.\d{3}-[\dK]", "cl.rut"),
    (r"\d{6}/\d{4}", "cz.rc"),
    (r"\d{8}-?[A-Z]", "es.dni"),
    (r"[XYZ]-?\d{7}-?[A-Z]", "es.nie"),
    (r"\d{6}[-A]\d{3}[A-Y]", "fi.hetu"),
    (r"[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d", "fr.nir"),
    (r"(?<!\d )[2-9]\d{3} \d{4} \d{4}(?! \d)", "in_.aadhaar"),
    (r"[A-Z]{3}P[A-Z]\d{4}[A-Z]", "in_.pan"),
    (r"(?:19|20)?\d{6}-\d{4}", "se.personnummer"),
    (r"\d-\d{4}-\d{5}-\d\d-\d", "th.pin"),
]
_NATIONAL_ID = re.compile(
    rf"(?<![\w+/-])(?:{'|'.join(f'({shape})' for shape, _ in _NATIONAL_IDS)})(?!\w|-\w)", re.A
)
_PHONE_REGIONS = ("US", "GB", "DE", "FR", "ES", "BR", "IN", "AU", "JP")


def known_numbers(text: str, flat: str) -> Iterator[Secret]:
    if _DIGITS.search(flat):
        # One in ten long numbers passes a checksum by chance, so its label gets a say.
        for number in (*_ibans(text, flat), *_cards(flat), *_national_ids(text)):
            if not is_reference(flat, number.start):
                yield number


def is_phone_number(value: str) -> bool:
    """Whether it is one in a large country, and grouped as people there group it."""
    groups = _DIGITS.findall(value)
    if not re.fullmatch(r"0\d{9,11}|\d{2,5}(?:[ .-]\d{2,8}){1,4}", value, re.A):
        return False
    import phonenumbers

    for region in _PHONE_REGIONS:
        try:
            number = phonenumbers.parse(value, region)
        except phonenumbers.NumberParseException:
            continue
        if phonenumbers.is_valid_number(number):
            usual = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
            if groups in (_DIGITS.findall(usual), ["".join(_DIGITS.findall(usual))]):
                return True
    return False


def _national_ids(text: str) -> Iterator[Secret]:
    for found in matches(_NATIONAL_ID, text):
        _, module = _NATIONAL_IDS[(found.lastindex or 0) - 1]
        if not module or _stdnum(module).is_valid(found[0]):
            yield Secret(*found.span(), Kind.NATIONAL_ID)


def _cards(flat: str) -> Iterator[Secret]:
    """A card may share its run of digits with an expiry date, a code or another card."""
    for run in _DIGIT_GROUPS.finditer(flat):
        groups = list(_DIGITS.finditer(flat, *run.span()))
        first = 0
        while first < len(groups):
            taken = _card_length([group[0] for group in groups[first : first + 5]])
            if taken:
                end = groups[first + taken - 1].end()
                yield Secret(groups[first].start(), end, Kind.CARD)
                if code := _CODE_AFTER_EXPIRY.match(flat, end):
                    yield Secret(*code.span(1), Kind.CARD_CODE)
            elif len(groups[first][0]) > 3:
                break  # the middle of some longer number is no card
            first += taken or 1


def _card_length(groups: list[str]) -> int:
    """How many of the leading groups make up a card number; 0 when they make none."""
    for count in range(1, len(groups) + 1):
        if count > 1 and len(groups[count - 2]) not in (4, 6, 8):
            break
        digits = "".join(groups[:count])
        if _ISSUER.fullmatch(digits) and _stdnum("luhn").is_valid(digits):
            return count
    return 0


def _ibans(text: str, flat: str) -> Iterator[Secret]:
    """In capitals, the country's layout is enough, so that a mistyped one is masked too."""
    for found in matches(_IBAN, flat):
        length = _account_length(found[0][:2].upper())
        places = [at for at in range(*found.span(1)) if flat[at].isalnum()][:length]
        if not length or len(places) < length or flat[places[-1] + 1 : places[-1] + 2].isdigit():
            continue
        end = places[-1] + 1
        number = flat[found.start() : end]
        if text[found.start() : end].isupper():
            number = number[:2] + _stdnum("iban").calc_check_digits(number) + number[4:]
        if _stdnum("iban").is_valid(number, check_country=False):
            yield Secret(found.start(), end, Kind.BANK_ACCOUNT)


@cache
def _account_length(country: str) -> int:
    layout = _stdnum("numdb").get("iban").info(country)[0][1].get("bban", "")
    return sum(map(int, _DIGITS.findall(layout)))


def _stdnum(module: str) -> ModuleType:
    return import_module(f"stdnum.{module}")
