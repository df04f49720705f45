"""Which words of a message are the writer's own."""

import re
from collections.abc import Iterator

from apps.language.echo import echo_spans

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


def own_words(text: str) -> str:
    """The text with other people's words blanked by spaces, so that offsets still hold."""
    for find in (echo_spans, _blocks, _pastes, _transcript, _quotations):
        pieces, position = [], 0
        for start, end in find(text):
            pieces += [text[position:start], re.sub(r"[^\n]", " ", text[start:end])]
            position = end
        text = "".join(pieces) + text[position:]
    return text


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
