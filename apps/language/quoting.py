"""Which words of a message are the writer's own."""

import re
from collections.abc import Iterator

from apps.language.echo import echo_spans, merged
from apps.language.envelopes import tagged_spans
from apps.language.machine_text import footer_spans, output_spans, prefix_spans

# Tags that a harness puts around the person's own words, and those that only style them.
_OWN_TAG_NAME = re.compile(
    r"(?:(?:user|human|current|latest)[_-]?)?(?:query|message|input|prompt|request|question|task)"
    r"|user|feedback|answer|[abipu]|br|em|strong|span|div|[ou]l|li|body|html",
    re.I,
)
_OWN_TAG = re.compile(rf"</?(?:{_OWN_TAG_NAME.pattern})(?: [^<>]{{0,400}})?/?>", re.I)
_BLOCK = re.compile(
    r"(?P<fence>```|~~~|\"\"\"|''')(?s:.*?)(?:(?P=fence)|\Z)|^[ \t]{0,8}>.*"
    # All that follows the head of a forwarded or answered mail.
    r"|^(?:[-= ]{0,20}(?:begin )?(?:forwarded|original) (?:message|e-?mail)[-=: \r]{0,20}$|fwd?:"
    r"|on .{5,120} wrote:[ \r]{0,4}$"
    r"|(?=.{0,60}20\d\d\D)(?=.{0,80}\d:\d\d)(?=.{0,160}"
    r"(?:@|schr[ie]|e?[sé]cri|scritto|пи[сш]|写道))"
    r".{10,200}[:：][ \r]{0,4}$"
    r"|(?:from|von|de|da|van|od|från|fra|kimden|от|від|发件人|差出人) ?[:：].{1,200}\n"
    r"(?:[^\W\d]{1,12} ?[:：].{1,200}\n){2}"
    r"|(?:from|subject): .{1,200}\n(?:to|sent|date|subject|cc|from): )(?s:.*)",
    re.I | re.M,
)
_RULED_OFF = re.compile(r"^-{3,80}\r?\n(?s:.*?)(?:^-{3,80}\r?$|\Z)", re.M)
# A greeting below a line that leads up to it. Unlike a sign-off, a sentence follows it.
_LETTER = re.compile(
    r"(?<=[:?：？])\s{0,4}\n(?:[^\W\d][\w.]{0,20}+ ?){1,4}+,\r?\n\s{0,4}"
    r"(?=[^|@\n]{0,400}? [a-zà-я]{2,20}[^|@\n]{0,400}?[.!?](?:\s|$))(?s:.*)"
)
_QUOTATION = re.compile(
    r"(?<!\d)\"[^\"]{1,4000}+\"|“[^“”]++(?:”|\Z)|„[^„“”]++[“”]|«[^«»]++»"
    r"|»(?=\w)[^«»]++«|”(?=\w)[^“”]++”|「[^「」]++」|『[^『』]++』"
    r"|`[^`\n]++`|(?<!\w)['‘](?=\w)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,2000}+['’](?!\w)"
    r"|(?<!\S)\"(?=\w)[^\"]++\Z"
)
_SPEAKS = re.compile(
    r"\b(?:i|im|my|me|we|our|you|your|forget|remember|delete"
    r"|erase|always|never|ich|mein\w{0,2}|je|j"
    r"|mon|yo|mi|soy|eu|meu|io|sono|ik|mijn|я|меня|мо[йя])\b"
    r"|我|私|저는|나는|(?-i: [a-z]\w+ \w+[.!?]\W$)",
    re.I,
)
_LONGEST_NAME = 6  # in words; a longer quotation is somebody's speech
_LONGEST_TITLE = 9  # in words, of a line in a signature
_WRITINGS = (
    r"e-?mail|message|text|letter|note|post|review|article|paragraph|passage|excerpt|transcript|"
    r"comment|tweet|draft|bio|essay|story|poem|lyrics|ticket|reply|script|snippet|sentence|dm|"
    r"document|cv|resume|listing|log|output|quote|complaint|speech|memo|monologue|thread|"
    r"forum|blog|book|website"
)
_PASTE_ABROAD = (
    r"(?:übersetz|korrigier|tradu[cizk]|corri[gj]|correggi|riassum|vertaal|przetłumacz|перевед"
    r"|исправ)\w{0,6}|résume[rz]?|schrieb|schreibt|écrit|escribió|escreveu|scritto|написала?|пишет"
    r"|\w{0,12}(?:翻译|翻譯|润色|总结|翻訳|要約|添削|번역|요약)\w{0,12}"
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
    rf"(?:{_WRITINGS})|(?:{_WRITINGS}) (?:from|below)|{_PASTE_ABROAD})\b"
    r"(?:[^:：\n.!?]{0,80}+[.!?]?(?:[:：](?!//|\d)|(?=\r?\n\r?\n)))",
    re.I,
)
_MAY_INTRODUCE = re.compile(r"[:：\n]")
# "Like I said: no emoji", "remember this note: …" and rules about future work introduce no paste.
_OWN_STATEMENT = re.compile(
    r"\b(?:i|i['’]ve|we) (?:\w{1,10} )?(?:said|wrote)\b|\bremember this\b"
    r"|\b(?:when(?:ever)? you|always|never|from now on|immer|toujours|siempre|sempre|всегда)\b",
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
    finders = (echo_spans, _blocks, _tagged, footer_spans, _ruled_off, output_spans, _transcript)
    for find in (*finders, prefix_spans, _pastes, _quotations):
        pieces, position = [], 0
        for start, end in merged(find(text)):
            pieces += [text[position:start], re.sub(r"[^\n]", " ", text[start:end])]
            position = end
        text = "".join(pieces) + text[position:]
    return text


def _spans(text: str, *patterns: re.Pattern[str]) -> list[tuple[int, int]]:
    return [found.span() for pattern in patterns for found in pattern.finditer(text)]


def _blocks(text: str) -> list[tuple[int, int]]:
    return _spans(text, _BLOCK, _LETTER)


def _tagged(text: str) -> list[tuple[int, int]]:
    blocks = tagged_spans(text, lambda name: not _OWN_TAG_NAME.fullmatch(name))
    return [*blocks, *_spans(text, _OWN_TAG)]


def _ruled_off(text: str) -> Iterator[tuple[int, int]]:
    """A signature may be ruled off too, but it has no sentences."""
    for block in _RULED_OFF.finditer(text):
        longest = max(len(line.split()) for line in block[0].splitlines())
        if longest > _LONGEST_TITLE or re.search(r"\b(?:I|[Mm]y)\b", block[0]):
            yield block.span()


def _pastes(text: str) -> Iterator[tuple[int, int]]:
    """What follows "translate this:" or "my landlord wrote:", up to the writer's afterword."""
    if not _MAY_INTRODUCE.search(text):  # which spares most messages the slow pattern
        return
    position = 0
    while lead := _INTRODUCES_PASTE.search(text, position):
        position = start = lead.end()
        sentence = re.split(r"[.!?\n]", text[max(0, lead.start() - 30) : lead.start()])[-1]
        if _OWN_STATEMENT.search(sentence + lead[0]):
            continue
        if not lead[0].endswith((":", "：")) and not _POINTS_AT_TEXT.search(lead[0]):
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
