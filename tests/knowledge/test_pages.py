"""Pages of which only the look is known: the layout of PDFs, and scans."""

import pytest

from tests.knowledge import samples
from tests.knowledge.samples import at, cited, paragraph, parsed

ROWS = [["Item", "Colour", "Price"], ["Tea pot", "", "12"], ["Cup", "Deep blue", "3"]]
TABLE = "Item | Colour | Price\nTea pot |  | 12\nCup | Deep blue | 3"
CELLS = [(20 + 100 * x, 700 - 30 * y, ROWS[y][x]) for y in range(3) for x in range(3)]
GRID = "".join(f"{x - 5} {y - 18} 100 30 re S " for x, y, _ in CELLS)
WRAPPED = [*CELLS[:7], (120, 640, "Deep"), (120, 627, "blue"), CELLS[8]]


@pytest.mark.parametrize(
    ("cells", "lines"),
    [(CELLS, ""), (sorted(CELLS), ""), (WRAPPED, ""), (WRAPPED, GRID)],
    ids=["by row", "by column", "wrapped", "ruled"],
)
def test_a_table_in_a_pdf_keeps_its_columns(cells, lines):
    drawn = "".join(at(*cell) for cell in cells)
    page = samples.drawn_pdf(at(20, 740, "Prices") + drawn + lines + at(20, 590, "Ask us."))
    assert parsed(page).text == f"Prices\n\n{TABLE}\n\nAsk us."


def test_a_name_centred_over_columns_heads_them_all():
    rows = [["Shop", *"A B C A B C".split()], *[["Leeds", *"1 2 3 4 5 6".split()]] * 2]
    drawn = "".join(at(20 + 60 * x, 680 - 20 * y, rows[y][x]) for y in range(3) for x in range(7))
    page = samples.drawn_pdf(at(132, 700, "Plan") + at(312, 700, "Fact") + drawn)
    names = "Shop | Plan / A | Plan / B | Plan / C | Fact / A | Fact / B | Fact / C"
    assert parsed(page).text.startswith(f"{names}\nLeeds | 1 | 2")


def test_a_turned_page_is_read_as_it_is_shown():
    drawn = "0 1 -1 0 800 0 cm " + "".join(at(*cell) for cell in CELLS)
    assert parsed(samples.drawn_pdf(drawn, page="/Rotate 90")).text == TABLE


@pytest.mark.parametrize("is_written_across", [False, True])
def test_columns_of_prose_are_no_table(is_written_across):
    lines = [
        (x, 700 - 14 * y, f"and so line {y} of column {x} runs on")
        for x in (20, 300)
        for y in range(8)
    ]
    written = sorted(lines, key=lambda line: -line[1]) if is_written_across else lines
    page = samples.drawn_pdf("".join(at(*line) for line in written))
    assert parsed(page).text == "\n".join(text for *_, text in lines)


@pytest.mark.parametrize(("kind", "turned"), [("PNG", 0), ("JPEG", 180), ("TIFF", 90)])
def test_a_picture_of_text_is_read_whichever_way_up_it_is(kind, turned):
    scan = samples.picture("Warranty notice", "Covered for 7 years.", format=kind, turned=turned)
    assert cited(scan) == [("read by OCR", "Warranty notice\nCovered for 7 years.")]


def test_a_pasted_scan_is_read_and_an_illustration_is_named():
    def document(text):
        links = '<l><Relationship Id="r" Target="media/a.png"/></l>'
        body = paragraph(text, extra='<w:r><w:drawing><w:blip w:embed="r"/></w:drawing></w:r>')
        return samples.archive(
            {
                "word/document.xml": f'<w:body xmlns:w="{samples.WORD}">{body}</w:body>',
                "word/_rels/document.xml.rels": links,
                "word/media/a.png": samples.picture("Paid in full", "Thank you"),
            }
        )

    assert parsed(document("Receipt")).text == "Receipt\n\nPaid in full\nThank you"
    assert parsed(document("Tea. " * 100)).warning == "Pictures were not read."


def test_pages_beyond_the_limits_on_ocr_are_named():
    found = parsed(samples.picture("Paid in full", format="TIFF", pages=3), ocr_pages=1)
    assert found.text == "Paid in full"
    assert found.warning == "Scanned pages were not read: page 2; page 3."
    found = parsed(samples.partly_scanned_pdf("Bill", "Paid in full"), ocr_page_seconds=0.001)
    assert found.warning == "Scanned pages took too long and were not read: page 2."
