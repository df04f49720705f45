"""What every format's reader yields: paragraphs, tables, pictures and what it could not read."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .results import Location

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_HEADING_LENGTH = 120
# Terminal colours, control characters, soft hyphens, direction marks and non-characters.
INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}m|"
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069"
    "\ud800-\udfff\ufeff\ufffe\uffff]"
)
LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\u2028\u2029]")
# Ligatures, Arabic letter shapes, and the radicals that PDF fonts give in place of Han characters.
PRESENTATION_FORMS = re.compile("[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")


def clean(text: str) -> str:
    text = INVISIBLE.sub("", LINE_BREAK.sub("\n", text)).replace("\xa0", " ")
    text = PRESENTATION_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", text).strip()


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def label(text: str) -> str:
    """A heading or sheet name, short enough to cite."""
    return one_line(text)[:MAX_HEADING_LENGTH]


@dataclass(frozen=True)
class Paragraph:
    text: str
    location: Location
    is_heading: bool = False


@dataclass(frozen=True)
class Table:
    header: str
    rows: list[str]
    location: Location

    @property
    def text(self) -> str:
        return "\n".join([self.header, *self.rows])


@dataclass(frozen=True)
class Scan:
    """A picture to be read by OCR. It is drawn only when its turn comes."""

    draw: Callable[[], "Image"]
    location: Location


@dataclass(frozen=True)
class Picture:
    """An image file inside a document. The text around it decides whether it counts as a scan."""

    data: bytes
    location: Location


@dataclass(frozen=True)
class Gap:
    """Something that was not read, or not for certain. It goes into the document's warning."""

    what: str
    where: Location | str = ""


UNREAD_PICTURES = "Pictures were not read"
UNREAD_OBJECTS = "Charts or embedded objects were not read"
UNREAD_COMMENTS = "Comments were not read"

Block = Paragraph | Table
Part = Block | Scan | Picture | Gap


class Outline:
    """Follows a document's headings, to say which ones the current text stands under."""

    def __init__(self) -> None:
        self._titles: dict[int, str] = {}
        self.location = Location()

    def enter(self, level: int, title: str) -> Paragraph:
        if name := label(title):
            self._titles = {above: text for above, text in self._titles.items() if above < level}
            self._titles[level] = name
            self.location = Location(heading=" > ".join(self._titles.values()))
        return Paragraph(one_line(title), self.location, is_heading=True)
