"""Small files of each format, made in memory."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import xlsxwriter
from pptx import Presentation

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
COMPATIBILITY = "http://schemas.openxmlformats.org/markup-compatibility/2006"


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
