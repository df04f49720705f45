"""Passwords, which have no shape of their own and are known by how people state them."""

import re
import sys
from collections.abc import Iterator

from ..letters import flattened
from ..skimming import matches
from . import labels
from .spans import ENDS_A_PHRASE, Kind, Secret, is_placeholder

_VERB = (
    r"(?:(?:['’]s|[,.:]? (?:it(?:['’]?s| is)|c['’]est)|,? "
    r"(?:is|was|(?:will|should|would|used to) be"
    r"|remains|ist|lautet|es|era|est|é|è|это|är|jest|adalah|là|είναι|هي|هو|היא|הוא|—))"
    r"(?: (?:now|still|just|simply|actually|currently|literally|always|set to|jetzt|ahora))*+[ :]"
    r"|(?: (?:has been|was|is|got))? (?:changed|set|reset|updated) to "
    r"| ?(?:就?是|[改设設][成为為]|为|為|は|는|은|：)|[\u0e00-\u0e7f]{0,20}คือ)"
)
_WHOSE = (
    r"(?: (?:for|to|on|of|at|in|i|we|they|you|that|fürs?|vom|von|zum|de|del|della|da|do|du|di|para"
    r"|pour|per|van|voor|till|от|для|к|до|saya|của|שלי|الخاصة|μου)(?: [\w'’.@/-]{1,40}){0,6}?)??"
)
_ASIDE = r"(?: ?\([^()\n\x1f]{1,40}\))?"
_SAID = rf"{_WHOSE}{_ASIDE}{_VERB}[ \t\r\n]{{0,4}}"
_SAID_ABROAD = re.compile(rf"{_WHOSE} (?:to|on|je|er|este) ", re.I)  # "is" after a foreign label
_ASSIGNED = rf"(?:[\\\"'*\]]{{0,4}}|{_WHOSE}){_ASIDE} {{0,4}}(?::=|=>|->|[:=])\*{{0,2}}[ \t]{{0,8}}"
_LINKS = [re.compile(link, re.I) for link in (_SAID, _ASSIGNED)]
STATED = re.compile(f"{_SAID}|{_ASSIGNED}", re.I)
_CHANGED = re.compile(r"\b(?:chang|set|reset|updat|switch)\w{0,4}(?: \S{1,20}){0,3} $", re.I)
_TO = re.compile(rf"{_WHOSE} (?:to|as) ", re.I)
_ADJACENT = re.compile(
    r"[ \t]{1,4}(?:[-–—] )?|:?[ \t]{0,4}[\r\n]{1,4}[ \t]{0,8}|>(?=[^<\n]{1,128}</)"
)
# Not after a preposition, where "on iPhone15" or "in Safari17" names a product.
_CANDIDATE = re.compile(
    r"(?<![^\s(\"'“‘`\u0e00-\u0e7f\u3000-\ud7af，：])(?<!\bon )(?<!\bin )(?<!\bat )(?<!\bmy )"
    r"(?<!\bfrom )(?<!\bfor )(?<!\bthe )(?<!\bcalled )(?<!\bnamed )"
    r"[0-9A-Za-z_\u00c0-\u052f@#$%^&*!+~-]{6,64}+"
    r"(?=[.,;:?)\"'”’`]{0,3}(?:\s|$)|[\u0e00-\u0e7f\u3000-\ud7af，！])"
)
_PART = r"(?>[A-Z\d]+(?![a-z])|[A-Za-z]+\d*)"  # of a name
_MEETS_A_POLICY = re.compile(r"(?=.*[A-Z])(?=.*[a-z]{3})(?=.*\d)(?=.*[@#$%^&*!]).{8,}")
_LONGEST_CANDIDATE = 70  # with the punctuation after it
_REACH = 60  # characters on either side of the word "password"
_NAMED_BARE = re.compile(
    r"(?:\buser(?:name)?:? \S{1,64},? (?:and )?|\b(?:with|using) (?:the )?"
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
    r"(?![\u0e00-\ud7af])([^\W\d_]{2,24}?(?:[ -][^\W\d_]{2,24}){0,7}?)"
    r"(?=[.,;!?)]{0,3}(?:$|\r?\n)|[.,;!?)]\s| [-–—(]|[，。]|です|입니다"
    r"| (?:and|but|so|not|if|btw|by the way|in case|please|can|what"
    r"|how|is|i|ok|thanks|lol|und|aber|pero|mais)\b)"
)
_OTHER_FORMS = re.compile(
    r"(?<!\S)(?P<before>\S{4,64}) (?:is|as) (?:my|the|our|your)(?: [\w-]{1,20}){0,2}? "
    r"pass(?:word|code|phrase)\b(?! (?:manager|reset|hint|policy|field|vault|app))"
    r"|\bis (?P<rated>[^\s\"“]{6,64}|[\"“][^\"”\n]{6,64}[\"”]) an? (?:\w{1,12} ){1,2}"
    r"pass(?:word|code|phrase)(?= ?(?:$|[.,;!?\n]|(?:for|or|to) ))"
    r"|\b(?:log[ -]?in|sign[ -]?in|creds|credentials)\b[^\n\x1f/]{0,40}?(?: is| are| with|:) "
    r"[\w.@+-]{2,64}(?: ?/ ?|:| and )(?P<pair>[^\s/]{4,64})(?!\S)"
    r"|\b(?:us(?:e|ed|ing)|(?:went|go|going) with|chose"
    r"|picked|set) (?!(?:an?|the|my|it|th\w{2,3}) )"
    r"(?P<used>[^\W\d]{4,64}(?:[ -][^\W\d]{2,24}){0,7}?) as (?:my|our|the)(?: [\w-]{1,20}){0,2}? "
    r"pass(?:word|code|phrase)(?= ?(?:$|[.,;!?\n]|(?:for|on|and|but|is) |every))",
    re.I,
)
_MAY_BE_OTHER_FORM = re.compile(
    r" (?:[ai]s (?:my|the|our|your)|an? \w{1,12})(?: [\w-]{1,20}){0,2} pass(?:word|code|phrase)"
    r"|(?:log[ -]?in|sign[ -]?in|cred)[^\n/]{0,48}(?: is| are| with|:) "
    r"[\w.@+-]{2,64}(?: ?/|:| and )"
)
_NOT_A_PASSWORD = re.compile(
    r"https?://.*|www\..*|~?/.*/.*|[\w.+-]+@[\w-]+\.[a-z.]+|[\w-]+\.(?:com|org|net|io|txt|env|json|"
    r"ya?ml|py|js|html|php|conf|png|jpe?g|pdf|docx?|xlsx?|csv|zip|log)"
    r"|[A-Z]{1,6}-\d+|[A-Z]{1,2}\d{3,4}[a-z]{1,3}|0x[0-9A-Fa-f]+"
    r"|\d{4}-\d\d-\d\d|\d+(?:st|nd|rd|th|x)|"
    r"\d+\+?-[a-z-]+|(?i:1password|lastpass|keepass\w*|bitwarden|[2m]fa|base64|utf-?8|sha-?\d+|md5|"
    r"argon2\w*|[bs]crypt|pbkdf2|aes-?\d+|wpa\d|oauth2?|auth0|n/a|"
    r"(?:ms)?(?:office|windows|win|iphone|ipad|ios|android"
    r"|pixel|galaxy|chrome|safari|firefox|ubuntu|"
    r"python|error|http)\d+(?:pro|max)?)"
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
    ugly|silly|managers?|auth|login|prompts?|fields?|hash(?:es)?|hints?|policy|rules?|
    \w{2,}(?:ed|ing|(?<!f)(?<![eilo]l)(?<!li)ly|[ai]ble|ive|ous|less|ory|ary|nal|ial|ful|lete|[ae]nt|tion)|
    falsch|nicht|zu|sehr|leider|weg|neu|alt|kurz|lang|richtig|\w*(?:ge\w+(?:t|en)|sicher|gultig)|
    vergessen|schwach|muy|demasiado|nuev[ao]|larg[ao]|cort[ao]|debil|fuerte|facil|trop|pas|tres|
    faux|faible|bon|court|perdu|oublie|expire|bloque|muito|fraca|forte|curta|longa|troppo|molto|
    debole|lunga|\w*(?:corret+|correct|valid|segur|sicur|obligatori|obrigatori)[aeo]s?|
    \w{3,}(?:ad[ao]|id[ao]|at[ao]|ut[ao])|niet|fout|onjuist|verlopen|kwijt|zwak|nie|zle|
    bledne|\w*(?:prawidlow|poprawn)e|slabe|fel|glomt|forkert|vaara|vaarin|spatne|salah|lemah|sai|
    не\w*|\w{3,}(?:ыи|ии|ои|ел|ен|ыт)""",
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
    r"|(?:cual|quel|wie|qual|wat is|jakie|како|vad ar).{0,30}\Z",
    re.M,
)
# The same in languages where the verb may stand on either side.
ASKS_ABROAD = re.compile(
    r"\b(?:geben|gib|nennen?|saisi\w+|entrez|indiqu\w+|donnez|introdu[zc]\w+|ingres[ae]|escrib[ae]"
    r"|di[gm]\w{1,4}|inform[ea]|insira|inseri\w+|voer|geef|podaj|wpisz|введ\w+|назов\w+|укаж\w+"
    r"|напиш\w+|girin\w*|nedir|ange|zadejte|masukkan|nhap)\b(?<!digit)(?<!digits)(?<!digital)"
    r"|[输輸]入|提供|告[诉訴]|是什[么麼]|是多少|入力|教えて|입력|알려|أدخل|ما هي|הזן|दर्ज|बताए|กรอก"
)
_USER_NAME = re.compile(r"\b(?:user ?name|user id|e-?mail|login)\b", re.I)
_LEAD_IN = re.compile(
    r"(?:\s|(?:sure|ok|okay|yes|yeah|oh|um+|it['’]?s|it is|it was|that['’]?s|that would be|i think"
    r"|should be|es ist|es|c['’]est|é|это|here|here you go|try|use|make it|just)\b[,.:!]?(?=\s))*+",
    re.I,
)
_DECLINES = re.compile(
    r"(?:nope|nah|sure|yeah|thanks?|sorry|skip|cancel|stop|wait|done|dunno|idk|later|maybe|hello"
    r"|hold|hang|forget|rather|dont|cant|agent|human|pardon"
    r"|hmm+|nein|danke|gracias|merci|нет|забыла?)\b",
    re.I,
)


def stated_passwords(text: str, flat: str) -> Iterator[Secret]:
    named = [it for it in matches(labels.PASSWORD, flat) if not labels.is_qualified(flat, it)]
    position = 0
    for label in named:
        if label.start() >= position and (span := _value_after(text, label)):
            position = span[1]
            yield Secret(*span, Kind.PASSWORD)
    subjects = sorted(it.span() for it in (*named, *matches(labels.LOGIN, flat)))
    yield from _strong_words_nearby(text, flat, subjects)
    if re.search(r"[@#$%^&*!]\w{0,20}\d|\d\w{0,20}[@#$%^&*!]", text):
        accounts = [it.span() for it in matches(labels.ACCOUNT, flat)]
        for word in _strong_words_nearby(text, flat, accounts):
            if _MEETS_A_POLICY.fullmatch(text, word.start, word.end):
                yield word
    for found in _OTHER_FORMS.finditer(text) if any(matches(_MAY_BE_OTHER_FORM, flat)) else ():
        form = found.lastgroup or ""
        if form == "used":
            yield Secret(*found.span(form), Kind.PASSWORD)
        elif form == "rated":
            if (_is_odd(found[form]) or not describes(found[form])) and not is_something_else(
                found[form]
            ):
                yield Secret(*found.span(form), Kind.PASSWORD)
        elif span := _value_at(text, found.start(form), plain=False):
            yield Secret(*span, Kind.PASSWORD)


def _value_after(text: str, label: re.Match[str]) -> tuple[int, int] | None:
    """The firmer the link between label and value, the less the value must look the part."""
    end = label.end()
    if label[0].endswith(("words", "codes", "phrases")) and not text.startswith(":", end):
        return None
    links = [link.match(text, end) for link in _LINKS]
    if not re.search("pas|pw|key|code", label[0]):
        links.append(_SAID_ABROAD.match(text, end))
    if (to := _TO.match(text, end)) and _CHANGED.search(text, max(0, end - 60), label.start()):
        links.append(to)
    for link in filter(None, links):
        if span := _value_at(text, link.end(), plain=True):
            return span
    if not (adjacent := _ADJACENT.match(text, end)):
        return None
    is_named = _NAMED_BARE.search(text, max(0, end - 100), label.start()) is not None
    return _value_at(text, adjacent.end(), plain=is_named)


def _strong_words_nearby(text: str, flat: str, subjects: list[tuple[int, int]]) -> Iterator[Secret]:
    """However a sentence about a password is worded, a word that looks like one is taken for it."""
    searched = 0
    for first, last in subjects:
        start, searched = max(searched, first - _REACH), last + _REACH
        nearby = strong_words(text, flat, start, searched + _LONGEST_CANDIDATE)
        yield from (word for word in nearby if word.start < searched)


def strong_words(text: str, flat: str, start: int = 0, end: int = sys.maxsize) -> Iterator[Secret]:
    for word in _CANDIDATE.finditer(text, start, end):
        looks_the_part = _is_strong(word[0]) and not is_something_else(word[0])
        if looks_the_part and not labels.is_reference(flat, word.start()):
            yield Secret(*word.span(), Kind.PASSWORD)


def is_something_else(word: str) -> bool:
    """An address, a file, a product or a placeholder."""
    return bool(_NOT_A_PASSWORD.fullmatch(word.rstrip("!"))) or is_placeholder(word)


def password_answers(answer: str, flat: str, question: str) -> Iterator[Secret]:
    """The more plainly the question asks for a password, the less the answer must look the part."""
    named = list(labels.PASSWORD.finditer(question))
    if named or (labels.LOGIN.search(question) and not labels.REFERENCE.search(question)):
        yield from strong_words(answer, flat)
    asked = [it.start() for it in named if ENDS_A_PHRASE.match(question, it.end())]
    if not any(
        _ASKS_FOR.search(question, max(0, start - 80), start) or ASKS_ABROAD.search(question)
        for start in asked
    ):
        return
    starts = [word.start() for word in re.finditer(r"(?<![^\s:/是は])[^\s:/]", answer)]
    spans = [
        _value_at(answer, it, plain=False) for it in starts if not labels.is_reference(flat, it)
    ]
    if not any(spans) and (start := bare_answer_start(answer)) is not None:
        if _USER_NAME.search(question) and 0 < len(answer[start:].split()) <= 3:
            start = starts[-1] if starts else start
        spans = [_value_at(answer, start, plain=True)]
    yield from (Secret(*span, Kind.PASSWORD) for span in spans if span)


def bare_answer_start(answer: str) -> int | None:
    """After "sure, it's"; None when the answer declines."""
    lead_in = _LEAD_IN.match(answer)
    start = lead_in.end() if lead_in else 0
    return None if _DECLINES.match(answer, start) else start


def describes(word: str) -> bool:
    return bool(_DESCRIBES.fullmatch(flattened(word)))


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
    is_setting = plain and text[start - 1] == "=" and not labels.PASSWORD.search(value.lower())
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
    if re.fullmatch(r"(?:[A-Z][a-z]{2,}[-_])+\d+", value):
        return True
    if re.fullmatch(rf"[0-9a-f-]+|{_PART}(?:[-_]{_PART})+|\d+[a-zA-Z]+", value):
        return False
    has_digit, has_symbol = re.search(r"\d", value), re.search(r"\w[@#$%^&*!+~]+\w|\d[!#$*]", value)
    return bool(has_digit and (has_symbol or (len(value) > 6 and value != value.upper())))


def _are_arbitrary(words: list[str]) -> bool:
    """Tell "sunshine" and "correct horse battery staple" from "wrong" and "not working"."""
    if len(words) == 1:
        word = words[0]
        return len(word) > 3 and not describes(word) and not labels.PASSWORD.match(flattened(word))
    describing = list(filter(describes, words))
    return len(describing) * 4 <= len(words) and min(map(len, words)) > 2
