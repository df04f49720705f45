"""The ZIP files that Office, OpenDocument and EPUB files are, and the XML inside them.

One is judged by its table of contents before anything is unpacked. Sizes can lie: zipfile stops at
the declared one, and the memory cap stops other readers.
"""

import posixpath
from io import BytesIO
from typing import TypeAlias
from urllib.parse import unquote
from zipfile import ZipFile, ZipInfo

from lxml import etree

from .failures import ParseError, Reason
from .results import MIB, Limits

Element: TypeAlias = etree._Element

OFFICE_FOLDERS = {"word/": "docx", "ppt/": "pptx", "xl/": "xlsx"}
MEDIA_TYPES = {
    b"application/vnd.oasis.opendocument.text": "odt",
    b"application/vnd.oasis.opendocument.spreadsheet": "ods",
    b"application/vnd.oasis.opendocument.presentation": "odp",
    b"application/epub+zip": "epub",
}
# These are never parsed as markup, and a plain one may well pack as tightly as a bomb.
PICTURE_SUFFIXES = (".bmp", ".emf", ".wmf", ".svm", ".tif", ".tiff", ".png", ".jpg", ".jpeg")
# Parsed markup takes up to thirty times its size, so a bomb need not come near the unpacked limit.
HARMLESS_MARKUP_BYTES = 16 * MIB
MOST_EXPANSION = 100


def format_of(data: bytes, limits: Limits) -> str:
    with Archive(data) as archive:
        members = archive.infolist()
        _check_size(members, limits)
        if any(member.flag_bits & 1 for member in members):
            raise ParseError(Reason.PASSWORD_PROTECTED)
        media_type = archive.content("mimetype")[:100].strip().removesuffix(b"-template")
        if media_type in MEDIA_TYPES:
            return MEDIA_TYPES[media_type]
        if "META-INF/container.xml" in archive:
            return "epub"
    for folder, name in OFFICE_FOLDERS.items():
        if any(member.filename.startswith(folder) for member in members):
            return name
    raise ParseError(Reason.UNSUPPORTED)


class Archive(ZipFile):
    """A part that is missing reads as an empty one."""

    def __init__(self, data: bytes) -> None:
        super().__init__(BytesIO(data))
        self._contents: dict[str, bytes] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.NameToInfo

    def content(self, name: str) -> bytes:
        """Unpacked once, since a picture may be shown on every page."""
        if name not in self._contents:
            self._contents[name] = self.read(name) if name in self else b""
        return self._contents[name]

    def xml(self, name: str) -> Element:
        if name not in self:
            return etree.Element("missing")
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            with self.open(name) as part:
                return etree.parse(part, parser).getroot()
        except etree.XMLSyntaxError as error:
            if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
                raise MemoryError from None
            raise

    def links(self, name: str) -> dict[str, str]:
        """The parts that a part of an Office file refers to, by id."""
        folder, file = posixpath.split(name)
        links = self.xml(f"{folder}/_rels/{file}.rels")
        return {link.get("Id", ""): resolve(name, link.get("Target", "")) for link in links}


def resolve(part: str, address: str) -> str:
    """The name of the part that an address in another part leads to."""
    path = posixpath.join("/", posixpath.dirname(part), unquote(address.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


def tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """Whatever its namespace, which differs between the usual and the strict formats."""
    for key, value in () if element is None else element.items():
        if key.rpartition("}")[2] == name:
            return str(value)
    return default


def number(text: str | None, default: int, most: int = 10**9) -> int:
    text = (text or "").strip()
    return min(int(text[:10]), most) if text.isdecimal() else default


def _check_size(members: list[ZipInfo], limits: Limits) -> None:
    if sum(member.file_size for member in members) > limits.unpacked_bytes:
        limit = f"it unpacks to more than the limit of {limits.unpacked_bytes // MIB} MiB"
        raise ParseError(Reason.TOO_LARGE, limit)
    if sum(member.file_size for member in members if _is_inflated(member)) > HARMLESS_MARKUP_BYTES:
        limit = f"it unpacks to more than {MOST_EXPANSION} times its size, as an archive bomb does"
        raise ParseError(Reason.TOO_LARGE, limit)


def _is_inflated(member: ZipInfo) -> bool:
    is_picture = member.filename.lower().endswith(PICTURE_SUFFIXES)
    return not is_picture and member.file_size > MOST_EXPANSION * member.compress_size
