"""Rich Text Format.

The tables of control words are striprtf's. Its own reading is of no use here, since it gives
hidden, struck-out and raised text as if it were plain.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from striprtf.striprtf import charset_map, destinations, specialchars

from ..blocks import UNREAD_COMMENTS, UNREAD_OBJECTS, Gap, Outline, Paragraph, Part, Picture
from ..failures import ParseError, Reason
from ..lettering import PLAIN, Look, Run, box, is_symbol_font, shifted, shown
from ..lists import bullet
from ..results import Location
from ..tables import AS_ABOVE, AS_LEFT, read_grid

TOKEN = re.compile(
    r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}]+)", re.DOTALL
)
SHIFTS = {"super": 1, "up": 1, "sub": -1, "dn": -1, "nosupersub": 0}
CODE_PAGES = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}
# Groups whose text is gathered apart from the paragraph that they stand in.
ASIDES = {
    **dict.fromkeys(["header", "headerl", "headerr", "headerf"], "Header"),
    **dict.fromkeys(["footer", "footerl", "footerr", "footerf"], "Footer"),
    **dict.fromkeys(["listtext", "pntext"], "marker"),
    **dict.fromkeys(["shptxt", "dptxbxtext"], "box"),
    **{name: name for name in ("footnote", "pict", "formfield", "ffl", "fonttbl", "stylesheet")},
}
LOOKED_INTO = {"shp", "shpgrp", "shpinst", "shppict", "do", "fldinst", "object", "result"}
GAPS = {"annotation": UNREAD_COMMENTS, "objdata": UNREAD_OBJECTS, "mmath": UNREAD_OBJECTS}
HEADING_STYLE = re.compile(r"\s*heading ([1-9])", re.IGNORECASE)
SYMBOL_FIELD = re.compile(r'\s*SYMBOL (\d{2,3}) +\\f "([^"]+)"')
DEEPEST = 1000


@dataclass
class Aside:
    kind: str
    runs: list[Run] = field(default_factory=list)
    words: dict[str, int] = field(default_factory=dict)
    choices: list[str] = field(default_factory=list)


@dataclass
class Group:
    """What a pair of braces sets, until it closes."""

    aside: Aside
    look: Look = PLAIN
    font: int = 0
    fallback_length: int = 1  # how many characters follow a Unicode one, for older readers
    is_skipped: bool = False
    is_silent: bool = False  # its own text is no part of the document, but a group in it may be


def read(data: bytes) -> list[Part]:
    return _Reader().read(data.decode("latin-1"))


class _Reader:
    def __init__(self) -> None:
        self.body = Aside("body")
        self.groups = [Group(self.body)]
        self.parts: list[Part] = []
        self.following: list[Part] = []  # notes and text boxes, which come after their paragraph
        self.margins: dict[Paragraph, None] = {}
        self.outline, self.table = Outline(), _Table()
        self.paragraph: dict[str, int] = {}  # its control words
        self.encoding, self.default_font = "cp1252", 0
        self.font_names: dict[int, str] = {}
        self.font_encodings: dict[int, str] = {}
        self.heading_styles: dict[int, int] = {}
        self.undecoded = bytearray()
        self.to_skip = self.notes = 0
        self.instruction = ""  # of the field that is being read

    def read(self, source: str) -> list[Part]:
        position, is_optional = source.index("{"), False
        while token := TOKEN.match(source, position):
            position = token.end()
            word, argument, code, symbol, brace, text = token.groups()
            if code or text:
                self._add_bytes(bytes.fromhex(code) if code else text.encode("latin-1"))
                continue
            self._decode()
            self.to_skip = 0
            if brace == "{":
                self._open()
            elif brace:
                self._close()
                if len(self.groups) == 1:
                    self._end_paragraph()
                    return [*self.parts, *self.table.finish(self.outline), *self.margins]
            elif word == "bin":
                length = max(int(argument or 0), 0)
                if self.groups[-1].aside.kind == "pict":
                    self._add(source[position : position + length].encode("latin-1").hex())
                position += length
            elif not self.groups[-1].is_skipped and symbol != "*":
                name = word or {"\n": "par", "\r": "par"}.get(symbol, symbol)
                self._obey(name, int(argument or 1), is_optional)
            is_optional = symbol == "*"
        raise ParseError(Reason.DAMAGED)

    def _open(self) -> None:
        if len(self.groups) > DEEPEST:
            raise RecursionError
        self.groups.append(replace(self.groups[-1]))

    def _obey(self, word: str, value: int, is_optional: bool) -> None:
        group = self.groups[-1]
        group.aside.words[word] = value
        if word in ASIDES:
            group.aside, group.is_silent = Aside(ASIDES[word]), False
            group.look = PLAIN._replace(hidden=group.look.hidden)
        elif word in LOOKED_INTO:
            group.is_silent = word != "result"
        elif is_optional or word in destinations or word == "nonshppict":
            group.is_skipped = True
            if word in GAPS:
                self.following.append(Gap(GAPS[word], self.outline.location))
        elif word in ("par", "sect", "page") and group.aside is self.body:
            self._end_paragraph()
        elif word in ("cell", "row") and group.aside is self.body:
            self.table.end(word, shown(self.body.runs))
            self.body.runs = []
        elif word == "u":
            self._add(chr(value % 0x10000), in_font=True)
            self.to_skip = group.fallback_length
        elif word == "chftn":
            self.notes += group.aside.kind != "footnote"
            group.aside.runs.append(
                (shifted(str(self.notes), 1), group.look._replace(shift=0, font=""))
            )
        elif word in specialchars:
            self._add(specialchars[word].replace("|", " ").replace("\u2011", "-"))
        else:
            self._set(group, word, value)

    def _set(self, group: Group, word: str, value: int) -> None:
        if word in ("v", "deleted"):
            group.look = group.look._replace(hidden=bool(value))
        elif word in ("strike", "striked"):
            group.look = group.look._replace(struck=bool(value))
        elif word in SHIFTS:
            group.look = group.look._replace(shift=SHIFTS[word] * bool(value))
        elif word == "plain":
            group.look, group.font = PLAIN, self.default_font
        elif word in ("f", "deff"):
            group.font = value
            self.default_font = value if word == "deff" else self.default_font
        elif word == "uc":
            group.fallback_length = value
        elif word == "fcharset" and value > 2 and value in charset_map:
            self.font_encodings[group.font] = charset_map[value]
        elif word == "ansicpg" or word in CODE_PAGES:
            with suppress(LookupError):
                self.encoding = codecs.lookup(CODE_PAGES.get(word, f"cp{value}")).name
        elif group.aside is self.body:
            if word == "pard":
                self.paragraph = {}
            self.paragraph[word] = value
            self.table.define(word, value)

    def _add_bytes(self, data: bytes) -> None:
        if not self.groups[-1].is_skipped:
            data = data.translate(None, b"\r\n")
            self.undecoded += data[self.to_skip :]
            self.to_skip = max(self.to_skip - len(data), 0)

    def _decode(self) -> None:
        if not self.undecoded:
            return
        group, data, self.undecoded = self.groups[-1], self.undecoded, bytearray()
        encoding = self.font_encodings.get(group.font, self.encoding)
        if is_symbol_font(self.font_names.get(group.font, "")):
            encoding = "latin-1"
        try:
            text = data.decode(encoding, errors="replace")
        except LookupError:  # one of the classic Mac's
            text = data.decode("ascii", errors="replace")
        if group.aside.kind == "fonttbl":
            self.font_names.setdefault(group.font, text.strip(" ;"))
        elif group.aside.kind == "stylesheet" and (found := HEADING_STYLE.match(text)):
            self.heading_styles[group.aside.words.get("s", 0)] = int(found[1])
        else:
            self._add(text, in_font=True)

    def _add(self, text: str, *, in_font: bool = False) -> None:
        group = self.groups[-1]
        font = self.font_names.get(group.font, "") if in_font else ""
        if not (group.is_silent or group.is_skipped):
            runs = group.aside.runs
            if (
                runs
                and "\udc00" <= text[:1] <= "\udfff"
                and "\ud800" <= runs[-1][0][-1:] <= "\udbff"
            ):
                text = (runs.pop()[0] + text).encode("utf-16", "surrogatepass").decode("utf-16")
            runs.append((text, group.look._replace(font=font)))
        elif not group.is_skipped:
            self.instruction += text

    def _close(self) -> None:
        closed = self.groups.pop()
        aside, outer, location = closed.aside, self.groups[-1], self.outline.location
        if closed.is_silent and not outer.is_silent:
            if symbol := SYMBOL_FIELD.match(self.instruction):
                aside.runs.append((chr(int(symbol[1])), outer.look._replace(font=symbol[2])))
            self.instruction = ""
        if aside is outer.aside:
            return
        text = shown(aside.runs)
        if aside.kind in ("footnote", "box"):
            self.following.append(Paragraph(text, location))
        elif aside.kind in ("Header", "Footer"):
            self.margins[Paragraph(text, Location(heading=aside.kind))] = None
        elif aside.kind == "marker":
            sign = text.strip()
            sign = bullet(sign) if len(sign) == 1 and not sign.isdigit() else sign
            outer.aside.runs.append((f"{sign} ", PLAIN))
        elif aside.kind == "ffl":
            outer.aside.choices.append(text)
        elif aside.kind == "formfield":
            outer.aside.runs.append((_field_value(aside), outer.look._replace(font="")))
        elif aside.kind == "pict" and outer.aside is self.body:
            with suppress(ValueError):
                data = bytes.fromhex("".join(text for text, _ in aside.runs))
                self.following.append(Picture(data, location))

    def _end_paragraph(self) -> None:
        if "intbl" in self.paragraph and len(self.groups) > 1:
            self._add("\n")
            return
        text, self.body.runs = shown(self.body.runs), []
        level = self.heading_styles.get(self.paragraph.get("s", -1), 0)
        level = level or (self.paragraph.get("outlinelevel", 9) + 1) % 10
        self.parts += self.table.finish(self.outline)
        self.parts.append(
            self.outline.enter(level, text) if level else Paragraph(text, self.outline.location)
        )
        self.parts += self.following
        self.following = []


class _Table:
    """A row says only where each of its cells ends, so columns are found by those edges."""

    def __init__(self) -> None:
        self.rows: list[list[tuple[int, str]]] = []
        self.texts: list[str] = []
        self.edges: list[tuple[int, str | None]] = []  # each with how its cell is merged
        self.cover: str | None = None

    def define(self, word: str, value: int) -> None:
        if word == "trowd":
            self.edges = []
        elif word in ("clmrg", "clvmrg"):
            self.cover = AS_LEFT if word == "clmrg" else AS_ABOVE
        elif word == "cellx":
            self.edges.append((value, self.cover))
            self.cover = None

    def end(self, word: str, text: str) -> None:
        if word == "cell":
            self.texts.append(text)
            return
        edges = self.edges + [(10**6 + x, None) for x in range(len(self.texts))]
        cells = zip(edges, self.texts, strict=False)
        self.rows.append([(edge, it if cover is None else cover) for (edge, cover), it in cells])
        self.texts = []

    def finish(self, outline: Outline) -> Iterator[Part]:
        rows, self.rows = self.rows, []
        columns = [edge for edge, _ in max(rows, key=len, default=[])]
        grid = []
        for row in rows:
            cells: list[str] = []
            for edge, text in row:
                reach = sum(column <= edge + 20 for column in columns)
                span = reach - len(cells) if len(row) < len(columns) else 1
                cells += [text] + [AS_LEFT] * (span - 1)
            grid.append(cells)
        return read_grid(grid, outline.location)


def _field_value(form: Aside) -> str:
    """Of a box or a menu. The result 25 stands for the default."""
    result = form.words.get("ffres", 25)
    result = form.words.get("ffdefres", 0) if result == 25 else result
    if form.words.get("fftype") == 1:
        return box(result == 1)
    return "".join(form.choices[result : result + 1])
