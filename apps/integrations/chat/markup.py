"""A model's Markdown as HTML that is safe in any page."""

import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

# Only the path is kept, so a link that the model wrote to look like a citation stays on this site.
_CITED = r"/memory/(?:[a-z]+/)?[0-9a-f-]{36}"
CITATION = re.compile(rf"\[\[(\d{{1,3}})\]\]\([^\s()]{{0,300}}?({_CITED})\)")
_ALLOWED = re.compile(rf"(?:https?://|mailto:|tel:).+|{_CITED}", re.IGNORECASE)


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_ALLOWED.fullmatch(url))


def _link_open(self: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    link = tokens[at]
    if str(link.attrs["href"]).startswith("/"):
        link.attrs = {
            "class": "chip",
            **link.attrs,
            "aria-label": f"Source {tokens[at + 1].content}",
        }
    else:
        link.attrs |= {"target": "_blank", "rel": "noopener noreferrer nofollow"}
    return str(self.renderToken(tokens, at, options, env))


def _fit_for_a_bubble(state: Any) -> None:
    for token in state.tokens:
        token.attrs.pop("style", None)  # a column's alignment, which a site's policy may forbid
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h3"


# No raw HTML, and no pictures: loading one would send its address, and what a model was tricked
# into putting there, to another site without a click.
_markdown = _Markdown("js-default", {"breaks": True, "linkify": True}).disable("image")
_markdown.linkify.set({"fuzzy_link": False})  # type: ignore[union-attr]
_markdown.add_render_rule("link_open", _link_open)
_markdown.core.ruler.push("fit_for_a_bubble", _fit_for_a_bubble)


def as_html(reply: str) -> str:
    return str(_markdown.render(CITATION.sub(r"[\1](\2)", reply)))
