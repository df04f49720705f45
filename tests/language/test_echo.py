import html
import json

import pytest

from apps.language.echo import without_echo
from apps.recall import block

ITEMS = "[m:7f3k2abc] 2026-01-04: Lives in Oslo\n  | I ski\n[m:c4d5e6fg] 2026-02-01: Likes tea\n"
BLOCK = block.render([block.section("notes", [ITEMS])])


@pytest.mark.parametrize(
    "echo",
    [
        BLOCK,
        BLOCK + BLOCK,
        html.escape(BLOCK),
        html.escape(html.escape(BLOCK)),
        json.dumps(BLOCK)[1:-1].replace("<", "\\u003c").replace(">", "\\u003e").replace("/", "\\/"),
        BLOCK[:-25],
        ITEMS,
        BLOCK.removeprefix("<memory_context>\n").removesuffix(block.CLOSING),
    ],
)
def test_an_echo_goes_and_the_words_around_it_stay(echo):
    assert without_echo(f"Look:\n{echo}\n\nI have a dog") == "Look:\nI have a dog"


def test_a_block_that_lost_its_head_goes():
    assert without_echo(f"{BLOCK[30:]}\nI have a dog") == "I have a dog"


@pytest.mark.parametrize("text", [" You like tea [m:7f3k2a]. ", "a[i:j] < b", "memory_context = 1"])
def test_other_text_is_unchanged(text):
    assert without_echo(text) == text
