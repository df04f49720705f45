"""Reads the training files, whose format `data/README.md` describes."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from apps.language.reader.clauses import question_in
from apps.language.reader.labels import ROLES, SENSITIVE, TOPICS

DATA = Path(__file__).parent / "data"
MARK = re.compile(r"\[\[([a-z0-9!+@= -]+): ?(.+?)\]\]", re.DOTALL)
LINE = re.compile(r"^.*\S.*$", re.MULTILINE)
THREAD = re.compile(r"^# [a-z]{2}$|^.*\S.*(?:\n(?!# [a-z]{2}$).*\S.*)*", re.MULTILINE)
FIELD = re.compile(r"(.+?)(?: \{(.+)\})? = (.+)")


@dataclass(frozen=True)
class Mark:
    start: int
    end: int
    label: str
    flags: frozenset[str]
    attribute: str = ""  # in a thread: "@city" gives it a value, and "=city" repeats that


@dataclass(frozen=True)
class Message:
    asked: str
    text: str
    marks: tuple[Mark, ...]

    def wording(self, mark: Mark) -> str:
        """As the clause would stand in a note."""
        question, quote = question_in(self.asked), self.text[mark.start : mark.end]
        return f"{question} {quote}" if question.endswith(("?", "？")) else quote


@dataclass(frozen=True)
class Field:
    description: str
    options: tuple[str, ...]
    values: tuple[str, ...]


@dataclass
class Example:
    folder: str
    language: str
    messages: list[Message]
    meant: list[Message] = field(default_factory=list)
    missed: list[Message] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)

    @property
    def is_held_out(self) -> bool:
        """One example in twenty is never trained on, so that thresholds can be chosen on it."""
        return zlib.crc32(self.messages[0].text.encode()) % 20 == 0

    @property
    def request(self) -> str:
        """The words that point at what is `meant`."""
        message = self.messages[0]
        marks = {mark.label: mark for mark in message.marks}
        mark = marks.get("forget") or marks.get("keep")
        return message.text[mark.start : mark.end] if mark else ""

    def statements(self) -> Iterator[tuple[str, Mark, list[str], list[str]]]:
        """Each note of a thread, with the earlier ones that it is tied to and those beside it."""
        current: list[tuple[str, str]] = []
        for message in self.messages:
            for mark in (it for it in message.marks if it.label in TOPICS):
                wording, name = message.wording(mark), mark.attribute[1:]
                tied = [text for text, its in current if name and its == name]
                yield wording, mark, tied, [text for text, _ in current if text not in tied]
                if mark.attribute.startswith("@"):
                    current = [it for it in current if it[1] != name]
                current.append((wording, name))


def lines(path: Path) -> Iterator[tuple[int, str, str]]:
    """Each example's line number, language and text."""
    language, text = "en", path.read_text(encoding="utf-8")
    for found in (THREAD if path.parent.name == "threads" else LINE).finditer(text):
        if re.fullmatch(r"# [a-z]{2}", found[0]):
            language = found[0][2:]
        else:
            yield text.count("\n", 0, found.start()) + 1, language, found[0]


def load() -> list[Example]:
    return [
        parse(path.parent.name, language, line)
        for path in sorted(DATA.glob("*/*.txt"))
        for _, language, line in lines(path)
    ]


def parse(folder: str, language: str, line: str) -> Example:
    if folder == "threads":
        return Example(folder, language, [_message(part) for part in line.split("\n")])
    if folder == "changes":
        messages = [_message(part) for part in line.split(" | ")]
        if len(messages) != 4 or any(len(message.marks) != 1 for message in messages):
            raise ValueError("four messages with one mark each are needed")
        return Example(folder, language, messages)
    said, _, rest = line.partition(" ==> ")
    example = Example(folder, language, [_message(said)])
    if folder == "fields":
        example.fields = [_field(part, example.messages[0]) for part in rest.split(" ;; ")]
    elif rest:
        meant, _, missed = rest.partition(" =/= ")
        example.meant = [_message(part) for part in meant.split(" | ")]
        example.missed = [_message(part) for part in missed.split(" | ") if part]
    return example


def _message(line: str) -> Message:
    asked, _, marked = line.replace("\\n", "\n").strip().rpartition(" >> ")
    text, marks, position = "", [], 0
    for match in MARK.finditer(marked):
        label, *flags = match[1].split()
        attribute = next((it for it in flags if it[0] in "@="), "")
        flags = [it for it in flags if it != attribute]
        if label not in ROLES or set(flags) - {"!", "+", *SENSITIVE}:
            raise ValueError(f"unknown labels: {match[1]}")
        text += marked[position : match.start()]
        marks.append(Mark(len(text), len(text) + len(match[2]), label, frozenset(flags), attribute))
        text += match[2]
        position = match.end()
    text += marked[position:]
    if not text or "[[" in asked + text or "]]" in text:
        raise ValueError("a mark is broken, or the message is empty")
    return Message(asked, text, tuple(marks))


def _field(part: str, message: Message) -> Field:
    match = FIELD.fullmatch(part.strip())
    if not match:
        raise ValueError(f"not a field: {part}")
    options = tuple(match[2].split("/")) if match[2] else ()
    values = () if match[3] == "-" else tuple(match[3].split(" && "))
    for value in values:
        if value not in (options or message.text):
            raise ValueError(f"{value!r} is not in the message or among the options")
    return Field(match[1], options, values)
