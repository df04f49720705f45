import re
from collections.abc import Iterator
from html import unescape
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from ..blocks import LINE_BREAK, Block, Outline, Paragraph, Table, one_line
from . import html

FRONT_MATTER = re.compile(r"---\n(\w[^\n]*:.{0,4000}?)\n---\n", re.DOTALL)
# Without the "reference" rule, link definitions stay in the text as paragraphs.
PARSER = MarkdownIt().enable("table").disable(["inline", "reference", "html_block"])
# What a reader of the rendered page sees otherwise than it is written. Code is matched to be kept.
MARKUP = re.compile(
    r"(?P<code>\\.|(?P<ticks>`{1,3})[^`\n]{1,500}(?P=ticks))"
    r"|(?P<unseen><!--(?:(?!<!--)[\s\S])*?-->|~~(?![\s~])(?:[^~\n]|\n(?!\n))+(?<!\s)~~)"
    r"|(?P<entity>&#?\w{2,8};)"
    r"|<input\b[^<>]*>"
    r"|<(?P<tag>del|s|strike|su[bp]|\w{1,10}+(?=[^<>]*(?:\shidden|display: ?none|line-through)))"
    r"\b[^<>]*>(?:(?!<(?P=tag)\b)[\s\S])*?</(?P=tag)>"
)


def read(text: str) -> Iterator[Block]:
    """Blocks keep their source text: a model reads Markdown well, and links stay whole."""
    text = LINE_BREAK.sub("\n", text)
    outline = Outline()
    if front_matter := FRONT_MATTER.match(text):
        yield Paragraph(front_matter[1], outline.location)
        text = text[front_matter.end() :]
    tokens = PARSER.parse(text)
    if (rendered := _as_rendered(text, tokens)) != text:
        text, tokens = rendered, PARSER.parse(rendered)
    lines = text.split("\n")
    for node in SyntaxTreeNode(tokens).children:
        source = lines[slice(*node.map)] if node.map else []
        if node.type == "heading":
            yield outline.enter(int(node.tag[1]), node.children[0].content)
        elif node.type == "table":
            header, _rule, *rows = map(one_line, source)
            yield Table(header, rows, outline.location)
        elif node.type != "hr":
            yield Paragraph("\n".join(source), outline.location)


def _as_rendered(text: str, tokens: list[Token]) -> str:
    """With list items numbered as they are shown, and without what is struck out or hidden."""
    lines = text.split("\n")
    code: set[int] = set()
    counts: list[int] = []
    for token in tokens:
        first, end = token.map or (0, 0)
        if token.type in ("fence", "code_block"):
            code.update(range(first, end))
        elif token.type == "ordered_list_open":
            counts.append(int(token.attrs.get("start", 1)))
        elif token.type == "ordered_list_close":
            counts.pop()
        elif token.type == "list_item_open" and token.info:
            written, shown = token.info + token.markup, f"{counts[-1]}{token.markup}"
            lines[first] = lines[first].replace(written, shown, 1)
            counts[-1] += 1
    stretches = (
        (is_code, "\n".join(lines[index] for index in indexes))
        for is_code, indexes in groupby(range(len(lines)), code.__contains__)
    )
    return "\n".join(it if is_code else MARKUP.sub(_shown, it) for is_code, it in stretches)


def _shown(found: re.Match[str]) -> str:
    if found["code"] or found["entity"]:
        return found["code"] or unescape(found["entity"])
    return "" if found["unseen"] else html.text_of(found[0])
