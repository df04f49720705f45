import struct
import subprocess
import sys
import time
import zlib
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import psutil
import pytest

from apps.knowledge.parsing import Limits, Location, ParseError, Passage, Reason, parse
from apps.knowledge.parsing.detect import COMPOUND_FILE
from apps.knowledge.parsing.results import MIB
from apps.knowledge.parsing.sandbox import IMPORT_ROOT
from tests.knowledge import samples


def png_header(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    chunks = b"\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"
    return b"\x89PNG\r\n\x1a\n" + chunks


OLD_WORKBOOK = samples.old_workbook(lambda sheet: sheet.write(0, 0, "Private words"))
DRM = '<e><CipherReference URI="b/text/c%200.xhtml"/></e>'
REPEATS = (
    '<table:table><table:table-row table:number-rows-repeated="999999">'
    '<table:table-cell table:number-columns-repeated="9999"><text:p>a</text:p></table:table-cell>'
    "</table:table-row></table:table>"
)
WORD_FILE = samples.docx(samples.paragraph("Private words"))
FAILURES = {
    "no bytes": (b"", Reason.EMPTY),
    "only spaces": (b" \n\t\n", Reason.EMPTY),
    "scan": (samples.pdf(None, None), Reason.NO_TEXT),
    "locked PDF": (samples.locked_pdf(), Reason.PASSWORD_PROTECTED),
    "locked Office file": (
        COMPOUND_FILE + bytes(504) + "EncryptedPackage".encode("utf-16-le"),
        Reason.PASSWORD_PROTECTED,
    ),
    "truncated PDF": (samples.pdf("Private words")[:200], Reason.DAMAGED),
    "truncated Word file": (WORD_FILE[:-40], Reason.DAMAGED),
    "broken XML": (samples.docx("<w:p>Private words"), Reason.DAMAGED),
    "stray far cell": (
        samples.xlsx({"S": [["a"], *[[]] * 10_000, [None] * 16_000 + ["b"]]}),
        Reason.TOO_LARGE,
    ),
    "truncated old workbook": (OLD_WORKBOOK[:512] + OLD_WORKBOOK[-512:], Reason.DAMAGED),
    "other old Office file": (OLD_WORKBOOK.replace(b"W\0o\0r", b"X\0o\0r"), Reason.UNSUPPORTED),
    "truncated picture": (samples.picture("Private words")[:-300], Reason.DAMAGED),
    "picture bomb": (png_header(40_000, 40_000), Reason.TOO_LARGE),
    "truncated RTF": (samples.rtf("Private words")[:-1], Reason.DAMAGED),
    "bottomless RTF": (samples.rtf("{" * 100_000), Reason.TOO_LARGE),
    "repeated cells": (samples.opendocument("spreadsheet", REPEATS), Reason.TOO_LARGE),
    "locked OpenDocument file": (
        samples.opendocument("text", "", **{"META-INF/manifest.xml": "<m><encryption-data/></m>"}),
        Reason.PASSWORD_PROTECTED,
    ),
    "locked book": (
        samples.epub("Private", **{"META-INF/encryption.xml": DRM}),
        Reason.PASSWORD_PROTECTED,
    ),
    "book bomb": (samples.epub("<p/>" * 5 * MIB), Reason.TOO_LARGE),
    "plain archive": (samples.archive({"a.txt": "Private words"}), Reason.UNSUPPORTED),
}


def failure(data, **limits):
    with pytest.raises(ParseError) as caught:
        parse(data, "file", Limits(**limits))
    return caught.value


def test_passages_come_back_from_the_subprocess():
    parsed = parse(samples.pdf("Opening hours"), "Größe.pdf", Limits())
    assert parsed.passages == [Passage("Opening hours", Location(page=1))]


@pytest.mark.parametrize(("data", "reason"), FAILURES.values(), ids=FAILURES)
def test_a_bad_file_gives_its_reason_and_none_of_its_content(data, reason, capfd):
    error = failure(data)
    assert error.reason == reason
    assert "Private" not in str(error)
    assert capfd.readouterr() == ("", "")


def test_an_archive_bomb_is_refused_unopened():
    error = failure(samples.archive({"word/document.xml": bytes(3 * MIB)}), unpacked_bytes=2 * MIB)
    assert error.reason == Reason.TOO_LARGE
    assert "2 MiB" in str(error)


def test_an_archive_bomb_within_the_unpacked_limit_is_refused_unopened():
    error = failure(samples.docx("<w:p/>" * 3 * MIB))
    assert error.reason == Reason.TOO_LARGE
    assert "100 times its size" in str(error)


def test_a_blank_picture_is_no_archive_bomb():
    file = BytesIO(WORD_FILE)
    with ZipFile(file, "a", ZIP_DEFLATED) as archive:
        archive.writestr("word/media/image1.bmp", bytes(18 * MIB))
    assert parse(file.getvalue(), "file", Limits()).text == "Private words"


def test_too_much_text_is_refused():
    assert "1,000 characters" in str(failure(b"word " * 300, characters=1000))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the memory cap.")
def test_memory_is_capped():
    far_apart = samples.xlsx({"S": [["a"], *[[]] * 5_000, [None] * 16_000 + ["b"]]})
    assert "memory" in str(failure(far_apart, memory_bytes=512 * MIB))


@pytest.mark.parametrize(
    ("data", "reason"),
    [(b'{"a": [1, ', Reason.DAMAGED), (b"[" * 100_000, Reason.TOO_LARGE)],
    ids="ab",
)
def test_json_that_is_cut_short_or_bottomless_is_refused(data, reason):
    with pytest.raises(ParseError) as caught:
        parse(data, "a.json", Limits())
    assert caught.value.reason == reason


def test_time_is_capped():
    assert failure(WORD_FILE, seconds=0).reason == Reason.TOO_SLOW


def test_the_parser_dies_with_its_parent():
    script = "from apps.knowledge.parsing import *; parse(b'- a\\n' * 5_000_000, 'a.md', Limits())"
    with subprocess.Popen([sys.executable, "-c", script], cwd=IMPORT_ROOT) as parent:
        watched = psutil.Process(parent.pid)
        while not (busy := [child for child in watched.children() if child.cpu_times().user > 0.5]):
            assert parent.poll() is None
            time.sleep(0.05)
        parent.kill()
    for _ in range(100):
        try:
            if busy[0].status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.05)
    busy[0].kill()
    pytest.fail("The parser outlived its parent.")
