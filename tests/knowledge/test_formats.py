from datetime import date
from io import BytesIO

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.knowledge.parsing import ParseError, Reason
from apps.knowledge.parsing.passages import PASSAGE_BYTES
from tests.knowledge import samples
from tests.knowledge.samples import cited, paragraph, parsed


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
            "Returns\n\nWithin 30¹ days\n\nIn a box\n\n¹ Sale items aside\n\n"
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


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("Who,,Cost,\nname,town,net,tax", "Who / name | Who / town | Cost / net | Cost / tax"),
        ("name,town,net,tax\n-,,$,%", "name | town | net / $ | tax / %"),
        ("From:,,To:,\nname,town,net,tax", "From: To:\n\nname | town | net | tax"),
    ],
)
def test_groups_above_and_units_below_belong_to_the_column_names(top, names):
    assert parsed(f"{top}\nAda,Leeds,4,20", "a.csv").text == f"{names}\nAda | Leeds | 4 | 20"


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


PIECES = [
    *'ab1 ,;|"\n\r\t#-`',
    "\x1b[0m",
    "~~",
    "<li>",
    "<s>",
    "<p>",
    "<table>",
    "<tr>",
    "<td>",
    "</td>",
    "<h1>",
    "é",
    "---",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES)), st.sampled_from(["a.txt", "a.csv", "a.md", "a.html"]))
def test_any_text_is_read_or_is_empty(pieces, name):
    try:
        outcome = all(passage.text.strip() for passage in parsed("".join(pieces), name).passages)
    except ParseError as error:
        outcome = error.reason == Reason.EMPTY
    assert outcome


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


def test_a_guessed_encoding_is_named_and_a_stated_one_is_obeyed():
    data = "Łódź".encode("cp1250")
    assert "The encoding is uncertain, and the text was read as " in parsed(data).warning
    assert (parsed(data, encoding="cp1250").text, parsed("Łódź").warning) == ("Łódź", "")
    assert "could not be read" in parsed(data, encoding="utf-8").warning


def test_an_unclosed_quote_swallows_no_rows():
    found = parsed('item,note\nPipe,"12 inch\nTap,brass\nHose,"green,\nlong"\nNut,"M8\n', "a.csv")
    assert found.text == 'item | note\nPipe | "12 inch\nTap | brass\nHose | green, long\nNut | "M8'
    assert found.warning.endswith("line 2; line 6.")


def test_json_is_read_as_records():
    record = '{"q": "\\u9000\\u8d27", "price": 1.10, "tags": ["a", "b"], "in": {"stock": true}}'
    lines = "q: 退货\nprice: 1.10\ntags: a, b\nin:\n  stock: true"
    assert (parsed(record).format, parsed(record).text) == ("json", lines)
    for place, text in cited(f'{{"faq": [{", ".join([record] * 60)}]}}'):
        assert (place, set(text.split("\n\n"))) == ("faq", {lines})
    found = parsed(f'{record}\n{{"q": \\u9000\n{record}', "a.jsonl")
    assert found.text == f'{lines}\n\n{{"q": 退\n\n{lines}'
    assert found.warning.endswith("line 2.")


def test_a_mail_is_read_with_its_attachments():
    attached = {"plan_docx": samples.docx(paragraph("In May")), "key_pdf": samples.locked_pdf()}
    mail = samples.mail("Plain", "<p>Rich</p>", **attached)
    assert cited(mail) == [
        ("", "From: Zoë <zoe@example.com>\nSubject: Größe\n\nRich"),
        ("plan.docx", "In May"),
    ]
    assert parsed(mail).warning == "Attached files were not read: key.pdf (password protected)."
    assert parsed("From: Ada\nSubject: Memo\n\nTea").format == "text"


def test_a_book_is_read_in_the_order_of_its_spine():
    book = samples.epub("<h1>One</h1><p>Tea<i class='gone'>!</i></p>", "<h2>Two</h2><p>Café</p>")
    assert cited(book) == [("One", "One\n\nTea"), ("One > Two", "Two\n\nCafé")]


def test_rich_text_has_headings_tables_notes_and_code_pages():
    body = (
        r"{\header Top\par}{\*\generator Tool;}\pard\s1 Fees\par\pard caf\'e9 {\f2 \'e4\'e0} "
        r"\u-10179?\u-8704?{\super\chftn}{\footnote\pard{\super\chftn} Net}\par "
        r'{\field{\*\fldinst HYPERLINK "x"}{\fldrslt Link}}\par '
        r"\trowd\cellx10\cellx900\pard\intbl Zone\cell Fee\cell\row "
        r"\trowd\cellx10\cellx900\pard\intbl EU\par West\cell 5\cell\row\pard End"
    )
    assert cited(samples.rtf(body)) == [
        ("Fees", "Fees\n\ncafé да 😀¹\n\n¹ Net\n\nLink\n\nZone | Fee\nEU West | 5\n\nEnd"),
        ("Header", "Top"),
    ]


def test_opendocument_slides_are_cited_and_hidden_ones_named():
    frame = '<draw:frame presentation:class="{}"><draw:text-box><text:p>{}</text:p></draw:text-box>'
    shown = f"{frame.format('title', 'Plan')}</draw:frame>{frame.format('', 'May')}</draw:frame>"
    hide = (
        '<style:style style:name="h" style:family="drawing-page">'
        '<style:drawing-page-properties presentation:visibility="hidden"/></style:style>'
    )
    pages = f'<draw:page draw:style-name="h">{shown}</draw:page><draw:page>{shown}</draw:page>'
    file = samples.opendocument("presentation", pages, hide)
    assert cited(file) == [("slide 2, Plan", "Plan\n\nMay")]
    assert parsed(file).warning == "Hidden slides were left out: slide 1."


@pytest.mark.parametrize(("name", "joint"), [("a.txt", "\n\n"), ("b.txt", " "), ("a.csv", "\n")])
def test_an_insertion_changes_only_the_passages_near_it(name, joint):
    lines = [f"Item {number},is kept on shelf {number}." for number in range(3000)]
    before, after = (
        {text for _, text in cited(joint.join(each), name)}
        for each in (lines, [*lines[:5], "A new,line about nothing much at all.", *lines[5:]])
    )
    assert len(after - before) < len(after) / 6
