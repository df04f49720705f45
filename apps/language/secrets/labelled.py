"""Keys and numbers that look like any other, and are secret because of what they are called."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .spans import ENDS_A_PHRASE, LABEL_START, Kind, Secret, is_placeholder

_LONGEST_LABEL = 24
_LONGEST_VALUE = 8192
_OWNER = re.compile(
    r" (?:for|to|on|of|at|from|in|with|i|we)(?: [\w'’.@-]{1,30}){1,6}?"
    r"(?= (?:is|was|are)\b| ?[:=,-])",
    re.I,
)
_ASIDE = r"(?: ?\([^()\n\x1f]{1,40}\))?"
_LINK = (
    r"(?:[ \t\"'`*:=>#,.：是为は—–-]|\r?\n|\b(?:is|was|are|s|it['’]?s|now|to|be|will|should|still|"
    r"number|num|no|nr|code|value|here|ist|lautet|es|est)\b|['’]s\b){0,14}+"
)
_RANDOM = r"(?:(?<=[\"'])[^\s\"']{16,}+(?=[\"'])|[A-Za-z0-9_+/~][\w+/=.~!$%*-]{6,}+)"
_NUMBER = r"\d(?:[ .-]?\d){5,23}"
_SHORT_CODE = (
    r"(?:\d{3,5}[ -]\d{3,5}|\d{4,8}|\d\d?(?:[ -]\d\d?){2,7})(?![\w-]|[.,:/]\d| (?:of|times)\b)"
)
_ID = r"(?:[A-Za-z]{1,5}-?|(?-i:[A-Z]{2} ))?\d(?:[ .-]?\d|(?-i:[A-Z])|[a-z]\b){5,20}(?-i: [A-D]\b)?"
_CODE_THAT_WAS_SENT = re.compile(
    r"\bdigit code\b|\bcode(?= (?:that )?(?:(?:we|i)(?:['’]ve| have)?(?: just)? (?:sent|texted"
    r"|emailed)|you (?:just )?(?:got|received)|from (?:your|the) (?:authenticator|text|sms)))",
    re.I,
)
_UUID_OR_DATE = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\d.*", re.I)
_WORDS = re.compile(
    r"(?:[A-Z]?[a-z]+|[A-Z]+|v?\d{1,4})(?:[-_./]+(?:[A-Za-z][a-z]*|[A-Z]+|v?\d{1,4}))*"
)


def _is_random(value: str) -> bool:
    """Whether a value looks generated, unlike `expired`, `ERR-4012` or `config/keys.json`."""
    value = value.lstrip("~/.")
    if is_placeholder(value) or (value.isdigit() and len(value) < 16):
        return False
    if len(value) <= 256 and _WORDS.fullmatch(value) and not re.search("[A-Za-z]{20}", value):
        is_grouped = len(value) >= 16 and len(re.findall(r"[-_]\d{3}", value)) > 1
        return is_grouped or value.startswith(("sk-", "sk_"))
    return any(map(str.isdigit, value)) or len(value) >= 20


def _is_long_and_random(value: str) -> bool:
    return len(value) >= 16 and _is_random(value) and not _UUID_OR_DATE.fullmatch(value)


def _is_not_a_date(value: str) -> bool:
    return not re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d[.-]\d\d[.-]\d{4}|\d{4}-\d{4}", value)


@dataclass(frozen=True)
class _Rule:
    kind: Kind
    label: str
    value: str
    accepts: Callable[[str], bool] = bool


_RULES = (
    _Rule(
        Kind.API_KEY,
        r"(?:api|access|secret|account|auth|app|licen[cs]e|subscription|signing|encryption|master|"
        r"admin|service)[ _-]?key(?:[_-]?(?:id|base))?|(?:client|app|api|jwt|webhook)[ _-]?secret|"
        r"密钥|clave api",
        _RANDOM,
        _is_random,
    ),
    _Rule(Kind.PRIVATE_KEY, r"priv(?:ate)?[ _-]?key|私钥", _RANDOM, _is_long_and_random),
    _Rule(
        Kind.TOKEN,
        r"(?:access|auth|api|refresh|session|bot|bearer)[ _-]?token|bearer|"
        r"authorization\W{1,4}(?:basic|token)|(?<=_)(?:token|secret)|令牌",
        _RANDOM,
        _is_random,
    ),
    _Rule(
        Kind.TOKEN,
        r"token|secret|credentials?|pat|session[ _]?(?:id|cookie)|sig(?==)",
        _RANDOM,
        lambda value: len(value) >= 10 and _is_random(value),
    ),
    _Rule(
        Kind.API_KEY,
        r"(?<!public )(?<!public_)(?<!primary )(?<!foreign )(?<!cache )(?<!cache_)"
        r"(?<!idempotency.)(?<!partition )key",
        _RANDOM,
        _is_long_and_random,
    ),
    _Rule(
        Kind.RECOVERY_PHRASE,
        r"(?:seed|recovery|mnemonic|wallet|backup) (?:phrase|words)|mnemonic",
        r"(?:(?!(?:the|and|but|for|was|not|with|have)\b)[a-z]{3,8},? ){11,23}[a-z]{3,8}\b",
    ),
    _Rule(
        Kind.CARD_CODE,
        r"cv[vc]2?|csc|(?:card )?security code|(?:digits|code|numbers?) on the back|安全码",
        r"\d{3,4}(?![\w-])",
    ),
    _Rule(
        Kind.PIN,
        r"(?<!to )(?<!gpio )pin(?:[ _-]?(?:code|number))?(?! to\b(?! (?:my|the)))|puk|otp|passcode|"
        r"(?:door|gate|alarm|safe|lock|lockbox|unlock|keypad|garage|entry|access|security|"
        r"verification|recovery|backup|2fa|mfa|one[ -]time|login) (?:codes?|combination|combo)|"
        r"(?:code|combination) (?:for|to) (?:the|my|our) (?:\w{1,12} )?"
        r"(?:door|gate|alarm|safe|lock|lockbox|garage)|验证码|暗証番号|пин(?:-код)?",
        _SHORT_CODE,
    ),
    _Rule(Kind.PIN, r"pin(?= to \d{4})(?<=(?:my|he|ur) pin)", _SHORT_CODE),
    _Rule(
        Kind.CARD,
        r"(?<!loyalty )(?<!library )(?<!gift )card|visa|mastercard|amex|cc|tarjeta|kreditkarte|"
        r"卡号",
        r"\d(?:[ -]?\d){12,18}",
    ),
    _Rule(
        Kind.BANK_ACCOUNT,
        r"iban",
        r"[a-z]{2}\d\d(?: ?(?-i:[A-Z0-9]{4})){2,7}(?: ?(?-i:[A-Z0-9]{1,3})\b)?",
    ),
    _Rule(
        Kind.BANK_ACCOUNT,
        r"(?:bank|checking|savings|current|chequing) (?:account|acct|details)|"
        r"(?<!customer )(?<!aws )(?<!loyalty )(?:account|acct|acc|a/c)[ _]?(?:number|num|no|#)|"
        r"account(?= \d{6,17}\W{1,3}(?:and )?(?:routing|sort))|"
        r"routing|sort[ _-]?code|aba|bsb|clabe|kontonummer|n[uú]mero de cuenta|"
        r"银行账[号户]|口座番号",
        _NUMBER,
        _is_not_a_date,
    ),
    _Rule(
        Kind.BANK_ACCOUNT,
        r"(?:routing|sort code|bsb)[\w :#-]{6,30}[,;/]? (?:and )?(?:the |my )?(?:account|acct|acc)",
        _NUMBER,
    ),
    _Rule(
        Kind.NATIONAL_ID,
        r"ssn|social (?:security|insurance)|my social(?! sec| ins)|"
        r"national (?:insurance|id|identity)(?: card)?|"
        r"ni (?:number|no)|nino|nhs number|passport|driv(?:er['’]?s?|ing) licen[cs]e|"
        r"(?:id|identity|pan) card|(?:tax|taxpayer|government|citizen|resident) (?:id|file number)|"
        r"(?-i:SIN|TIN|NIE|PAN|NI|PPS)|itin|tfn|aadhaa?r|dni|nif|cpf|curp|bsn|pesel|nric|ppsn|"
        r"personnummer|steuer-?id|personalausweis(?:nummer)?|codice fiscale|s[ée]curit[ée] sociale|"
        r"pasaporte|身份证号?码?|"
        r"护照号?码?|マイナンバー|паспорт|снилс",
        _ID,
        _is_not_a_date,
    ),
)
_LABELS = [re.compile(rf"{LABEL_START}(?:{rule.label})(?![a-z])", re.I) for rule in _RULES]
_VALUES = [re.compile(rf"{_ASIDE}{_LINK}(?P<value>{rule.value})", re.I) for rule in _RULES]
_BARE_VALUES = [re.compile(rf"(?<![\w@.+/~-])(?:{rule.value})", re.I) for rule in _RULES]
_MAY_HOLD_A_VALUE = re.compile(r"\d|[A-Za-z+/_-]{20}|phrase|words|mnemonic")


def labelled_secrets(text: str) -> Iterator[Secret]:
    if not _MAY_HOLD_A_VALUE.search(text):
        return
    for rule, labels, values in zip(_RULES, _LABELS, _VALUES, strict=True):
        position = 0
        while label := labels.search(text, position):
            position = label.end()
            for start in _value_positions(text, label.end()):
                found = values.match(text, start, start + _LONGEST_VALUE)
                value = found["value"].rstrip(".!*") if found else ""
                if found and rule.accepts(value):
                    position = found.start("value") + len(value)
                    yield Secret(found.start("value"), position, rule.kind)
                    break
                if found:  # labels inside a rejected value need no second look
                    position = max(position, found.end() - _LONGEST_LABEL)


def labelled_answers(answer: str, question: str) -> Iterator[Secret]:
    """The values whose label stands in the question."""
    question = _CODE_THAT_WAS_SENT.sub("verification code", question)
    for rule, labels, values in zip(_RULES, _LABELS, _BARE_VALUES, strict=True):
        if any(ENDS_A_PHRASE.match(question, label.end()) for label in labels.finditer(question)):
            for found in values.finditer(answer):
                if rule.accepts(value := found[0].rstrip(".!*")):
                    yield Secret(found.start(), found.start() + len(value), rule.kind)


def _value_positions(text: str, label_end: int) -> Iterator[int]:
    """Right after the label, or after words that say whose it is: "for the staging bot is"."""
    yield label_end
    if owner := _OWNER.match(text, label_end):
        yield owner.end()
