import codecs

from .blocks import Gap
from .failures import ParseError, Reason

SURE = 0.5
# Python has codecs by these names, but no file is saved in them.
NOT_FOR_FILES = {"idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined"}


def is_encoding(name: str) -> bool:
    try:
        b"a".decode(name, errors="ignore")
    except (LookupError, ValueError):
        return False
    return codecs.lookup(name).name not in NOT_FOR_FILES


def decode(
    data: bytes, encoding: str = "", unreadable: Reason = Reason.UNSUPPORTED
) -> tuple[str, list[Gap]]:
    """The text, and a doubt if its encoding had to be guessed. `unreadable` is for binary data."""
    if encoding:
        return data.decode(encoding, errors="replace").removeprefix("\ufeff"), []
    import chardet

    found = chardet.detect(
        data.replace(b"\x1b[", b" ["),  # A log's colour codes would pass for binary.
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )
    if found["encoding"] is None:
        is_known_format = found["mime_type"] != "application/octet-stream"
        raise ParseError(Reason.UNSUPPORTED if is_known_format else unreadable)
    doubt = Gap(
        f"The encoding is uncertain, and the text was read as {found['encoding']}. "
        "If letters look wrong, upload the file again and state its encoding"
    )
    text = data.decode(found["encoding"], errors="replace")
    return text, [doubt] if data and found["confidence"] < SURE else []
