"""Secrets that give themselves away by their shape or checksum, whatever stands around them."""

import re
from collections.abc import Iterator

from .spans import Kind, Secret, is_placeholder

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----)[^\x1f])++-----END [A-Z0-9 ]{0,50}-----"
    r"|(?:(?:[ \t\r\n]|\\[nr])*+(?:(?:Proc-Type|DEK-Info|Version):.*+|[A-Za-z0-9+/=]{16,}+))++)"
)
_VENDOR_KEY = re.compile(
    r"""(?<![\w-])(?:
        sk-[\w-]{16,}+ | [srw]k_(?:live|test|prod)_\w{8,}+ | (?:sk|whsec|gsk|hf|r8|npm|ntn)_\w{24,}+
      | gh[pousr]_\w{20,}+ | github_pat_\w{20,}+ | gl(?:pat|rt|dt|ptt)-[\w-]{16,}+
      | (?:xox[a-z]|xapp)-[\w-]{10,}+ | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,}+
      | ya29\.[\w.-]{20,}+ | GOCSPX-[\w-]{20,}+ | SG\.[\w-]{16,}+\.[\w-]{16,}+
      | (?:pypi|xai|pplx|tvly|xkeysib|m0)-[\w-]{30,}+ | (?:shp(?:at|ss|ca|pa)|do[por]_v1)_\w{30,}+
      | (?:lin_api|dckr_pat|sbp|glsa|sntrys|mh[a-z]?)_[\w-]{24,}+ | hv[sb]\.[\w-]{24,}+
      | (?:dapi|SK|key-)[0-9a-f]{32}\b | ATATT[\w=-]{30,}+ | sq0(?:atp|csp)-[\w-]{20,}+
      | AGE-SECRET-KEY-1\w{40,}+ | \d{8,10}:AA[\w-]{30,}+ | [a-z]{2,12}_(?:live|secret)_\w{16,}+
    )""",
    re.X | re.A,
)
_TOKEN = re.compile(
    r"(?<![\w-])(?P<jwt>eyJ[\w-]{8,}+(?:\.[\w-]*+){1,3}\.[\w-]++)"
    r"|hooks\.slack\.com/services/(?P<slack>[\w/]{20,}+)"
    r"|discord(?:app)?\.com/api/webhooks/(?P<discord>[\w/-]{30,}+)",
    re.A,
)
_URL_PASSWORD = re.compile(r"://[^\s/:]{0,128}+:(?!\d{1,5}[?#,])([^\s/]{1,256})@(?=[\w\[])")
_DIGIT_GROUPS = re.compile(
    r"(?<![0-9A-Za-z_+-])(?<!\d\.)\d++(?:[ \u00a0.-]{1,3}\d++)*+(?![A-Za-z_])"
)
_DIGITS = re.compile(r"\d+")
_ISSUER = re.compile(
    r"4\d{15}(?:\d{3})?|4\d{12}|(?:5[0-8]|2[2-7]|35|6\d|8[12])\d{14}|62\d{15,17}"
    r"|3[47]\d{13}|3[0689]\d{12}"
)
_IBAN = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{2}\d\d(?=((?:[ -]?[A-Za-z0-9]){11,30}))", re.A)
_NATIONAL_ID = re.compile(
    r"""(?<![A-Za-z0-9_+-])(?:
        (?!000|666|9)\d{3}-\d\d-\d{4}                                     # United States
      | [A-CEGHJ-TW-Z]{2}\ ?\d\d\ ?\d\d\ ?\d\d\ ?[A-D]                    # United Kingdom
      | \d{3}\.\d{3}\.\d{3}-\d\d                                          # Brazil
      | [A-Z]{6}\d\d[A-EHLMPR-T]\d\d[A-Z]\d{3}[A-Z]                       # Italy
      | [1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{4}[\dX]           # China
    )(?![A-Za-z0-9_]|-\w)""",
    re.X,
)
# One in ten long numbers passes a card's checksum by chance, so its label gets a say.
_REFERENCE_LABEL = re.compile(
    r"(?:\b(?:order|invoice|tracking|ticket|ref|reference|serial|imei|sku|isbn|ean|part|case|"
    r"booking|parcel|shipment|transaction|phone|tel|call|timestamp|(?:user|trace|message)[ _]?id)"
    r"|订单号?)(?:\W{1,3}(?:number|no|id|code|is|was)){0,3}\W{0,4}$",
    re.I,
)


def shaped_secrets(text: str) -> Iterator[Secret]:
    for key in _PRIVATE_KEY.finditer(text):
        yield Secret(*key.span(), Kind.PRIVATE_KEY)
    for key in _VENDOR_KEY.finditer(text):
        if not key[0].replace("-", "_").isidentifier() or _has_entropy(key[0]):
            yield Secret(*key.span(), Kind.API_KEY)
    for token in _TOKEN.finditer(text):
        yield Secret(*token.span(token.lastgroup or 0), Kind.TOKEN)
    for url in _URL_PASSWORD.finditer(text):
        if not is_placeholder(url[1]):
            yield Secret(*url.span(1), Kind.PASSWORD)
    if _DIGITS.search(text):
        yield from _ibans(text)
        ids = (Secret(*found.span(), Kind.NATIONAL_ID) for found in _NATIONAL_ID.finditer(text))
        for number in (*_cards(text), *ids):
            if not _REFERENCE_LABEL.search(text, max(0, number.start - 40), number.start):
                yield number


def _has_entropy(key: str) -> bool:
    """Tell a key from a name with the same prefix, such as `sk-learn-compatible-estimators`."""
    parts = re.split(r"[-_]", key)
    return any(len(part) > 15 or not (part.isalpha() and part.islower()) for part in parts)


def _cards(text: str) -> Iterator[Secret]:
    """A card may share its run of digits with an expiry date, a code or another card."""
    for run in _DIGIT_GROUPS.finditer(text):
        groups = list(_DIGITS.finditer(text, *run.span()))
        first = 0
        while first < len(groups):
            taken = _card_length([group[0] for group in groups[first : first + 5]])
            if taken:
                yield Secret(groups[first].start(), groups[first + taken - 1].end(), Kind.CARD)
            elif len(groups[first][0]) > 3:
                break  # the middle of some longer number is no card
            first += taken or 1


def _card_length(groups: list[str]) -> int:
    """How many of the leading groups make up a card number; 0 when they make none."""
    for count in range(1, len(groups) + 1):
        if count > 1 and len(groups[count - 2]) not in (4, 6, 8):
            break
        digits = "".join(groups[:count])
        if _ISSUER.fullmatch(digits) and _passes_luhn(digits):
            return count
    return 0


def _passes_luhn(digits: str) -> bool:
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(value // 10 + value % 10 for value in weighted) % 10 == 0


_IBAN_LENGTHS = {
    country: length
    for length, countries in {
        15: "NO",
        16: "BE",
        18: "DK FI FO GL NL",
        19: "MK SI",
        20: "AT BA EE KZ LT LU XK",
        21: "CH HR LI LV",
        22: "BG BH CR DE GB GE IE ME RS VA",
        23: "AE GI IL IQ",
        24: "AD CZ ES MD PK RO SA SE SK TN VG",
        25: "PT",
        26: "IS TR",
        27: "FR GR IT MC MR SM",
        28: "AL AZ BY CY DO GT HU LB PL",
        29: "BR EG PS QA UA",
        30: "JO KW MU",
        31: "MT",
    }.items()
    for country in countries.split()
}


def _ibans(text: str) -> Iterator[Secret]:
    for found in _IBAN.finditer(text):
        length = _IBAN_LENGTHS.get(found[0][:2].upper())
        if not length:
            continue
        places = [at for at in range(*found.span(1)) if text[at].isalnum()][: length - 4]
        end = places[-1] + 1
        if len(places) < length - 4 or text[end : end + 1].isdigit():
            continue
        rearranged = "".join(text[at] for at in places) + found[0]
        if int("".join(str(int(character, 36)) for character in rearranged)) % 97 == 1:
            yield Secret(found.start(), end, Kind.BANK_ACCOUNT)
