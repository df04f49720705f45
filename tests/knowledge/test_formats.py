from datetime import date
from io import BytesIO

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.knowledge.parsing import Limits, ParseError, Reason
from apps.knowledge.parsing.passages import PASSAGE_BYTES
from apps.knowledge.parsing.reader import read
from tests.knowledge import samples
from tests.knowledge.samples import paragraph


def parsed(content, name="file"):
    return read(content.encode() if isinstance(content, str) else content, name, Limits())


def cited(content, name="file"):
    return [(str(passage.location), passage.text) for passage in parsed(content, name).passages]


def test_pdf_passages_cite_their_page():
    assert cited(samples.pdf("Opening hours", None, "Refund policy")) == [
        ("page 1", "Opening hours"),
        ("page 3", "Refund policy"),
    ]


def test_pdf_ligatures_become_letters():
    assert parsed(samples.pdf("oXce", glyphs={"X": "\ufb03"})).text == "office"


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        ("DCBA", "שלום"),
        ("CBA 1,250 DCBA", "שלום 1,250 שלו"),
        ("CBA big pen DCBA", "שלום big pen שלו"),
        ("they wrote the words CBA DCBA on it", "they wrote the words שלום שלו on it"),
        ("GFE", "سلام"),
    ],
)
def test_right_to_left_pdf_text_is_in_reading_order(drawn, expected):
    glyphs = {"A": "ש", "B": "ל", "C": "ו", "D": "ם", "E": "س", "F": "لا", "G": "م"}
    assert parsed(samples.pdf(drawn, glyphs=glyphs)).text == expected


def test_word_text_is_found_wherever_it_stands():
    box = f"<w:txbxContent>{paragraph('In a box')}</w:txbxContent>"
    extra = (
        f"<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        '</mc:AlternateContent><w:footnoteReference w:id="2"/></w:r>'
        "<w:del><w:r><w:delText> never</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t> days</w:t></w:r></w:ins>"
    )
    merged = '<w:tc><w:tcPr><w:vMerge w:val="{}"/></w:tcPr>{}</w:tc>'
    table = (
        f"<w:tbl><w:tr><w:tc>{paragraph('Zone')}</w:tc><w:tc>{paragraph('Fee')}</w:tc></w:tr>"
        f"<w:tr>{merged.format('restart', paragraph('EU'))}<w:tc>{paragraph('5')}</w:tc></w:tr>"
        f"<w:tr>{merged.format('continue', '')}<w:tc>{paragraph('9')}</w:tc></w:tr></w:tbl>"
    )
    file = samples.docx(
        paragraph("Returns", style="berschrift1") + paragraph("Within 30", extra=extra) + table,
        styles='<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>',
        footnotes=f'<w:footnote w:id="2">{paragraph("Sale items aside")}</w:footnote>',
        header1=paragraph("Top line"),
        header2=paragraph("Top line"),
        footer1=paragraph("Bottom line"),
    )
    assert cited(file) == [
        (
            "Returns",
            "Returns\n\nWithin 30 days\n\nIn a box\n\nSale items aside\n\n"
            "Zone | Fee\nEU | 5\nEU | 9",
        ),
        ("Header", "Top line"),
        ("Footer", "Bottom line"),
    ]


def test_slides_are_cited_and_include_their_notes():
    assert cited(samples.pptx(("Plan", "Ship in May", "Ask Ada"), ("Thanks", "", ""))) == [
        ("slide 1, Plan", "Plan\n\nShip in May\n\nAsk Ada"),
        ("slide 2, Thanks", "Thanks"),
    ]


def test_sheets_show_values_as_people_read_them_and_hidden_ones_stay_hidden():
    rows = [["item", "count", "share", "due"], ["Tea", 4, 0.1 + 0.2, date(2027, 3, 1)]]
    file = samples.xlsx({"Stock": rows, "Blank": [], "Pay": [["Salaries"]]}, hidden=["Pay"])
    assert cited(file) == [
        ("sheet Stock", "item | count | share | due\nTea | 4 | 0.3 | 2027-03-01")
    ]


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_every_passage_of_a_table_has_the_column_names(kind):
    body = [[f"part {number}", "", str(number)] for number in range(300)]
    top = [["Price list"], ["Exported", "today"], [], ["name", "colour", "price"]]
    rows = [*top, *body[:100], [], *body[100:]]
    file = samples.xlsx({"S": rows}) if kind == "xlsx" else "\n".join(map(";".join, rows))
    texts = [text for _, text in cited(file, f"prices.{kind}")]
    assert len(texts) > 3
    assert texts[0].startswith("Price list")
    assert all("name | colour | price\n" in text for text in texts)
    assert sum(text.count("part ") for text in texts) == 300
    assert "part 299 |  | 299" in texts[-1]


def test_a_second_table_on_a_sheet_has_its_own_column_names():
    text = parsed("item,price\nTea,4\n\nshop,town\nCorner,Leeds\n", "two.csv").text
    assert text == "item | price\nTea | 4\n\nshop | town\nCorner | Leeds"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(("separator", "line_end"), [(";", "\r\n"), ("\t", "\r"), ("|", "\n")])
def test_csv_as_spreadsheets_save_it(encoding, separator, line_end):
    rows = [["Größe", "Preis"], ["Müller, groß", "15,50 €"]]
    file = line_end.join(map(separator.join, rows)).encode(encoding)
    assert parsed(file, "a.csv").text == "Größe | Preis\nMüller, groß | 15,50 €"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Der Preis betrug 15,50 €", "cp1252"),
        ("Привет, как дела?", "cp1251"),
        ("会議は明日の午後です", "cp932"),
        ("今天的汇率是多少", "gbk"),
        ("BMW is a make of car", "ascii"),
    ],
)
def test_short_text_in_an_undeclared_encoding(text, encoding):
    assert parsed(text.encode(encoding)).text == text


def test_html_is_read_as_a_browser_shows_it():
    page = """<!doctype html><title>Help</title><style>p {}</style><nav>Menu</nav>
        <h1>Billing</h1><h2>Re<b>funds</b></h2><div>Within <i>30</i>
        days<br>by card<script>track()</script><p>Ask &amp; wait</p>Thanks</div>
        <table><tr><th>Zone<th>Fee<tr><td rowspan=2>EU<td>5<tr><td>9</table>"""
    assert cited(page) == [
        (
            "Billing > Refunds",
            "Help\n\nBilling\n\nRefunds\n\nWithin 30 days\nby card\n\nAsk & wait\n\nThanks\n\n"
            "Zone | Fee\nEU | 5\nEU | 9",
        )
    ]


def test_markdown_is_split_at_headings_but_not_inside_code():
    text = "# Setup\nFirst.\n\n```\n# comment\n```\n\n## Keys\n[a]: /keys\n\n# Use\nLast."
    assert cited(text) == [
        ("Setup", "Setup\n\nFirst.\n\n```\n# comment\n```"),
        ("Setup > Keys", "Keys\n\n[a]: /keys"),
        ("Use", "Use\n\nLast."),
    ]


@pytest.mark.parametrize(
    ("content", "name", "expected"),
    [
        (samples.pdf("Hello"), "notes.txt", "pdf"),
        (samples.docx(paragraph("Hello")), "report.pdf", "docx"),
        ("<html><p>Hello</p></html>", "export.xlsx", "html"),
        ("Files start with %PDF-1.4", "guide.pdf", "text"),
        ("a;b\n1;2\n3;4\n", "export.txt", "csv"),
        ("Well, yes.\nThen, no.\nSo, maybe.\n", "prose.txt", "text"),
    ],
    ids=range(6),
)
def test_content_decides_the_format(content, name, expected):
    assert parsed(content, name).format == expected


@pytest.mark.parametrize("sentence", ["Sentence {} is about tea. ", "第{}句话是关于茶的。"])
def test_long_text_is_split_without_losing_a_sentence(sentence):
    sentences = [sentence.format(number) for number in range(400)]
    texts = [text for _, text in cited("".join(sentences))]
    assert max(len(text.encode()) for text in texts) < 1.2 * PASSAGE_BYTES
    assert all(any(sentence.strip() in text for text in texts) for sentence in sentences)


PIECES = [*'ab1 ,;|"\n\r\t#-`\x1b', "<p>", "<table>", "<tr>", "<td>", "</td>", "<h1>", "é", "---"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES)), st.sampled_from(["a.txt", "a.csv", "a.md", "a.html"]))
def test_any_text_is_read_or_is_empty(pieces, name):
    try:
        outcome = all(passage.text.strip() for passage in parsed("".join(pieces), name).passages)
    except ParseError as error:
        outcome = error.reason == Reason.EMPTY
    assert outcome


def test_a_partly_scanned_pdf_names_the_pages_that_were_not_read():
    assert "not read: 2, 4." in parsed(samples.pdf("One", None, "", None)).warning
    assert parsed(samples.pdf("One", "")).warning == ""


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        (9, 0.15, "15%"),
        ("0.0%", 0.0725, "7.25%"),
        ('0"%"', 15, "15%"),
        ('_("$"* #,##0.00_);_("$"* (#,##0.00)', -12.5, "-$12.5"),
        ("#,##0.00 [$€-407]", 9, "9 €"),
        ("[$CHF-807] 0.00", 9, "9 CHF"),
        ("[$-409]0.00", 9, "9"),
        ("00000", 2134, "02134"),
    ],
)
def test_a_number_keeps_the_meaning_that_its_format_gives_it(code, value, shown):
    file = BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        workbook.add_worksheet("Empty")
        sheet = workbook.add_worksheet("Rates")
        sheet.write_row(2, 26, ["plain", "formatted"])
        sheet.write(3, 26, 0.5)
        sheet.write(3, 27, value, workbook.add_format({"num_format": code}))
    assert parsed(file.getvalue()).text == f"plain | formatted\n0.5 | {shown}"


@pytest.mark.parametrize("stub", [b"\x89PNG\r\n\x1a\nxx", b"\xff\xd8\xff\xe0JFIF"])
def test_the_first_bytes_of_a_picture_are_not_text(stub):
    with pytest.raises(ParseError) as refusal:
        parsed(stub)
    assert refusal.value.reason == Reason.UNSUPPORTED
