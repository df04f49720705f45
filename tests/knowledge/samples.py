"""Small files of each format, made in memory."""

from email.message import EmailMessage
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pypdfium2 as pdfium
import xlsxwriter
import xlwt
from PIL import Image, ImageDraw
from pptx import Presentation
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from apps.knowledge.parsing import Limits
from apps.knowledge.parsing.reader import read

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
COMPATIBILITY = "http://schemas.openxmlformats.org/markup-compatibility/2006"


def parsed(content, name="file", encoding="", **limits):
    data = content.encode() if isinstance(content, str) else content
    return read(data, name, Limits(**limits), encoding=encoding)


def cited(content, name="file"):
    return [(str(passage.location), passage.text) for passage in parsed(content, name).passages]


def pdf(*pages, glyphs=None, trailer=""):
    """Each page is a line of text, or None for a picture. `glyphs` says what codes stand for."""
    mapping = " ".join(
        f"<{ord(code):02x}> <{text.encode('utf-16-be').hex()}>"
        for code, text in (glyphs or {}).items()
    )
    cmap = (
        "begincmap 1 begincodespacerange <00> <ff> endcodespacerange "
        f"{len(glyphs or {})} beginbfchar {mapping} endbfchar endcmap"
    )
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /ToUnicode 4 0 R >>",
        _stream(cmap),
    ]
    for text in pages:
        picture = "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] "
            f"/Resources << /Font << /F 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>",
            _stream(picture if text is None else f"BT /F 12 Tf 20 700 Td ({text}) Tj ET"),
        ]
    return _assembled(objects, trailer)


def _assembled(objects, trailer=""):
    body, offsets = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    return (
        f"{body}xref\n0 {size}\n0000000000 65535 f \n{offsets}"
        f"trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF\n"
    ).encode()


def _stream(content):
    return f"<< /Length {len(content)} >>\nstream\n{content}\nendstream"


def locked_pdf():
    key = "ab" * 32
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>"
    return pdf("Hidden", trailer=f"{lock} /ID [<01> <01>]")


def archive(members):
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return buffer.getvalue()


def paragraph(text, style="", extra=""):
    properties = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{properties}<w:r><w:t>{text}</w:t></w:r>{extra}</w:p>"


def docx(body, **parts):
    parts["document"] = f"<w:body>{body}</w:body>"
    root = f'<w:root xmlns:w="{WORD}" xmlns:mc="{COMPATIBILITY}">{{}}</w:root>'
    return archive({f"word/{name}.xml": root.format(xml) for name, xml in parts.items()})


def xlsx(sheets, hidden=()):
    buffer = BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "dd.mm.yyyy"}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return buffer.getvalue()


def pptx(*slides):
    """Each slide is a title, a body and the speaker's notes."""
    presentation = Presentation()
    for title, body, notes in slides:
        slide = presentation.slides.add_slide(presentation.slide_layouts[1])
        slide.shapes.title.text = title
        slide.placeholders[1].text = body
        slide.notes_slide.notes_text_frame.text = notes
    buffer = BytesIO()
    presentation.save(buffer)
    return buffer.getvalue()


def drawn_pdf(content, annotations=(), page=""):
    """One page, from its drawing commands. The fonts are /F, and /S for Symbol."""
    listed = " ".join(f"{5 + index} 0 R" for index in range(len(annotations)))
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /{} >>".format
    return _assembled(
        [
            f"<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [{listed}] >> >>",
            "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Annots [{listed}] {page} "
            f"/Resources << /Font << /F {font('Helvetica')} /S {font('Symbol')} >> >> "
            "/Contents 4 0 R >>",
            _stream(content),
            *(f"<< /Type /Annot {each} >>" for each in annotations),
        ]
    )


def at(x, y, text, size=12, font="F"):
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET "


def picture(*lines, format="PNG", turned=0, pages=1):
    image = Image.new("L", (520, 40 + 44 * len(lines)), "white")
    for number, line in enumerate(lines):
        ImageDraw.Draw(image).text((20, 20 + 44 * number), line, font_size=28)
    image, buffer = image.rotate(turned, expand=True), BytesIO()
    more = {"save_all": True, "append_images": [image] * (pages - 1)} if pages > 1 else {}
    image.save(buffer, format, **more)
    return buffer.getvalue()


def partly_scanned_pdf(text, scanned):
    document, buffer = pdfium.PdfDocument(pdf(text)), BytesIO()
    document.import_pages(pdfium.PdfDocument(picture(scanned, format="PDF")))
    document.save(buffer)
    return buffer.getvalue()


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def opendocument(kind, body, styles="", **members):
    prefixes = "office text table draw style form presentation xlink".split()
    spaces = " ".join(f'xmlns:{each}="urn:oasis:names:tc:opendocument:{each}"' for each in prefixes)
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{styles}"
        f"</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}>"
        "</office:body></office:document-content>"
    )
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    return archive({"mimetype": media_type, "content.xml": content, **members})


def rtf(body):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset2 Symbol;}{\f2\fcharset204{\*\panose 0}Cyr;}}"
    styles = r"{\stylesheet{Normal;}{\s1\b heading 1;}}"
    return rf"{{\rtf1\ansi\ansicpg1252\deff0{fonts}{styles}{body}}}".encode()


def epub(*chapters, **members):
    numbers = range(len(chapters))
    items = "".join(f'<item id="c{n}" href="text/c%20{n}.xhtml"/>' for n in reversed(numbers))
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    page = (
        "<html><head><title/><link rel='stylesheet' href='../a.css'/></head><body>{}</body></html>"
    )
    return archive(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
            "b/book.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
            "b/a.css": ".gone { display: none }",
            **{f"b/text/c {n}.xhtml": page.format(chapters[n]) for n in numbers},
            **members,
        }
    )


def mail(text, html=None, **attachments):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë <zoe@example.com>", "Größe"
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html")
    for name, data in attachments.items():
        message.add_attachment(data, "application", "octet-stream", filename=name.replace("_", "."))
    return bytes(message)


def workbook(fill):
    """`fill` is given an XlsxWriter workbook and its one sheet."""
    buffer = BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        fill(book, book.add_worksheet("S"))
    return buffer.getvalue()


def old_workbook(fill):
    buffer, book = BytesIO(), xlwt.Workbook()
    fill(book.add_sheet("S"))
    book.save(buffer)
    return buffer.getvalue()


def slide(*paragraphs):
    """One slide with a text box, from the DrawingML inside each of its paragraphs."""
    presentation, buffer = Presentation(), BytesIO()
    shapes = presentation.slides.add_slide(presentation.slide_layouts[6]).shapes
    body = shapes.add_textbox(0, 0, 100, 100).text_frame._txBody
    for each in paragraphs:
        body.append(parse_xml(f"<a:p {nsdecls('a')}>{each}</a:p>"))
    presentation.save(buffer)
    return buffer.getvalue()
