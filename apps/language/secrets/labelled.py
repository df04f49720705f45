"""Keys and numbers that look like any other, and are secret because of what they are called.

A value right after its label only needs the shape. One further on in the sentence must also be
nothing else: no order number, year, amount or phone number.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..skimming import Skim, matches
from . import labels
from .numbers import is_phone_number
from .spans import ENDS_A_PHRASE, MASKED, Kind, Secret, is_placeholder
from .surroundings import answers_with_a_postcode, is_postcode

_REACH = 64  # characters from a label to its value
_LONGEST_LABEL = 24
_LONGEST_VALUE = 8192

_RANDOM = r"(?<=[\"'])[^\s\"']{16,}+(?=[\"'])|[A-Za-z0-9_+/~][A-Za-z0-9_+/=.~!$%*-]{6,}+"
_ENDS = r"(?![A-Za-z0-9]|[-.,:/]\d)"
_NUMBER = rf"\d(?:[ .-]?\d){{5,27}}{_ENDS}"
_SPOKEN_DIGIT = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_SHORT_CODE = (
    rf"(?:{_SPOKEN_DIGIT}(?:,?[ -]{_SPOKEN_DIGIT}){{3,7}}"
    r"|(?:[A-Z]-?)?(?:\d{3,5}[ -]\d{3,5}|\d{4,8})|\d\d?(?:[ -]\d\d?){2,7}"
    rf"|(?=[A-Z\d]{{0,8}}\d[A-Z])[A-Z\d]{{5,10}})#?{_ENDS}"
)
_GROUPED_CODE = (
    r"(?:[A-Za-z\d]{4,8}(?:-[A-Za-z\d]{4,8}){1,11}|\d{3,6}(?: \d{3,6}){1,7}"
    rf"|[A-Z\d]{{4,5}}(?: [A-Z\d]{{4,5}}){{1,7}}|(?=[A-Za-z]{{0,20}}\d)[A-Za-z\d]{{6,40}}){_ENDS}"
)
_ID = (
    r"(?:(?:[A-Za-z]{1,6}-?|[A-Z]{2} )?\d(?:[ ./-]?\d|-?[A-Z]"
    r"|[a-z]\b){5,20}(?: [A-Z](?: \d{3})?\b(?<!I))?"
    r"|[a-z\d]{9,18})(?![A-Za-z0-9])"
)
_DATE = re.compile(
    r"(?:19|20)\d\d[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d|\d\d/\d\d(?:/?\d\d)?"
    r"|(?:19|20)\d\d-(?:19|20)\d\d|[0-3]\d [01]\d (?:19|20)\d\d"
)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_WORDS = re.compile(
    r"(?:[A-Z]?[a-z]+|[A-Z]+|v?\d{1,4})(?:[-_./]+(?:[A-Za-z][a-z]*|[A-Z]+|v?\d{1,4}))*"
)

_LINK = re.compile(rf"(?: ?\([^()\n]{{1,40}}\))?{labels.LINK}(?:1[.)] )?")
_WHOSE = re.compile(r" (?:for|to|on|of|at|from|in|with|i|we|fur|de|del|da|do|du|от|для) ")
_STATES = re.compile(rf"(?:{labels.IS}|\b(?:to|as|auf|a|para|на)\b)(?: (?:le|el|now))?\W{{0,4}}\Z")
_NEW_SENTENCE = re.compile(rf"[.!?。](?:\s|$)|\n\n|{MASKED}")
_REFERS_BACK = re.compile(r"\b(?:it's|its|it is|they are|they're|here)\W{0,4}\Z")
_MEASURES = re.compile(
    r"(?:[$€£¥₹]|\+[\d ()]{0,9}|\b(?:in|since|until|at|on|by|has"
    r"|had|have|of|than|about|lost|costs?|paid|error"
    r"|seit|desde|depuis|en|em|um|в|с)) ?\Z"
)
_UNIT = re.compile(
    r"[号號호](?![码碼])| ?(?:[$€£¥₹%円元원年년]|रुप|(?:times|of|euros?|dollars?"
    r"|pounds?|yen|usd|eur|gbp|kr|zl|руб\w*|год\w*"
    r"|lines|points|miles|km|ms|seconds|users|people|tokens|characters|street|st|road)\b)"
)
_NAMES_IT_AFTER = re.compile(
    r"[\"']? ?(?:(?<= )(?:is|was|as|ist|als|es|est|e|como"
    r"|comme|это|—) (?:[\w']{1,12} ){0,3}|是.{0,6})\Z"
)
_ANOTHER = re.compile(
    r"(?:[\s,;/|*•\"'`-]|\d\d?[.)] |\b(?:and|or|und|et|y|e|и)\b){1,12}+"
    r"(?:(?:but |the |my )?(?:new one|other one|now it|\w{1,12}'s|his|hers)(?: is|'s) |to )?| to "
)


def _is_random(value: str) -> bool:
    """Whether a value looks generated, unlike `expired`, `ERR-4012` or `config/keys.json`."""
    value = value.lstrip("~/.")
    if is_placeholder(value) or (value.isdigit() and len(value) < 16) or _DATE.match(value):
        return False
    if len(value) <= 256 and _WORDS.fullmatch(value) and not re.search("[A-Za-z]{16}", value):
        is_grouped = len(value) >= 16 and len(re.findall(r"[-_]\d{3}", value)) > 1
        return is_grouped or value.startswith(("sk-", "sk_"))
    return any(map(str.isdigit, value)) or len(value) >= 20 or value.endswith("=")


def _is_long_and_random(value: str) -> bool:
    return len(value) >= 16 and _is_random(value) and not _UUID.fullmatch(value)


def _is_a_code(value: str) -> bool:
    """Unlike "self-service", its groups hold a digit or a capital, or are of one length."""
    lengths = [len(group) for group in value.split("-")]
    return not value.replace("-", "").isalpha() or value.isupper() or len(set(lengths)) == 1


def _is_an_id(value: str) -> bool:
    return sum(map(str.isdigit, value)) >= 4


class _Rule(NamedTuple):
    kind: Kind
    label: re.Pattern[str]
    value: re.Pattern[str]
    accepts: Callable[[str], bool]
    is_vague: bool  # the label is also an everyday word, so the value must be stated outright


def _rule(
    kind: Kind,
    label: re.Pattern[str],
    value: str,
    accepts: Callable[[str], bool] = bool,
    is_vague: bool = False,
) -> _Rule:
    whole = re.compile(rf"(?<![A-Za-z0-9_@+/~])(?!//)(?<![A-Za-z0-9]-)(?<!\d\.)(?:{value})")
    return _Rule(kind, label, whole, accepts, is_vague)


_RULES = (
    _rule(Kind.API_KEY, labels.API_KEY, _RANDOM, _is_random),
    _rule(Kind.PRIVATE_KEY, labels.PRIVATE_KEY, _RANDOM, _is_long_and_random),
    _rule(Kind.TOKEN, labels.TOKEN, _RANDOM, lambda it: len(it) >= 10 and _is_random(it), True),
    _rule(Kind.RECOVERY_CODE, labels.RECOVERY_CODE, _GROUPED_CODE, _is_a_code),
    _rule(Kind.API_KEY, labels.KEY, _RANDOM, _is_long_and_random, True),
    _rule(Kind.CARD_CODE, labels.CARD_CODE, rf"\d{{3,4}}{_ENDS}(?! \d{{3}})"),
    _rule(Kind.PIN, labels.PIN, _SHORT_CODE),
    _rule(Kind.PASSWORD, labels.PASSWORD, rf"\d{{6,20}}{_ENDS}(?![@#$%^&*!_-])"),
    _rule(Kind.CARD, labels.CARD, rf"\d(?:[ -]?\d){{12,18}}{_ENDS}"),
    _rule(
        Kind.BANK_ACCOUNT,
        labels.BANK_ACCOUNT,
        rf"[A-Za-z]{{2}}\d\d(?: ?[A-Z0-9]{{4}}){{2,7}}(?: ?[A-Z0-9]{{1,3}}\b)?|{_NUMBER}",
    ),
    _rule(Kind.NATIONAL_ID, labels.NATIONAL_ID, _ID, _is_an_id),
)
_ACCOUNT_BESIDE_BANK_CODE = re.compile(
    rf"(?:routing|sort code|bsb|agencia|blz)[\w :#{MASKED}-]{{4,30}}[,;/]? (?:and )?(?:the |my )?"
    rf"(?:account|acc|conta|konto){labels.LINK}({_NUMBER})"
    rf"|account{labels.LINK}({_NUMBER})\W{{1,3}}(?:and )?(?:routing|sort|bsb)"
)
_MAY_HOLD_A_VALUE = re.compile(
    rf"\d|[A-Za-z+/_=-]{{14}}|[A-Za-z]{{4}}-[A-Za-z]{{4}}|{_SPOKEN_DIGIT},?[ -]{_SPOKEN_DIGIT}"
)


def labelled_secrets(text: str, flat: str) -> Iterator[Secret]:
    if not _MAY_HOLD_A_VALUE.search(text):
        return
    for rule in _RULES:
        skim, position = Skim(rule.label, flat), 0
        while label := skim.search(position):
            position = label.end()
            if labels.is_qualified(flat, label):
                continue
            found, position = _value_after(text, flat, label, rule)
            found = found or _value_before(text, flat, label, rule)
            while found:
                yield found
                position = max(position, found.end)
                found = _another(text, flat, found, rule)
    for account in matches(_ACCOUNT_BESIDE_BANK_CODE, flat):
        yield Secret(*account.span(account.lastindex or 0), Kind.BANK_ACCOUNT)


def labelled_answers(answer: str, flat: str, question: str) -> Iterator[Secret]:
    """The values whose label stands in the flattened question."""
    for rule in _RULES:
        if rule.kind is Kind.PIN and answers_with_a_postcode(flat, question):
            continue
        if any(ENDS_A_PHRASE.match(question, it.end()) for it in rule.label.finditer(question)):
            for found in rule.value.finditer(answer):
                if (secret := _accepted(found, flat, rule)) and not labels.is_reference(
                    flat, found.start()
                ):
                    yield secret


def is_quantity_or_date(flat: str, start: int, end: int) -> bool:
    return bool(_DATE.fullmatch(flat, start, end) or _UNIT.match(flat, end))


def _accepted(found: re.Match[str] | None, flat: str, rule: _Rule) -> Secret | None:
    value = found[0].rstrip(".!*") if found else ""
    if not found or _DATE.fullmatch(value) or _UNIT.match(flat, found.end()):
        return None
    end = found.start() + len(value)
    if rule.kind is Kind.PIN and is_postcode(flat, found.start(), end):
        return None
    return Secret(found.start(), end, rule.kind) if rule.accepts(value) else None


def _value_after(
    text: str, flat: str, label: re.Match[str], rule: _Rule
) -> tuple[Secret | None, int]:
    """Also says where to look on, since labels inside a rejected value need no second look."""
    start = position = label.end()
    link = _LINK.match(flat, start)
    linked = link.end() if link else start
    for near in rule.value.finditer(text, start, start + 2 * _REACH):
        if near.start() > start + _REACH:
            break
        found = rule.value.match(text, near.start(), start + _LONGEST_VALUE)
        if secret := _accepted(found, flat, rule):
            if secret.start <= linked:
                return (None if _is_the_verb(flat, label) else secret), position
            return (secret if _belongs(flat, label, secret, rule) else None), position
        if found and found.end() - found.start() > _REACH:
            position = found.end() - _LONGEST_LABEL
    return None, position


def _is_the_verb(flat: str, label: re.Match[str]) -> bool:
    """As in "pin it to 2024"."""
    has_object = label[0] == "pin" and flat.startswith((" to ", " the ", " it "), label.end())
    return has_object and not flat.endswith(("my ", "the ", "ur ", "card "), 0, label.start())


def _belongs(flat: str, label: re.Match[str], value: Secret, rule: _Rule) -> bool:
    """Whether a value some words after the label is what the label names."""
    gap, written = flat[label.end() : value.start], flat[value.start : value.end]
    is_stated = _STATES.search(gap)
    if _is_the_verb(flat, label) and not re.search(labels.IS, gap):
        return False
    if "://" in gap or (_NEW_SENTENCE.search(gap) and not _REFERS_BACK.search(gap)):
        return False
    if _RANDOM in rule.value.pattern and re.fullmatch(r"[a-z]{1,5}-?\d+|[a-z_]+=.+", written):
        return False  # a ticket, or another setting
    if rule.kind in (Kind.CARD, Kind.BANK_ACCOUNT) and labels.QUALIFIER.search(gap):
        return False
    if is_stated and _WHOSE.match(gap) and not re.search(r",| and | but ", gap):
        return True  # "the PIN for my order is"
    if rule.is_vague:
        return bool(_REFERS_BACK.search(gap)) or (gap.rstrip().endswith(":") and len(gap) < 30)
    if labels.REFERENCE.search(gap) or _MEASURES.search(gap) or is_phone_number(written):
        return False
    if not is_stated and re.search(r"\b(?:is|was|are) (?:in|at|on|with|under) ", gap):
        return False  # it says where the thing is
    if re.fullmatch(r"(?:19|20)\d\d", written):
        return bool(_REFERS_BACK.search(gap))
    is_elsewhere = re.search(r"\b(?:my|our) (?!\w+'s)\w+(?: \w+)? ?(?:is|:)? \Z", gap)
    return not (is_elsewhere and re.search(r",| and | but ", gap))


def _value_before(text: str, flat: str, label: re.Match[str], rule: _Rule) -> Secret | None:
    """As in "4821 is my PIN"."""
    start = max(0, label.start() - 2 * _REACH)
    link = _NAMES_IT_AFTER.search(flat, max(0, label.start() - 48), label.start())
    if link and ENDS_A_PHRASE.match(flat, label.end()):
        for found in rule.value.finditer(text, start, link.start()):
            if found.end() == link.start() and not labels.is_reference(flat, found.start()):
                return _accepted(found, flat, rule)
    return None


def _another(text: str, flat: str, last: Secret, rule: _Rule) -> Secret | None:
    """The next of a list of codes, or the one that takes its place."""
    if _RANDOM in rule.value.pattern or not (link := _ANOTHER.match(flat, last.end)):
        return None
    found = rule.value.match(text, link.end())
    return None if not found or is_phone_number(found[0]) else _accepted(found, flat, rule)
