"""A tool's message as the call that it answers."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from apps.learning.recoveries.wording import error_line, shortened, without_places
from apps.learning.transcripts import Utterance

_LONGEST_COMMAND = 140
_JOINT = re.compile(r"&&|\|\|?|;|\n")
_REDIRECTION = re.compile(r"\d?>>?\s*(?:&\d|/dev/null)")
_ONLY_LOOKS = re.compile(
    r"(?:cd|ls|cat|head|tail|less|grep|rg|find|which|type|echo|printf|pwd|wc|tree|stat|file|true"
    r"|sleep|sort|awk|tee|ps|lsof|ss|netstat|env$|printenv|whoami|sed -n|command -v"
    r"|git (?:status|log|diff|show|branch$|remote -v)|(?:\S+ ){1,3}(?:list|ls|ps|show|logs|--help)"
    r"|\S+ (?:--version|-v|-V)$)(?:\s|$)"
)
_WRITES_A_FILE = re.compile(r">\s*[\w.~/]")
_SELECTS = re.compile(
    r"[^-=][^=]*[/.:]\w|(?:-[kt]|-run|--(?:filter|grep|deselect|ignore|collect))\b"
)
_INSTALLS = frozenset(("install", "add", "i", "ci", "sync", "get"))
_EDITS = re.compile(r"edit|write|replace|patch|create", re.I)


@dataclass(frozen=True)
class Call:
    place: int  # among the thread's utterances
    tool: str
    failed: bool
    output: str
    command: str = ""  # of a shell
    file: str = ""  # that was changed

    @classmethod
    def of(cls, place: int, said: Utterance) -> "Call":
        output, marker, given = said.text.rpartition("Called with: ")
        arguments = {}
        with suppress(ValueError, TypeError, RecursionError):
            arguments = dict(json.loads(given)) if marker else {}
        command = arguments.get("command") or arguments.get("cmd") or ""
        command = " ".join(map(str, command)) if isinstance(command, list) else str(command)
        file = str(arguments.get("file_path") or arguments.get("path") or "")
        return cls(
            place,
            said.name,
            said.tool_failed,
            output if marker else said.text,
            command="" if file else command,
            file=file if _EDITS.search(said.name) and command != "view" else "",
        )

    @cached_property
    def error(self) -> str:
        return error_line(self.output)

    @cached_property
    def signature(self) -> str:
        return without_places(self.error)

    @cached_property
    def deeds(self) -> list[str]:
        """The parts of the command that do more than look."""
        parts = (it.strip() for it in _JOINT.split(_REDIRECTION.sub("", self.command)))
        return [
            it for it in parts if it and (_WRITES_A_FILE.search(it) or not _ONLY_LOOKS.match(it))
        ]

    @cached_property
    def words(self) -> list[str]:
        """Without the options that only change how much is printed."""
        words = " ".join(self.deeds).split()
        return [it for it in words if not re.fullmatch(r"-[qvxs]+|--quiet|--verbose|--tb=.*", it)]

    @property
    def folders(self) -> list[str]:
        return re.findall(r"\bcd (\S+)", self.command)

    @property
    def shown(self) -> str:
        if self.command:
            command = re.sub(r"\s*\|\s*(?:tail|head)\b[^|&;]*$", "", self.command)
            return f"`{shortened(command.removesuffix(' 2>&1'), _LONGEST_COMMAND)}`"
        return f"editing {shortened(self.file, _LONGEST_COMMAND)}" if self.file else self.tool

    def repeats(self, failure: "Call") -> bool:
        if not failure.command:
            return self.tool == failure.tool
        return bool(self.words) and self.words in (failure.words, failure.deeds[-1].split())

    def varies(self, failure: "Call") -> bool:
        """Whether it tries the same in another way, as `python3 x.py` does after `python x.py`."""
        if not failure.command:
            return not (self.command or self.file)
        ours, theirs = set(self.words), set(failure.words)
        if not ours or (_INSTALLS & set(self.deeds[-1].split()) and not _INSTALLS & theirs):
            return False
        dropped = {it for it in theirs - ours if not it.startswith("-")}
        if failure.words[0] in dropped:  # another program, so its arguments must have stayed
            return len(dropped) == 1 and bool(ours & theirs - _INSTALLS)
        runs_less = ours > theirs or any("/" in it for it in dropped)
        if runs_less and self.words[0] == failure.words[0] and self._selects(ours - theirs):
            return False
        return all(word in failure.error for word in dropped)

    def _selects(self, added: set[str]) -> bool:
        """The tests that were picked may pass while the one that failed still does."""
        return "test" in self.command and len(self.deeds) == 1 and any(map(_SELECTS.match, added))
