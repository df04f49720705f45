"""Each way in which a file can show something other than its plain text, in each format."""

from datetime import date

import pytest
import xlwt

from tests.knowledge import samples
from tests.knowledge.samples import at, cited, parsed, run

SEEN = "Pay 30 for 10⁵ µg H₂O"
RUNS = [
    *[("Pay ", ""), ("14", "struck"), ("30", ""), (" or 310", "hidden"), (" for 10", "")],
    *[("5", "raised"), (" ", ""), ("m", "symbol"), ("g H", ""), ("2", "lowered"), ("O", "")],
]


def styled(plain, **forms):
    """The runs in one format's markup. A format that cannot hide part of a cell leaves it out."""
    return "".join(
        (forms.get(look, "") if look else plain).replace("@", text) for text, look in RUNS
    )


def word():
    looks = {
        "struck": "<w:dstrike/>",
        "hidden": '<w:rStyle w:val="Aside"/>',
        "raised": '<w:vertAlign w:val="superscript"/>',
        "lowered": '<w:vertAlign w:val="subscript"/>',
        "symbol": '<w:rFonts w:ascii="Symbol"/>',
    }
    styles = (
        '<w:style w:styleId="Base"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Aside"><w:basedOn w:val="Base"/></w:style>'
    )
    runs = styled(run("@", '<w:strike w:val="0"/>'), **{k: run("@", v) for k, v in looks.items()})
    white = run("Unseen", '<w:color w:val="FFFFFF"/>')
    return samples.docx(f"<w:p>{runs}{white}</w:p>", styles=styles)


def slides():
    form = "<a:r><a:rPr {}</a:rPr><a:t>@</a:t></a:r>".format
    return samples.slide(
        styled(
            form('strike="noStrike">'),
            struck=form('strike="sngStrike">'),
            hidden=form("><a:noFill/>"),
            raised=form('baseline="30000">'),
            lowered=form('baseline="-25000">'),
            symbol=form('><a:latin typeface="Symbol"/>'),
        )
    )


def opendocument(kind, frame):
    looks = {
        "struck": 'style:text-line-through-style="solid"',
        "hidden": 'text:display="none"',
        "raised": 'style:text-position="super 58%"',
        "lowered": 'style:text-position="-33% 58%"',
        "symbol": 'style:font-name="Symbol"',
    }
    style = (
        '<style:style style:name="{}" style:family="text"><style:text-properties {}/></style:style>'
    )
    spans = {look: f'<text:span text:style-name="{look}">@</text:span>' for look in looks}
    body = frame.format(f"<text:p>{styled('@', **spans)}</text:p>")
    return samples.opendocument(kind, body, "".join(style.format(*each) for each in looks.items()))


def cell(book, sheet):
    looks = {
        "": {},
        "struck": {"font_strikeout": True},
        "raised": {"font_script": 1},
        "lowered": {"font_script": 2},
        "symbol": {"font_name": "Symbol"},
    }
    runs = [(book.add_format(looks[look]), text) for text, look in RUNS if look in looks]
    sheet.write_rich_string(0, 0, *(each for pair in runs for each in pair))
    sheet.write(0, 1, 14, book.add_format(looks["struck"]))
    sheet.write(0, 2, 310, book.add_format({"num_format": ";;;"}))


def old_cell(sheet):
    looks = {
        "": "bold off",
        "struck": "struck_out on",
        "raised": "escapement superscript",
        "lowered": "escapement subscript",
        "symbol": "name Symbol",
    }
    runs = [(text, xlwt.easyfont(looks[look])) for text, look in RUNS if look in looks]
    sheet.write_rich_text(0, 0, runs)


PAGE = styled(
    "@",
    struck="<s>@</s>",
    hidden='<span class="gone">@</span>',
    raised="<sup>@</sup>",
    lowered='<span style="vertical-align: sub">@</span>',
    symbol='<font face="Symbol">@</font>',
)
STYLED_PAGE = f"<html><style>p .gone {{display: none}}</style><p>{PAGE}</p><p hidden>Unseen</p>"
PDF_LINE = styled(
    "/F 12 Tf 0 Ts (@) Tj ",
    struck="(@) Tj ",
    raised="/F 8 Tf 4 Ts (@) Tj ",
    lowered="/F 8 Tf -2 Ts (@) Tj ",
    symbol="/S 12 Tf (@) Tj ",
)
UNSEEN_IN_PDF = (
    f"q 1 g {at(20, 600, 'White')} Q q 3 Tr {at(20, 580, 'Unpainted')} Q {at(20, 900, 'Off page')}"
    f"{at(20, 560, 'Blacked out')} 15 550 100 25 re f"
)
FILES = {
    "docx": word(),
    "pptx": slides(),
    "xlsx": samples.workbook(cell),
    "xls": samples.old_workbook(old_cell),
    "odt": opendocument("text", "{}"),
    "odp": opendocument("presentation", "<draw:page><draw:frame>{}</draw:frame></draw:page>"),
    "ods": opendocument(
        "spreadsheet",
        "<table:table><table:table-row><table:table-cell>{}</table:table-cell></table:table-row>"
        "</table:table>",
    ),
    "rtf": samples.rtf(
        styled(
            "@",
            struck=r"\strike @\strike0 ",
            hidden=r"{\v @}",
            raised=r"{\super @}",
            lowered=r"\sub @\nosupersub ",
            symbol=r"{\f1 @}",
        )
    ),
    "html": STYLED_PAGE,
    "epub": samples.epub(PAGE),
    "md": styled(
        "@",
        struck="~~@~~",
        hidden="<!--@-->",
        raised="<sup>@</sup>",
        lowered="<sub>@</sub>",
        symbol="&micro;",
    ),
    "pdf": samples.drawn_pdf(f"BT 20 700 Td {PDF_LINE} ET 44 704 m 57 704 l S {UNSEEN_IN_PDF}"),
}


@pytest.mark.parametrize("kind", FILES)
def test_styled_text_says_what_a_person_sees(kind):
    found = parsed(FILES[kind], f"a.{kind}")
    assert (found.text.replace("μ", "µ"), found.warning) == (SEEN, "")


def test_what_only_looks_like_hiding_is_read():
    banner = f"10 690 200 30 re f q 1 g {at(20, 700, 'White on black, it says.')} Q"
    underlined = f"{at(20, 650, 'Underlined')} 20 648 m 80 648 l S"
    on_a_chart = f"{at(20, 600, 'Label')} 0 604 m 500 604 l S"
    page = samples.drawn_pdf(f"{banner} {underlined} {on_a_chart}")
    assert parsed(page).text == "White on black, it says.\nUnderlined\nLabel"
    fold = '<html><b aria-controls="a">Why?</b><p id="a" hidden>Because</p>'
    assert parsed(fold).text == "Why?\n\nBecause"
    code = "`~~a~~` ~ b ~\n\n```\n<!-- c -->\n```"
    assert parsed(code, "a.md").text == code


def test_an_equation_keeps_its_shape():
    office = (
        '<m:oMath xmlns:m="m"><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:sSup><m:e><m:r>'
        "<m:t>2</m:t></m:r></m:e><m:sup><m:r><m:t>n</m:t></m:r></m:sup></m:sSup></m:den></m:f></m:oMath>"
    )
    web = "<html><math><mfrac><mn>1</mn><msup><mn>2</mn><mi>n</mi></msup></mfrac></math>"
    assert parsed(samples.docx(f"<w:p>{office}</w:p>")).text == parsed(web).text == "1/(2^n)"


def field(y, entries, x=120):
    return f"/Subtype /Widget /T (f{x}{y}) /Rect [{x} {y - 3} {x + 12} {y + 11}] {entries}"


BOXES = {
    "docx": samples.docx(
        '<w:p><w:r><w:fldChar><w:ffData><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'
        f"</w:ffData></w:fldChar></w:r>{run(' Tea ')}"
        f'<w:r><w:sym w:font="Wingdings" w:char="F06F"/></w:r>{run(" Milk")}</w:p>'
    ),
    "html": "<html><input type=checkbox checked>Tea <input type=radio>Milk",
    "rtf": samples.rtf(
        r"{\field{\*\fldinst{FORMCHECKBOX}{\*\formfield{\fftype1\ffres1}}}{\fldrslt}} Tea "
        r"{\field{\*\fldinst{FORMCHECKBOX}{\*\formfield{\fftype1\ffres25}}}{\fldrslt}} Milk"
    ),
    "odt": samples.opendocument(
        "text",
        '<office:forms><form:form><form:checkbox form:id="a" form:current-state="checked"/>'
        '<form:checkbox form:id="b" form:label="Milk"/></form:form></office:forms>'
        '<text:p><draw:control draw:control="a"/>Tea<draw:control draw:control="b"/></text:p>',
    ),
    "printed": samples.drawn_pdf(
        f"{at(40, 700, 'Tea')} {at(140, 700, 'Milk')} 22 699 11 11 re 122 699 11 11 re S "
        "24 705 m 27 701 l 32 709 l S"
    ),
    "pdf": samples.drawn_pdf(
        at(40, 700, "Tea") + at(140, 700, "Milk"),
        [field(700, "/FT /Btn /V /Yes /AS /Yes", x=20), field(700, "/FT /Btn /AS /Off")],
    ),
}


@pytest.mark.parametrize("kind", BOXES)
def test_boxes_show_whether_they_are_ticked(kind):
    assert parsed(BOXES[kind]).text.split() == ["☑", "Tea", "☐", "Milk"]


def test_a_form_gives_each_value_after_its_label():
    fields = [
        field(680, "/FT /Ch /Ff 131072 /Opt [[(de) (Germany)] [(fr) (France)]] /V (fr)"),
        field(700, "/FT /Tx /V (HX-1)"),
        field(660, "/FT /Tx /V (Unseen) /F 2"),
        "/Subtype /FreeText /Contents (Ada) /Rect [120 657 200 671]",
    ]
    labels = at(20, 700, "Policy:") + at(20, 680, "Country:") + at(20, 660, "Name:")
    web = (
        "<html>Policy:<input value=HX-1><br>Country:<select><option>Germany<option selected>France"
        "</select><br>Name:<input type=hidden value=Unseen><input value=Ada>"
    )
    for form in samples.drawn_pdf(labels, fields), web:
        assert parsed(form).text == "Policy: HX-1\nCountry: France\nName: Ada"


def word_list():
    level = (
        '<w:lvl w:ilvl="{}"><w:start w:val="{}"/><w:numFmt w:val="{}"/>'
        '<w:lvlText w:val="{}"/></w:lvl>'
    )
    item = (
        '<w:p><w:pPr><w:pStyle w:val="Step"/>'
        '<w:numPr><w:ilvl w:val="{}"/></w:numPr></w:pPr>{}</w:p>'
    )
    return samples.docx(
        item.format(0, run("Mix")) + item.format(1, run("Stir")) + item.format(0, run("Bake")),
        styles='<w:style w:styleId="Step"><w:pPr><w:numPr><w:numId w:val="7"/></w:numPr></w:pPr>'
        "</w:style>",
        numbering=f'<w:abstractNum w:abstractNumId="1">{level.format(0, 3, "decimal", "%1.")}'
        f"{level.format(1, 1, 'lowerLetter', '%2.')}</w:abstractNum>"
        '<w:num w:numId="7"><w:abstractNumId w:val="1"/></w:num>',
    )


STEP = '<a:pPr lvl="{}"><a:buAutoNum type="{}Period" startAt="{}"/></a:pPr><a:r><a:t>{}</a:t></a:r>'
LEVEL = (
    '<text:list-level-style-number text:level="{}" style:num-format="{}" text:start-value="{}" '
    'style:num-suffix="."/>'
)
LISTS = {
    "docx": word_list(),
    "pptx": samples.slide(
        STEP.format(0, "arabic", 3, "Mix"),
        STEP.format(1, "alphaLc", 1, "Stir"),
        STEP.format(0, "arabic", 3, "Bake"),
    ),
    "odt": samples.opendocument(
        "text",
        '<text:list text:style-name="L"><text:list-item><text:p>Mix</text:p><text:list>'
        "<text:list-item><text:p>Stir</text:p></text:list-item></text:list></text:list-item>"
        '</text:list><text:list text:style-name="L" text:continue-numbering="true">'
        "<text:list-item><text:p>Bake</text:p></text:list-item></text:list>",
        f'<text:list-style style:name="L">{LEVEL.format(1, 1, 3)}{LEVEL.format(2, "a", 1)}'
        "</text:list-style>",
    ),
    "rtf": samples.rtf(r"{\listtext 3.\tab}Mix\par{\pntext a.\tab}Stir\par{\listtext 4.\tab}Bake"),
    "html": "<html><ol start=3><li><p>Mix<ol type=a><li>Stir</ol><li hidden>Rest<li>Bake</ol>",
    "md": "3. Mix\n   a. Stir\n3. Bake",
}


@pytest.mark.parametrize("kind", LISTS)
def test_list_items_have_their_numbers(kind):
    assert " ".join(parsed(LISTS[kind], f"a.{kind}").text.split()) == "3. Mix a. Stir 4. Bake"


NAMES = ["Spring", "Autumn", "Spring", "Autumn"]
BODY = [[f"Shop {number}", "1", "2", "3", "4"] for number in range(90)]


def grouped(book, sheet):
    sheet.merge_range("A1:E1", "Plan")
    for place, name in ("A2:A3", "Shop"), ("B2:C2", "Budget"), ("D2:E2", "Actual"):
        sheet.merge_range(place, name)
    sheet.write_row(2, 1, NAMES)
    for number, row in enumerate(BODY, 3):
        sheet.write_row(number, 0, row)


def old_grouped(sheet):
    sheet.write_merge(0, 0, 1, 2, "Budget")
    sheet.write_merge(0, 0, 3, 4, "Actual")
    for y, row in enumerate([["Shop", *NAMES], *BODY], 1):
        for x, text in enumerate(row):
            sheet.write(y, x, text)


def table(row, cell, top):
    rows = ("".join(map(cell.format, each)) for each in [["Shop", *NAMES], *BODY])
    return "".join(
        map(row.format, [cell.format("") + top.format("Budget") + top.format("Actual"), *rows])
    )


WORD_CELL = "<w:tc>{}<w:p><w:r><w:t>{{}}</w:t></w:r></w:p></w:tc>"
OPEN_CELL = "<table:table-cell {}><text:p>{{}}</text:p></table:table-cell>"
GROUPED = {
    "xlsx": samples.workbook(grouped),
    "xls": samples.old_workbook(old_grouped),
    "csv": table("{}\n", "{},", "{},,"),
    "html": f"<table>{table('<tr>{}', '<td>{}</td>', '<th colspan=2>{}')}</table>",
    "docx": samples.docx(
        "<w:tbl>{}</w:tbl>".format(
            table(
                "<w:tr>{}</w:tr>",
                WORD_CELL.format(""),
                WORD_CELL.format('<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>'),
            )
        )
    ),
    "ods": samples.opendocument(
        "spreadsheet",
        "<table:table>{}</table:table>".format(
            table(
                "<table:table-row>{}</table:table-row>",
                OPEN_CELL.format(""),
                OPEN_CELL.format('table:number-columns-spanned="2"')
                + "<table:covered-table-cell/>",
            )
        ),
    ),
}


@pytest.mark.parametrize("kind", GROUPED)
def test_every_passage_has_both_rows_of_column_names(kind):
    names = "Shop | Budget / Spring | Budget / Autumn | Actual / Spring | Actual / Autumn\nShop "
    texts = [text for _, text in cited(GROUPED[kind], f"a.{kind}")]
    assert len(texts) > 1
    assert all(names in text for text in texts)


def test_errors_and_uncalculated_formulas_are_shown_and_hidden_rows_are_not():
    def fill(book, sheet):
        sheet.write_row(0, 0, ["rate", "cost", "sum", "due"])
        sheet.write_formula("A2", "=1/0", value="#DIV/0!")
        sheet.write("B2", 310)
        sheet.write_formula("C2", "=SUM(A2:B2)", value="")
        sheet.write("D2", date(2027, 3, 1), book.add_format({"num_format": 14}))
        sheet.write("A3", "Unseen")
        sheet.set_row(2, options={"hidden": True})
        sheet.set_column(1, 1, options={"hidden": True})

    cells = [
        'table:formula="of:=1/0"><text:p>#DIV/0!</text:p>',
        "><text:p>310</text:p>",
        'table:formula="of:=SUM([.A2:.B2])">',
        'office:date-value="2027-03-01"><text:p>1.3.27</text:p>',
    ]
    ods = samples.opendocument(
        "spreadsheet",
        '<table:table table:name="S"><table:table-column/>'
        '<table:table-column table:visibility="collapse"/><table:table-row>'
        + "".join(map(OPEN_CELL.format("").format, ["rate", "cost", "sum", "due"]))
        + "</table:table-row><table:table-row>"
        + "".join(f"<table:table-cell {each}</table:table-cell>" for each in cells)
        + '</table:table-row><table:table-row table:number-rows-repeated="1048000">'
        '<table:table-cell table:number-columns-repeated="1024"/></table:table-row></table:table>',
    )
    for found in parsed(samples.workbook(fill)), parsed(ods):
        assert found.text == "rate | sum | due\n#DIV/0! | =SUM(A2:B2) (not calculated) | 2027-03-01"
        for named in "value: sheet S, cell A2.", "program: sheet S, cell C2.", "left out: sheet S.":
            assert named in found.warning


def test_an_old_workbook_names_its_errors_and_formulas_without_a_result():
    def fill(sheet):
        sheet.row(0).set_cell_error(0, "#DIV/0!")
        sheet.write(0, 1, xlwt.Formula("1+1"))

    found = parsed(samples.old_workbook(fill))
    assert found.text == "#DIV/0!"
    assert "value: sheet S, cell A1." in found.warning
    assert "stored: sheet S, cell B1." in found.warning


def test_a_zero_that_stands_in_for_every_formula_is_no_value():
    file = samples.workbook(lambda book, sheet: sheet.write_row(0, 0, [2, "=A1*2"]))
    assert parsed(file).text == "2 | =A1*2 (not calculated)"
