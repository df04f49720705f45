import subprocess
import sys
import time
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import psutil
import pytest

from apps.knowledge.parsing import Limits, Location, ParseError, Passage, Reason, parse
from apps.knowledge.parsing.detect import COMPOUND_FILE
from apps.knowledge.parsing.results import MIB
from apps.knowledge.parsing.sandbox import IMPORT_ROOT
from tests.knowledge import samples

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(64)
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
    "old Office file": (COMPOUND_FILE + bytes(504), Reason.UNSUPPORTED),
    "picture": (PNG, Reason.UNSUPPORTED),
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
