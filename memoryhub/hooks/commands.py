"""What a shell command's output says of whether it failed."""

import re

_EXIT_CODE = re.compile(r"\A(?:Error: )?Exit code \d+\s*")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_NOT_RUN = re.compile(
    r"<tool_use_error>|The user doesn't want|\[Request interrupted|Permission (?:to use|for this)"
)
# After these, the exit code is that of another program.
_HIDES_ITS_EXIT = re.compile(r"\|\s*(?:tail|head|tee|grep|cat)\b|\|\|\s*(?:true|echo)\b|;\s*echo\b")
_SHOWS_FILES = re.compile(
    r"(?:cd \S+ && )?(?:cat|grep|rg|sed|tail|head|find|journalctl|git (?:log|diff|show|grep)"
    r"|gh|\w+(?: compose)? logs)\b"
)
_ERROR_LINE = re.compile(
    r"^(?:E {3}|FAIL(?:ED)?\b|npm (?:ERR!|error)|make(?:\[\d+\])?: \*\*\*|panic:|fatal:"
    r"|[\w.]*(?:Error|Exception)(?: \[\w+\])?:"
    r"|(?:\S+[:)] )?(?:fatal )?(?i:error)(?:\[\w+\]| \w+\d)?:"
    r"|.*: command not found$).*",
    re.MULTILINE,
)
_LONGEST = 4000
_MOST_LINES = 6


def was_not_run(output: str) -> bool:
    return bool(_NOT_RUN.match(output))


def failed_unseen(command: str, output: str) -> bool:
    """As `pytest | tail` does, which ends with 0 whatever became of the tests."""
    may_hide = _HIDES_ITS_EXIT.search(command) and not _SHOWS_FILES.match(command)
    return bool(may_hide and _ERROR_LINE.search(shortened(output)))


def shortened(output: str) -> str:
    """Its start and its end, and the first errors in between."""
    text = _COLOUR.sub("", _EXIT_CODE.sub("", output)) or output
    if len(text) <= _LONGEST:
        return text
    lines = [line[:500] for line in text.splitlines()]
    start, between, end = lines[:15], lines[15:-30], lines[15:][-30:]
    return "\n".join([*start, *list(filter(_ERROR_LINE.match, between))[:_MOST_LINES], *end])
