"""The examples in the docs."""

import re

from markdown_it import MarkdownIt

from tests.support.server import ROOT

PAGES = sorted(
    str(path.relative_to(ROOT))
    for pattern in ("README.md", "client*/README.md", "docs/*.md")
    for path in ROOT.glob(pattern)
)


def examples_on(page, language):
    blocks = MarkdownIt().parse((ROOT / page).read_text())
    return [each.content for each in blocks if each.info == language]


def pages_with(language):
    return [page for page in PAGES if examples_on(page, language)]


def script_of(page, language):
    script = "\n".join(examples_on(page, language))
    assert script, f"{page} has no {language} example."
    # Otherwise it would reach whatever runs on this machine, and not the test's server.
    assert not re.search(r"//(127\.0\.0\.1|localhost)", script), "Use MEMORYHUB_URL."
    return script
