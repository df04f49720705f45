import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from ..blocks import LINE_BREAK, Block, Outline, Paragraph, Table, one_line

FRONT_MATTER = re.compile(r"---\n(\w[^\n]*:.{0,4000}?)\n---\n", re.DOTALL)


def read(text: str) -> Iterator[Block]:
    """Blocks keep their source text: a model reads Markdown well, and links stay whole."""
    text = LINE_BREAK.sub("\n", text)
    outline = Outline()
    if front_matter := FRONT_MATTER.match(text):
        yield Paragraph(front_matter[1], outline.location)
        text = text[front_matter.end() :]
    lines = text.split("\n")
    # Without the "reference" rule, link definitions stay in the text as paragraphs.
    parser = MarkdownIt().enable("table").disable(["inline", "reference", "html_block"])
    for node in SyntaxTreeNode(parser.parse(text)).children:
        source = lines[slice(*node.map)] if node.map else []
        if node.type == "heading":
            yield outline.enter(int(node.tag[1]), node.children[0].content)
        elif node.type == "table":
            header, _rule, *rows = map(one_line, source)
            yield Table(header, rows, outline.location)
        elif node.type != "hr":
            yield Paragraph("\n".join(source), outline.location)
