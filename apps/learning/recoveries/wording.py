"""Picks the words of a recovery: the line that names the error, and the account of the fix."""

import re
from collections.abc import Sequence, Set

from apps.language.sentences import sentence_spans
from apps.language.terms import terms

LONGEST_ERROR, LONGEST_ACCOUNT = 180, 400

_NAMES_AN_ERROR = re.compile(
    r"\w(?:Error|Exception)\b(?: \[\w+\])?:|(?i:\b(?:error|fatal|panic)\b(?:\[\w+\]| \w+\d)?:)"
    r"|\bE(?!RROR)[A-Z]{5,}\b|\bERR_\w+"
)
_GIVES_A_CAUSE = re.compile(
    r"not found|no such|no module|no rule|denied|refused|rejected|cannot|can't|could ?n[o']t|unable"
    r"|missing|undefined|unknown|unsupported|invalid|already|does not|has no|is not|timed out",
    re.I,
)
_IS_TROUBLE = re.compile(r"error|fail|exception", re.I)
# True of any failure, or the source code and the hints that are printed around one.
_SAYS_LITTLE = re.compile(
    r"^(?:Traceback|During handling|File \"|at |raise |throw |except |hint:|help:|note:|==|[>#_^|-]"
    r"|\d+ +\||Exit code|make(?:\[\d+\])?: \*\*\* \[)|^(?:npm )?warn|Warning:|complete log"
    r"|could not compile|aborting due|\b\d+ (?:failed|errors?)\b|\bcode \w+$|while importing"
    r"|exit(?:ed with)? (?:code|status)",
    re.I,
)
_DECORATION = re.compile(r"\x1b\[[0-9;]*m|^\s*(?:E {2,}|npm (?:ERR!|error) |= note: )")
_MASK = re.compile(r"\[(?:redacted|forgotten|withheld)\b[^\]]*\]", re.I)
_FENCE = re.compile(r"```[\w-]*\n(.*?)\n?\s*```", re.DOTALL)
_MARKUP = re.compile(r"\*\*|^\s*(?:#+|[-*]|\d+\.)\s+", re.MULTILINE)
# What differs between two runs: a source position, the failing test, a time, an address.
_PLACE = re.compile(
    r"(?<!\S)[\w./@-]+\.[a-z]{1,5}(?::\d+|\(\d+,\d+\))[:\d]*|^(?:FAILED|ERROR) \S+ - |\bline \d+"
    r"|\b\d+(?:\.\d+)?m?s\b|\b0x\w+|\d{4}-\d\d-\d\d[T ][\d:.,]+Z?"
)
_FOLDERS = re.compile(r"(?<![\w.])/(?:[\w.@-]+/)+")  # each clone has its own
_QUOTED = re.compile(r"(?<!\w)['\"`‘]([^'\"`’]+)['\"`’]")
_LIST_ITEM = re.compile(r"(?:\d+[.)]|[-*])\s")
_MOST_LINES, _MOST_ERRORS = 400, 5
_PLAIN = 3  # the clarity of a line that is surely an error
_SAME_WORDS = 0.9


def error_line(output: str, *, only_if_plain: bool = False) -> str:
    return next(iter(error_lines(output, only_if_plain=only_if_plain)), "")


def error_lines(output: str, *, only_if_plain: bool = False) -> list[str]:
    """The clearest first. Without a line that tells of any trouble, the last will do."""
    lines = [_DECORATION.sub("", line[:1000]).strip() for line in output.splitlines()]
    lines = [line for line in lines if any(map(str.isalpha, line))]
    lines = lines[:_MOST_LINES] + lines[_MOST_LINES:][-_MOST_LINES:]
    is_traceback = "Traceback (most recent call last)" in output  # it ends with what was raised
    ranked = sorted(lines[::-1] if is_traceback else lines, key=_clarity, reverse=True)
    found = [line for line in ranked[:_MOST_ERRORS] if _clarity(line) >= _PLAIN]
    if not (found or only_if_plain):
        found = [line for line in ranked[:1] if _clarity(line) > 0] or lines[-1:]
    return [shortened(line, LONGEST_ERROR) for line in found]


def names_error(note: str, error: str) -> bool:
    """Where it was raised may differ, but hardly a word of it, and no name in quotes."""
    message, held = _words(_PLACE.sub(" ", error)), _words(note)
    names = _words(" ".join(_QUOTED.findall(error)))
    return bool(message) and names <= held and len(message & held) >= _SAME_WORDS * len(message)


def without_places(error: str) -> str:
    return " ".join(_PLACE.sub(" ", error).split())


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", _FOLDERS.sub("", text).casefold()))


def _clarity(line: str) -> int:
    signs = (_NAMES_AN_ERROR, 3), (_GIVES_A_CAUSE, 2), (_IS_TROUBLE, 1), (_SAYS_LITTLE, -5)
    return sum(weight for pattern, weight in signs if pattern.search(line))


def passage(text: str, about: Set[str]) -> tuple[int, str]:
    """How well the best run of sentences matches these terms, and that run word for word."""
    spans = sentence_spans(text[: 20 * LONGEST_ACCOUNT])
    fenced = [match.span() for match in _FENCE.finditer(text)]
    spans = sorted([*fenced, *(it for it in spans if not _within(it, fenced))])
    shared = [about & set(terms(text[start:end])) for start, end in spans]
    is_code = ["`" in text[start:end] for start, end in spans]
    best = 0, text[slice(*spans[0])] if spans else ""
    for first, (start, end) in enumerate(spans):
        if not (shared[first] or (is_code[first] and not any(shared))):
            continue
        last, opens_a_list = first, text[start:end].endswith(":")
        for later in range(first + 1, len(spans)):
            is_another_item = _LIST_ITEM.match(text, spans[later][0]) and not opens_a_list
            if spans[later][1] - start > LONGEST_ACCOUNT or (is_another_item and not shared[later]):
                break
            opens_a_list |= text[slice(*spans[later])].endswith(":")
            # The sentence after the one that names the trouble is the likeliest to say what helps.
            goes_on = later == first + 1 and "\n" not in text[end : spans[later][0]]
            if shared[later] or is_code[later] or goes_on or text[spans[later - 1][1] - 1] == ":":
                last = later
        score = len(set().union(*shared[first : last + 1])) + any(is_code[first : last + 1])
        if score > best[0]:
            best = score, text[start : spans[last][1]]
    return best[0], best[1][: 2 * LONGEST_ACCOUNT]


def _within(span: tuple[int, int], others: Sequence[tuple[int, int]]) -> bool:
    return any(start <= span[0] < end for start, end in others)


def shortened(text: str, most: int) -> str:
    """On one line and cut between words. A note may hold no mask, so one becomes a gap."""
    line = " ".join(_MASK.sub("…", text).split())
    return line if len(line) <= most else f"{line[:most].rsplit(' ', 1)[0]} …"


def prose(markdown: str) -> str:
    inline = _FENCE.sub(lambda block: f"`{'; '.join(block[1].strip().splitlines())}`", markdown)
    return shortened(_MARKUP.sub("", inline), LONGEST_ACCOUNT + 20)
