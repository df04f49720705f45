"""What programs wrap around a person's words: a harness's notices, another system's memories."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

_TAG = re.compile(
    r"<(?P<closes>/)?(?P<name>[A-Za-z][\w:-]{0,60}+)(?:\s[^<>]{0,400})?>"
    r"|\[(?P<ends>/|end (?:of )?)?(?P<title>[a-z][\w -]{2,40})\]",
    re.I,
)
_ENVELOPE = re.compile(
    r"(?:^|_)(?:\w{0,8}memor(?:y|ies)|mem0|recall(?:ed)?|reminders?|hindsight|zep|letta|honcho"
    r"|system|facts|entities|episodes|persona|env|environment|metadata|hook|notification|ide"
    r"|command|untrusted|retrieved)(?:_|$)|_(?:context|instructions)$"
    r"|^user_(?:summary|profile|info|information|preferences|rules|bio)$"
)
_PARAGRAPH_END = re.compile(r"\n[ \t\r]{0,8}\n|\Z")
_OF_THE_USER = r"(?:about|on|for|of|from) (?:the|this) (?:user|customer|person)"
_HEADING = (
    r"(?:(?:here are|these are|the following are|the|some|most|potentially|your) ){0,4}"
    r"(?:(?:(?:relevant|retrieved|recalled|stored|saved"
    r"|related|known|existing|user'?s?|past|previous"
    r"|long[ -]term|mem0|hindsight|zep|letta) ){0,3}(?:super)?memories"
    r"|(?:relevant|retrieved|recalled|user|mem0|hindsight|zep) memory|supermemory"
    r"|memory (?:context|recall|search results)|(?:retrieved|recalled) (?:facts|context|notes)"
    r"|(?:known user|relevant user) (?:facts|context)|relevant context(?= from)"
    rf"|[\w ]{{0,30}}(?:facts|information|context|knows?|remember|known) {_OF_THE_USER}"
    r"|relevante erinnerungen|(?:recuerdos|memorias|memórias) relevantes|souvenirs pertinents"
    r"|(?:相关|用户|长期)记忆|関連する記憶)"
    rf"(?: {_OF_THE_USER}| from [\w -]{{1,40}}| \([^()\n]{{1,80}}\)| (?:that|which) [\w ]{{1,50}})?"
)
_ITEM = r"[ \t]{0,8}(?:[-*•]|\d{1,3}[.)]|\[[^\]\n]{1,40}\]) .*+"
_BREAK = r"[ \t\r]{0,8}\n(?:[ \t\r]{0,8}\n)?"
_UNTAGGED = re.compile(
    # A list of memories under its heading, with any headings inside it.
    rf"^[ #*=\[-]{{0,12}}{_HEADING}[ *=\]:：-]{{0,12}}"
    rf"(?:{_BREAK}(?:(?:#.{{1,60}}|.{{1,60}}:){_BREAK}){{0,2}}{_ITEM}(?:\n  .*+)*+)++"
    r"(?:\n[ =\[-]{1,12}end\b.{0,40}$)?"
    # Data about the message, under a line that says so.
    r"|^.{0,60}\((?:untrusted|trusted)\b[^()\n]{0,60}\):\s{1,4}"
    r"(?:```(?s:.*?)(?:```|\Z)|.++(?:\n.++)*+)"
    r"|\[(?:system(?: note| message)?|message_id|memory|context): [^\[\]]{1,2000}+\]"
    r"|^system: \[\d.*|^facts and entities represent .*(?:\s{1,4}# .*)*+",
    re.I | re.M,
)
_HINT = re.compile(
    r"memor|trusted|\[|user|customer|person|retrieved|recalled|relevant|pertinent|记忆|記憶"
)


def envelope_spans(text: str) -> list[tuple[int, int]]:
    """They may overlap. A tag in a code block is part of the code."""
    spans = [it.span() for it in _UNTAGGED.finditer(text)] if _HINT.search(text.lower()) else []
    if "<" in text or "[" in text:
        fences = [fence.start() for fence in re.finditer("```", text)]
        tagged = tagged_spans(text, _is_an_envelope)
        spans += (span for span in tagged if bisect_right(fences, span[0]) % 2 == 0)
    return spans


def tagged_spans(text: str, is_wanted: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    """Each `<name>…</name>` or `[name]…[/name]`. One that is left open takes its paragraph."""
    opened: dict[str, re.Match[str]] = {}
    for tag in _TAG.finditer(text):
        name = re.sub("[ :-]", "_", tag["name"] or tag["title"].lower())
        if not is_wanted(name):
            continue
        if not (tag["closes"] or tag["ends"]):
            opened.setdefault(name, tag)
        elif first := opened.pop(name, None):
            yield first.start(), tag.end()
    reached = 0
    for name, tag in opened.items():
        start, end = tag.span()
        begins_a_line = tag["name"] and start >= reached and text[start - 1 : start] in ("", "\n")
        is_a_block = begins_a_line and ("_" in name or text.startswith(("\n", "\r"), end))
        if is_a_block and (gap := _PARAGRAPH_END.search(text, end)):
            reached = gap.start()
            yield start, reached


def _is_an_envelope(name: str) -> bool:
    """A name in mixed case, such as MemoryRouter, is a program's."""
    return (name.islower() or name.isupper()) and bool(_ENVELOPE.search(name.lower()))
