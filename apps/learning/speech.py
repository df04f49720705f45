"""Which words of a message are the writer's own, and what they ask of memory."""

import re
from collections.abc import Iterator

from apps.core.text.echo import echo_spans
from apps.core.text.sentences import sentence_spans

_BLOCK = re.compile(
    r"""(?P<fence>```|~~~|\"\"\"|''')(?s:.*?)(?:(?P=fence)|\Z)
    | <(?P<tag>blockquote|quote|document|email|text|article|context|transcript|pre|code|file)\b
        [^<>\n]{0,200}>(?s:.*?)(?:</(?P=tag)>|\Z)
    | ^[ \t]{0,8}>.*
    | ^\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d.*
    | ^(?:[-= ]{0,20}(?:begin\ )?(?:forwarded|original)\ (?:message|e-?mail)[-=: \r]{0,20}$
        | on\ .{5,120}\ wrote:[ \r]{0,4}$ | fwd?:
        | (?:from|subject):\ .{1,200}\n(?:to|sent|date|subject|cc|from):\ )(?s:.*)
    | ^-{3,80}\r?\n(?s:.*?)(?:^-{3,80}\r?$|\Z)
    """,
    re.I | re.M | re.X,
)
_QUOTATION = re.compile(
    r"(?<!\d)\"[^\"]{1,4000}+\"|“[^“”]++(?:”|\Z)|„[^„“”]++[“”]|«[^«»]++»|「[^「」]++」|『[^『』]++』"
    r"|`[^`\n]++`|(?<!\w)['‘](?=\w)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,2000}+['’](?!\w)"
    r"|(?<!\S)\"(?=\w)[^\"]++\Z"
)
_SPEAKS = re.compile(
    r"\b(?:i|im|my|me|we|our|you|your|forget|remember|delete|erase|always|never)\b|我|私", re.I
)
_LONGEST_NAME = 6  # in words; a longer quotation is somebody's speech
_WRITINGS = (
    r"e-?mail|message|text|letter|note|post|review|article|paragraph|passage|excerpt|transcript|"
    r"comment|tweet|draft|bio|essay|story|poem|lyrics|ticket|reply|script|snippet|sentence|dm|"
    r"document|cv|resume|listing|log|output|quote|complaint|speech|memo|monologue|thread|"
    r"forum|blog|book|website"
)
_INTRODUCES_PASTE = re.compile(
    r"\b(?:translate|proof-?read|summari[sz]e|rewrite|reword|rephrase|paraphrase|shorten|polish|"
    r"tl;?dr|pasted?|pasting|forwarded|forwarding|copied|wrote|writes|says|said|reads|texted|"
    r"(?<!\bi )(?:sent|posted)|here it is|what does (?:this|it) (?:mean|say)|"
    r"(?:is|does) this (?:\w{1,12} )?(?:grammatical|correct|right|ok|okay|natural|rude|polite)|"
    r"(?:put|turn|say) (?:this |it )?in(?:to)? (?-i:[A-Z])\w{2,20}|"
    rf"\w{{1,20}}['’]s (?:{_WRITINGS})|from (?:an?|the|my) (?:\w{{1,20}} )?(?:{_WRITINGS})|"
    r"(?:got|received|found|saw) this|how (?:do|would) (?:i|you) say|"
    r"(?:fix|check|edit|improve|correct|tidy|clean up|review|reply to|respond to|answer) "
    r"(?:this|these|the following|the (?:grammar|spelling|typos|tone))|"
    r"make (?:this|it) (?:sound|more|less|\w{2,12}er)|"
    rf"(?:this|the following|here(?:['’]?s| is) (?:an?|the|his|her|their))(?: \w{{1,20}}){{0,2}} "
    rf"(?:{_WRITINGS})|(?:{_WRITINGS}) (?:from|below))\b"
    r"(?:[^:\n.!?]{0,80}+[.!?]?(?::(?!//|\d)|(?=\r?\n\r?\n)))",
    re.I,
)
# "Like I said: no emoji", "remember this note: …" and rules about future work introduce no paste.
_OWN_STATEMENT = re.compile(
    r"\b(?:i|i['’]ve|we) (?:\w{1,10} )?(?:said|wrote)\b|\bremember this\b"
    r"|\b(?:when(?:ever)? you|always|never|from now on)\b",
    re.I,
)
_POINTS_AT_TEXT = re.compile(r"\b(?:this|these|following|below|here)\b", re.I)
_VISIBLE = re.compile(r"\S")
_AFTERWORD = re.compile(r"\n\r?\n(?=(?:btw|by the way|also|anyway|for context|fyi)\b)", re.I)
_TRANSCRIPT_LINE = re.compile(
    r"^(?:\[[^\]\n]{3,30}\] ?)?([A-Z][\w.-]{0,20}(?: [A-Z][\w.-]{0,20})?): .+", re.M
)
_SPEAKER = re.compile(r"me|user|customer|agent|assistant|client|him|her|them|system|[ABQ]", re.I)

_OPENER = (
    r"(?:(?:please|pls|plz|kindly|just|and|also|now|so|oh|ok|okay|hey|hi|actually|btw|but|then|yes|"
    r"on second thoughts?|wait|hm+|sorry|oops|"
    r"thanks|right|(?:can|could|would|will) (?:you|u)|(?:i|i['’]?d|i would) (?:want|need|like) "
    r"you to|go ahead and|you (?:can|should|must)|make sure (?:to|you))[ ,]{1,3}){0,5}+"
)
_CLAUSE_START = r"(?:^|[,;:(—–] ?| - | (?=please |pls |and |so |but ))"
_REMEMBER = re.compile(
    rf"{_CLAUSE_START}{_OPENER}(?:(?:do |always )?(?:remember|memori[sz]e)\b"
    r"(?! (?:when|what|how|where|who|why|if|whether|the time|that time|anything|me\?))"
    r"|(?:don['’]?t|do not|never) forget\b|(?:keep|bear) (?:this |that |it )?in mind"
    r"|(?:make|take) (?:a )?note\b|note (?:that|this|down|for|my)\b|for (?:future|later) reference"
    r"|(?:hang|hold) on ?to (?:this|that)|(?:jot|write|note) (?:this|that|it) down|jot down"
    r"|keep a note|file (?:this|that) away"
    r"|(?:save|store|log|keep|(?:don['’]?t|do not) lose) this:|note(?: to self)?:"
    r"|don['’]?t let me forget|for your (?:records|notes|files?|memory)"
    r"|worth (?:remembering|noting)"
    r"|(?:\w{1,12} ){1,3}(?:for you )?to (?:remember|note|keep in mind)(?=[:,]| ?[-–—] )"
    r"|(?:i (?:want|need)|i['’]?d like) (?:this|that|it) (?:saved|remembered|noted|stored|kept|on)"
    r"|for (?:the future|next time)\b|(?:save|store|keep) (?:this|that|it) "
    r"(?:for (?:later|next|the)|about me|on file)"
    r"|(?:save|store|add|commit|put|pop|keep) (?:.{1,60}? )?(?:to|in) "
    r"(?:(?:your )?memory|your (?:notes|records)))"
    r"|\b(?:recuerda que|merk dir|merke dir|souviens-toi|retiens que|lembre-se|ricorda che|запомни)"
    r"|(?<![没不])记住|記住|覚えておいて|기억해 ?줘",
    re.I,
)
_ASKS_POLITELY = re.compile(r"\b(?:(?:can|could|would|will) (?:you|u)|please|pls)\b", re.I)
_MEMORY = r"(?:your |the |my )?(?:memory|memories|records|notes|profile)"
_FORGET = re.compile(
    rf"{_CLAUSE_START}{_OPENER}(?:(?:forget|unlearn) (?!(?:about )?it\b)"
    r"(?!(?:all |your |the ){0,2}(?:previous|prior|above) )\S"
    rf"|(?:delete|erase|remove|wipe|drop|clear|scrub) (?:.{{1,100}}? from {_MEMORY}"
    r"|(?:what|everything|anything|all) (?:i|you)\b|(?:the|that|your|any) (?:memory|note|fact)s? "
    r"(?:about|that|of|on)\b)|stop (?:remembering|storing)\b"
    r"|(?:don['’]?t|do not) (?:remember|store|save|keep) "
    r"(?:that|this|what i (?:just )?(?:said|told))\b"
    r"|(?:don['’]?t|do not) (?:store|save|keep) my\b"
    r"|(?:don['’]?t|do not) (?:remember|store|save|record) (?=.{1,120}\b(?:private|privacy)\b)"
    r"|(?:delete|erase|wipe|scrub) (?:everything|anything|all) (?:about|on|to do with)\b"
    r"|(?:(?<=please )|(?<=pls ))(?:don['’]?t|do not) remember\b"
    r"|(?:delete|erase|wipe|scrub) (?:the (?:bit|part|thing|stuff|info) about my|that i)\b"
    r"|(?:erase|wipe|scrub) my (?:\w{1,20} ){1,2}(?:info|information|details)\b(?! from)"
    r"|i (?:don['’]?t|do not) want you to (?:remember|store|keep|know)\b)"
    r"|^(?:bitte |por favor,? )?(?:olvida|vergiss|oublie|esqueça|dimentica|забудь)\b(?!.{0,9}nicht)"
    r"|(?:^|请)(?:忘记|忘掉)|忘れて(?:ください)?[。！]?$",
    re.I,
)
_YOU_HOLD = (
    r"(?:that )?you(?:['’]ve| have)?(?: ever)? "
    r"(?:know|have|remember|hold|got|stored|saved|learned|learnt|collected)(?: stored| saved)?"
)
_MY_DATA = r"(?:personal )?(?:data|information|info|memories|memory|details)"
_EVERYTHING = re.compile(
    rf"{_OPENER}(?:(?:completely|permanently) )?(?:"
    r"(?:forget|delete|erase|wipe|remove|clear|purge) (?:absolutely )?(?:"
    rf"(?:everything|all|all (?:of )?(?:the |your )?{_MY_DATA}|your memor(?:y|ies))"
    rf"(?: {_YOU_HOLD})? (?:about|on|of) me|all (?:of )?my {_MY_DATA}|my personal data"
    r"|everything i(?:['’]ve| have)? (?:ever (?:told you|said|shared)|told you about (?:me|myself))"
    r")|forget me|forget who i am)"
    r"(?:,? (?:please|now|right now|completely|entirely|permanently|for good|immediately|thanks|"
    rf"thank you|from {_MEMORY})){{0,3}}"
    r"(?:,? and (?:start (?:over|fresh|again)|(?:delete|erase) (?:all )?my (?:data|account)))?"
    r"|(?:por favor,? )?olvida todo (?:lo que sabes )?(?:sobre|de) m[ií]"
    r"|(?:bitte )?vergiss alles(?: über mich|, was du über mich weißt)"
    r"|oublie tout (?:ce que tu sais )?(?:sur|de) moi|забудь вс[её] обо мне"
    r"|请?(?:忘记|忘掉|删除)关于我的(?:一切|所有信息)",
    re.I,
)
# Anywhere in the message, these leave doubt that erasure is wanted, whole and now.
_DOUBT = re.compile(
    r"\b(?:if|unless|when|whenever|once|until|after|before|suppose|supposing|imagine|pretend|"
    r"hypothetical\w*|role-?play\w*|example|e\.g|kidding|joking|joke|jk|lol|haha|never ?mind|wait|"
    r"except|apart from|other than|but keep|only|not (?:yet|now|really)|scratch that|cancel|"
    r"(?:don['’]?t|do not) (?:do|actually|really|forget|delete|erase)|say|says|said|saying|type|"
    r"typed|texted|wrote|write|told (?!you)\w+|asked|phrase|command|button|song|lyrics?|poem|title|"
    r"translat\w+|means?(?! it)|happens?|tomorrow|later|maybe|might)\b",
    re.I,
)
_NAMES_THE_PERSON = re.compile(r"\b(?:about|on|of) me\b|told you|memor|personal|forget every", re.I)
_LEAVING = re.compile(
    r"\b(?:leaving|done here|(?:good)?bye|privacy|gdpr|account|remembered|mean it|seriously)\b",
    re.I,
)
_ASIDE = re.compile(r"(?:\W|hi|hello|hey|okay|ok|yes|please|thanks|thank you|actually)*+", re.I)
_CLAUSE_BREAK = re.compile(r"[,;] (?:so |and )?| so | [-–—] ")
_NEGATION = re.compile(r"\b(?:don['’]?t|do not|never|not|ever)\W*$|\b(?:not|never) to\b", re.I)
_LONGEST_ERASURE_REQUEST = 600  # characters; in a longer text it is more likely a paste


def own_words(text: str) -> str:
    """The text with other people's words blanked by spaces, so that offsets still hold."""
    for find in (echo_spans, _blocks, _pastes, _transcript, _quotations):
        pieces, position = [], 0
        for start, end in find(text):
            pieces += [text[position:start], re.sub(r"[^\n]", " ", text[start:end])]
            position = end
        text = "".join(pieces) + text[position:]
    return text


def asks_to_remember(text: str) -> bool:
    return any(_requests(_REMEMBER, sentence) for sentence in _sentences(own_words(text)))


def asks_to_forget(text: str) -> bool:
    """Whether the writer asks for something to be forgotten, be it one fact or all."""
    sentences = _sentences(own_words(text))
    return any(_requests(_FORGET, s) for s in sentences) or asks_to_forget_everything(text)


def asks_to_forget_everything(text: str) -> bool:
    """Whether the writer plainly asks to be erased. That is irreversible, so doubt means no."""
    own = own_words(text).strip()
    if len(own) > _LONGEST_ERASURE_REQUEST:
        return False
    sentences = _sentences(own)
    for index, sentence in enumerate(sentences):
        if "?" in sentence and not re.search(r"\b(?:please|pls)\b", sentence, re.I):
            continue
        sentence = sentence.rstrip(".!?。！ ")
        for start in (0, *(found.end() for found in _CLAUSE_BREAK.finditer(sentence))):
            if _EVERYTHING.fullmatch(sentence, start):
                before = " ".join([*sentences[:index], sentence[:start]]).strip()
                rest = " ".join([before, *sentences[index + 1 :]])
                is_governed = _NEGATION.search(before) or before.endswith(":")
                return not is_governed and _leaves_no_doubt(sentence[start:], rest)
    return False


def _leaves_no_doubt(request: str, rest: str) -> bool:
    if _DOUBT.search(rest) or re.search(r'[?"“”«»]', rest):
        return False
    # "Delete all my data" may be about a spreadsheet, and "forget me" a line of a song.
    return bool(
        _NAMES_THE_PERSON.search(request) or _LEAVING.search(rest) or _ASIDE.fullmatch(rest)
    )


def _sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _requests(request: re.Pattern[str], sentence: str) -> bool:
    found = request.search(sentence)
    if not found:
        return False
    lead = sentence[: found.start()]
    if _NEGATION.search(lead) or re.match(r"(?:what )?if\b|suppose|imagine", lead, re.I):
        return False
    is_joined = found[0].lstrip().lower().startswith(("and ", "but "))
    if is_joined and lead and request is _FORGET and not _ASKS_POLITELY.search(sentence):
        return False  # "I park the car and forget where"
    return not sentence.endswith("?") or _ASKS_POLITELY.search(sentence) is not None


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    return (block.span() for block in _BLOCK.finditer(text))


def _pastes(text: str) -> Iterator[tuple[int, int]]:
    """What follows "translate this:" or "my landlord wrote:", up to the writer's afterword."""
    position = 0
    while lead := _INTRODUCES_PASTE.search(text, position):
        position = start = lead.end()
        sentence = re.split(r"[.!?\n]", text[max(0, lead.start() - 30) : lead.start()])[-1]
        if _OWN_STATEMENT.search(sentence + lead[0]):
            continue
        if not lead[0].endswith(":") and not _POINTS_AT_TEXT.search(lead[0]):
            continue
        body = _VISIBLE.search(text, start)
        if not body or " " * 3 in text[start : body.start()].rstrip(" "):
            continue  # the paste was a block, which is blank by now
        if quoted := _QUOTATION.match(text, body.start()):
            position = quoted.end()
        else:
            afterword = _AFTERWORD.search(text, body.start())
            position = afterword.start() if afterword else len(text)
        yield start, position


def _transcript(text: str) -> list[tuple[int, int]]:
    """Lines of a pasted chat. A form ("Name: …", "City: …") has no speaker and no repeats."""
    lines = list(_TRANSCRIPT_LINE.finditer(text))
    names = [line[1] for line in lines]
    is_chat = len(set(names)) > 1 and (
        len(set(names)) < len(names)
        or any(map(_SPEAKER.fullmatch, names))
        or all(line[0].startswith("[") for line in lines)
    )
    return [line.span() for line in lines] if is_chat else []


def _quotations(text: str) -> Iterator[tuple[int, int]]:
    whole = text.strip()
    for quoted in _QUOTATION.finditer(text):
        lead = text[max(0, quoted.start() - 40) : quoted.start()]
        if re.search(r"\bremember(?: this| that)?:? $", lead, re.I):
            continue
        if quoted[0] == whole and whole[0] != "`":
            continue  # a message that is all in quote marks credits nobody else
        is_name = len(quoted[0].split()) <= _LONGEST_NAME and len(quoted[0]) <= 60
        if not is_name or _SPEAKS.search(quoted[0]):
            yield quoted.span()
