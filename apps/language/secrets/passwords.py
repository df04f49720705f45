"""Passwords, which have no shape of their own and are known by how people state them."""

import re
import sys
from collections.abc import Iterator

from .spans import ENDS_A_PHRASE, LABEL_START, Kind, Secret, is_placeholder

_HINT = re.compile(
    r"pass|pw|p/w|contraseña|senha|kennwort|wachtwoord|hasło|пароль|密[码碼]|パスワード|비밀번호"
    r"|log|sign|cred|wi-?fi|curl|mysql|identified by"
)
_LABEL = re.compile(
    rf"(?:{LABEL_START}|(?=password))(?:pass[ _-]?(?:word|phrase|code)|passw(?:or)?d|passwort|pwd?|"
    r"p/w|(?<!first )(?<!second )(?<!final )(?<!next )(?<!ing )pass(?=[\"']? ?[:=])|"
    r"(?:wi-?fi|admin|root|login|db) (?:pass|key|code)|contraseña|senha|"
    r"mot de passe|kennwort|wachtwoord|hasło|пароль|密[码碼]|パスワード|비밀번호)(?![a-z])",
    re.I,
)
_VERB = (
    r"(?:(?:['’]s|[,.:]? it(?:['’]?s| is)"
    r"|,? (?:is|was|will be|should be|would be|remains|ist|lautet|es|est|é|è|это))"
    r"(?: (?:now|still|just|simply|actually|currently|literally|always|set to))*+[ :]"
    r"|(?: (?:has been|was|is|got))? (?:changed|set|reset|updated) to "
    r"| ?(?:就?是|为|為|は|는|：))"
)
_WHOSE = (
    r"(?: (?:for|to|on|of|at|in|i|we|they|you|that|für|de|del|da|do|от)"
    r"(?: [\w'’.@/-]{1,40}){1,6}?)??"
)
_ASIDE = r"(?: ?\([^()\n\x1f]{1,40}\))?"
_STATED = re.compile(rf"{_WHOSE}{_ASIDE}{_VERB}[ \t\r\n]{{0,4}}", re.I)
_ASSIGNED = re.compile(
    rf"(?:[\\\"'*\]]{{0,4}}|{_WHOSE}){_ASIDE} {{0,4}}(?::=|=>|->|[:=])\*{{0,2}}[ \t]{{0,8}}", re.I
)
_CHANGED = re.compile(r"\b(?:chang|set|reset|updat|switch)\w{0,4}(?: \S{1,20}){0,3} $", re.I)
_TO = re.compile(rf"{_WHOSE} (?:to|as) ", re.I)
_ADJACENT = re.compile(
    r"[ \t]{1,4}(?:[-–—] )?|:?[ \t]{0,4}[\r\n]{1,4}[ \t]{0,8}|>(?=[^<\n]{1,128}</)"
)
_SUBJECT = re.compile(
    r"\b(?:pass ?(?:word|code|phrase)s?|passwd|pwd?|my pass|wi-?fi(?=:)|creds|credentials)\b", re.I
)
# Not after a preposition, where "on iPhone15" or "in Safari17" names a product.
_CANDIDATE = re.compile(
    r"(?<![^\s(\"'“‘`])(?<!\bon )(?<!\bin )(?<!\bat )(?<!\bmy )(?<!\bfrom )(?<!\bfor )(?<!\bthe )"
    r"[\w@#$%^&*!+~-]{7,64}+(?=[.,;:?)\"'”’`]{0,3}(?:\s|$))"
)
_LONGEST_CANDIDATE = 70  # with the punctuation after it
_REACH = 60  # characters on either side of the word "password"
_NAMED_BARE = re.compile(
    r"(?:\buser(?:name)?:? \S{1,64},? (?:and )?"
    r"|\b(?:remember|save|store)(?: my|:) (?:\w{1,20} )?)$",
    re.I,
)
# Nobody asks to have it remembered that a password is "excellent", unless that is the password.
_ENTRUSTS = re.compile(
    r"\b(?:(?<!n['’]t )(?<!nt )(?<!not )(?<!never )(?<!to )remember|memori[sz]e"
    r"|(?:don['’]?t|not) forget|note (?:that|down))\b",
    re.I,
)
_WHERE_OR_HOW = re.compile(
    r"(?:an?|the|my|not|in|on|at|under|\w+ed|kept|written|too|very|always|never|same|due)\b", re.I
)
_QUOTED = re.compile(
    r"\\?[\"“„«「]([^\"”“»」\n\x1f]{1,128}?)\\?[\"”“»」]|['‘`]([^'’`\n\x1f]{1,128})['’`]"
)
_VERDICT = re.compile(r"wrong|(?:in)?correct|(?:in)?valid|expired|weak|required|string", re.I)
_TOKEN = re.compile(
    r"(?:(?!</|&\w{1,20}=|;\w[\w ]{0,20}=)[^\s\u3000-\u9fff\uac00-\ud7af，；]){1,256}"
)
_PLAIN_WORDS = re.compile(
    r"([^\W\d_]{2,24}(?:[ -][^\W\d_]{2,24}){0,7}?)"
    r"(?=[.,;!?)]{0,3}(?:$|\r?\n)|[.,;!?)]\s| [-–—(]"
    r"| (?:and|but|so|not|if|btw|by the way|in case|please|can|what|how|is|i|ok|thanks|lol)\b)"
)
_OTHER_FORMS = re.compile(
    r"(?<!\S)(?P<before>\S{4,64}) (?:is|as) (?:my|the|our|your)(?: [\w-]{1,20}){0,2}? "
    r"pass(?:word|code|phrase)\b(?! (?:manager|reset|hint|policy|field|vault|app))"
    r"|\b(?:log[ -]?in|sign[ -]?in|creds|credentials)\b[^\n\x1f/]{0,40}?(?: is| are| with|:) "
    r"[\w.@+-]{2,64}(?: ?/ ?|:| and )(?P<pair>[^\s/]{4,64})(?!\S)"
    r"|\bcurl\b[^\n\x1f]{0,200}? (?:-u|--user) ?[\"']?[\w.@-]{1,64}:(?P<curl>[^\s\"']{1,128})"
    r"|\bmysql\w{0,5} [^\n\x1f]{0,100}?(?<= )(?-i:-p)(?P<mysql>\S{3,128})"
    r"|\buse (?!an? |the |my |it |th\w{2,3} )(?P<used>[^\W\d]{4,64}) as (?:my|our)"
    r"(?: [\w-]{1,20}){0,2}? pass(?:word|code|phrase)(?= ?(?:$|[.,;!\n]|for |on |every))"
    r"|\bidentified by '(?P<sql>[^'\n\x1f]{1,128})'",
    re.I,
)
_NOT_A_PASSWORD = re.compile(
    r"https?://.*|www\..*|~?/.*/.*|[\w.+-]+@[\w-]+\.[a-z.]+|[\w-]+\.(?:com|org|net|io|txt|env|json|"
    r"ya?ml|py|js|html|php|conf)|[A-Z]{1,6}-\d+|0x[0-9A-Fa-f]+|\d{4}-\d\d-\d\d|\d+(?:st|nd|rd|th|x)|"
    r"\d+\+?-[a-z-]+|(?i:1password|lastpass|keepass\w*|bitwarden|[2m]fa|base64|utf-?8|sha-?\d+|md5|"
    r"argon2\w*|[bs]crypt|pbkdf2|aes-?\d+|wpa\d|oauth2?|auth0|\w*(?:office|windows|iphone)\d+|n/a)"
)
_MEASURE = re.compile(r" (?:char|digit|letter|day|month|year|time|bit|byte|hashed|encrypted)", re.I)
# What is said about a password, as opposed to what it is.
_DESCRIBES = re.compile(
    r"""a|an|the|my|your|our|his|her|their|its|it|this|that|these|those|not|no|never|n?or|and|also|
    too|so|very|still|just|now|then|in|on|at|of|to|for|from|with|by|as|about|under|over|behind|
    inside|below|above|here|there|what|which|where|when|how|why|who|same|different|like|one|all|
    some\w*|any\w*|every\w*|no(?:thing|ne|where)|i|you|we|they|is|are|was|be|been|can|must|should|
    do|does|has|have|please|wrong|right|(?:in)?correct|(?:in)?valid|fine|ok|okay|good|bad|weak|
    strong|long|short|(?:in|un)?secure|(?:un)?safe|simple|complex|easy|hard|tough|old|new|blank|
    empty|gone|lost|due|up|out|off|down|dead|broken|stolen|hidden|forgotten|written|given|taken|
    shown|(?:un)?known|sent|set|reset|unset|kept|stuck|private|public|unique|random|ready|enough|
    stale|\w*(?:weak|strong|long|short|bett|easi|hard|saf)er|case|plain(?:text)?|default|fake|
    rubbish|crap|garbage|terrible|awful|stupid|dumb|important|alphanumeric|numeric|lowercase|
    uppercase|yes|str|string|text|char|varchar|bytes|bool|boolean|int|forgot|again|help|
    ugly|silly|\w{2,}(?:ed|ing|(?<!f)(?<![eilo]l)(?<!li)ly|[ai]ble|ive|ous|less|ory|ary|nal|ial|ful|lete|[ae]nt)|
    falsch|nicht|abgelaufen|incorrect[ao]|incorrecte|expiré|errada|muy|zu|trop|pas""",
    re.X | re.I,
)


# Before "password" in a question that wants the password itself, unlike "did you reset your".
_ASKS_FOR = re.compile(
    r"(?:(?<!when you )(?<!after you )(?<!did you )"
    r"\b(?:what(?:['’]?s| is| was| should| would you like)?|which|enter|provide|send|give|tell"
    r"|type|share|confirm|paste|choose|pick|set|supply|need|(?:i|we) (?:have|get)|reply with)\b"
    r"(?:(?!\b(?:when|if|to|after|with)\b)[\w ,'’*-]){0,60}"
    r"|^\W{0,4}(?:\d\W{1,4})?"
    r"(?:(?:and|now|(?:your|the)(?: [\w-]+)?|new|current|\w+ and) ){0,3})\Z"
    r"|(?:cu[aá]l|quel|wie|qual)\b.{0,30}\Z",
    re.I | re.M,
)
_USER_NAME = re.compile(r"\b(?:user ?name|user id|e-?mail|login)\b", re.I)
_LEAD_IN = re.compile(
    r"(?:\s|(?:sure|ok|okay|yes|yeah|oh|um+|it['’]?s|it is|it was|that['’]?s|that would be|i think"
    r"|should be|here|here you go|try|use|make it|just)\b[,.:!]?(?=\s))*+",
    re.I,
)
_DECLINES = re.compile(
    r"(?:nope|nah|sure|yeah|thanks?|sorry|skip|cancel|stop|wait|done|dunno|idk|later|maybe|hello"
    r"|hold|hang|forget|rather|dont|cant|agent|human|pardon|hmm+)\b",
    re.I,
)


def stated_passwords(text: str) -> Iterator[Secret]:
    if not _HINT.search(text.lower()):
        return
    position = 0
    while label := _LABEL.search(text, position):
        span = _value_after(text, label)
        position = span[1] if span else label.end()
        if span:
            yield Secret(*span, Kind.PASSWORD)
    yield from _strong_words_nearby(text)
    for found in _OTHER_FORMS.finditer(text):
        form = found.lastgroup or ""
        if form in ("before", "pair"):
            if span := _value_at(text, found.start(form), plain=False):
                yield Secret(*span, Kind.PASSWORD)
        elif not is_placeholder(found[form]):
            yield Secret(*found.span(form), Kind.PASSWORD)


def _value_after(text: str, label: re.Match[str]) -> tuple[int, int] | None:
    """The firmer the link between label and value, the less the value must look the part."""
    end = label.end()
    links = [_STATED.match(text, end), _ASSIGNED.match(text, end)]
    if (to := _TO.match(text, end)) and _CHANGED.search(text, max(0, end - 60), label.start()):
        links.append(to)
    for link in filter(None, links):
        if span := _value_at(text, link.end(), plain=True):
            return span
    if not (adjacent := _ADJACENT.match(text, end)):
        return None
    is_named = _NAMED_BARE.search(text, max(0, end - 100), label.start()) is not None
    return _value_at(text, adjacent.end(), plain=is_named)


def _strong_words_nearby(text: str) -> Iterator[Secret]:
    """However a sentence about a password is worded, a word that looks like one is taken for it."""
    searched = 0
    for subject in _SUBJECT.finditer(text):
        start, searched = max(searched, subject.start() - _REACH), subject.end() + _REACH
        nearby = strong_words(text, start, searched + _LONGEST_CANDIDATE)
        yield from (word for word in nearby if word.start < searched)


def strong_words(text: str, start: int = 0, end: int = sys.maxsize) -> Iterator[Secret]:
    for word in _CANDIDATE.finditer(text, start, end):
        is_other = _NOT_A_PASSWORD.fullmatch(word[0].rstrip("!")) or is_placeholder(word[0])
        if _is_strong(word[0]) and not is_other:
            yield Secret(*word.span(), Kind.PASSWORD)


def password_answers(answer: str, question: str) -> Iterator[Secret]:
    """The more plainly the question asks for a password, the less the answer must look the part."""
    labels = [it for it in _LABEL.finditer(question) if ENDS_A_PHRASE.match(question, it.end())]
    if labels or _SUBJECT.search(question):
        yield from strong_words(answer)
    if not any(_ASKS_FOR.search(question, max(0, it.start() - 80), it.start()) for it in labels):
        return
    starts = [word.start() for word in re.finditer(r"(?<![^\s:/])[^\s:/]", answer)]
    spans = [_value_at(answer, start, plain=False) for start in starts]
    if not any(spans):
        lead_in = _LEAD_IN.match(answer)
        start = lead_in.end() if lead_in else 0
        if _USER_NAME.search(question) and 0 < len(answer[start:].split()) <= 3:
            start = starts[-1] if starts else start
        spans = [] if _DECLINES.match(answer, start) else [_value_at(answer, start, plain=True)]
    yield from (Secret(*span, Kind.PASSWORD) for span in spans if span)


def _value_at(text: str, start: int, *, plain: bool) -> tuple[int, int] | None:
    """The password that starts here, if any. `plain` lets ordinary words be one."""
    if quoted := _QUOTED.match(text, start):
        group = quoted.lastindex or 0
        value = quoted[group]
        if is_placeholder(value) or value != value.strip() or _VERDICT.fullmatch(value):
            return None
        return quoted.span(group) if plain or _is_odd(value) else None
    token = _TOKEN.match(text, start)
    if not token or is_placeholder(token[0].rstrip(".,;")):
        return None
    value = token[0].rstrip(".,;:?)]}\"'")
    if _NOT_A_PASSWORD.fullmatch(value) or _MEASURE.match(text, token.end()):
        return None
    if _is_odd(value):
        return start, start + len(value)
    words = _PLAIN_WORDS.match(text, start) if plain else None
    if words and (_are_arbitrary(re.split("[ -]", words[1])) or _is_entrusted(words)):
        return words.span(1)
    is_setting = plain and text[start - 1] == "=" and not _LABEL.search(value)
    return (start, start + len(value)) if is_setting and len(value) > 3 else None


def _is_entrusted(words: re.Match[str]) -> bool:
    nearby = words.string[max(0, words.start() - _REACH) : words.end() + _REACH]
    return bool(_ENTRUSTS.search(nearby)) and not _WHERE_OR_HOW.match(words[1])


def _is_odd(value: str) -> bool:
    """Unlike a word: it has a digit, an inner symbol or an inner capital."""
    if len(value) < 4 or " " in value or not any(map(str.isalnum, value)):
        return False
    return re.search(r"\d|[@#$%^&*_+=~]|!\w|[a-z][A-Z]", value) is not None


def _is_strong(value: str) -> bool:
    """Letters and digits, but no hash and no name such as `build-2031` or `user_42`."""
    if re.fullmatch(r"[0-9a-f-]+|[A-Za-z\d]+(?:[-_](?:[A-Za-z]+|v?\d+))+|\d+[a-zA-Z]+", value):
        return False
    return bool(re.search("[a-z]", value) and re.search(r"\d", value))


def _are_arbitrary(words: list[str]) -> bool:
    """Tell "sunshine" and "correct horse battery staple" from "wrong" and "not working"."""
    if len(words) == 1:
        return (
            len(words[0]) > 3 and not _DESCRIBES.fullmatch(words[0]) and not _LABEL.match(words[0])
        )
    describing = [word for word in words if _DESCRIBES.fullmatch(word)]
    return len(describing) * 4 <= len(words) and min(map(len, words)) > 2
