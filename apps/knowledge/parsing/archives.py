"""Judges an Office file by its table of contents, before anything is unpacked.

Sizes can lie. zipfile stops at the declared one, and the memory cap stops other readers.
"""

from io import BytesIO
from zipfile import ZipFile, ZipInfo

from .failures import ParseError, Reason
from .results import MIB, Limits

OFFICE_FOLDERS = {"word/": "docx", "ppt/": "pptx", "xl/": "xlsx"}
# Parsed markup takes up to thirty times its size, so a bomb need not come near the unpacked limit.
HARMLESS_MARKUP_BYTES = 16 * MIB
MOST_EXPANSION = 100


def office_format(data: bytes, limits: Limits) -> str:
    with ZipFile(BytesIO(data)) as archive:
        members = archive.infolist()
    _check_size(members, limits)
    if any(member.flag_bits & 1 for member in members):
        raise ParseError(Reason.PASSWORD_PROTECTED)
    for folder, name in OFFICE_FOLDERS.items():
        if any(member.filename.startswith(folder) for member in members):
            return name
    raise ParseError(Reason.UNSUPPORTED)


def _check_size(members: list[ZipInfo], limits: Limits) -> None:
    if sum(member.file_size for member in members) > limits.unpacked_bytes:
        limit = f"it unpacks to more than the limit of {limits.unpacked_bytes // MIB} MiB"
        raise ParseError(Reason.TOO_LARGE, limit)
    if sum(member.file_size for member in members if _is_inflated(member)) > HARMLESS_MARKUP_BYTES:
        limit = f"it unpacks to more than {MOST_EXPANSION} times its size, as an archive bomb does"
        raise ParseError(Reason.TOO_LARGE, limit)


def _is_inflated(member: ZipInfo) -> bool:
    """Pictures are never parsed, and a plain one may well pack as tightly."""
    is_markup = member.filename.lower().endswith((".xml", ".rels"))
    return is_markup and member.file_size > MOST_EXPANSION * member.compress_size
