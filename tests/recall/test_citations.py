from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from apps.memories.models import Note


@pytest.fixture
def tea(settings, note, ask):
    settings.PUBLIC_URL = "https://memory.example"
    note("Likes green tea")
    return ask("search", query="tea")["results"][0]


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("markdown", "<Tea> [[1]]({url})."),
        ("slack", "&lt;Tea&gt; <{url}|[1]>."),
        ("text", "<Tea> [1]."),
        (
            "html",
            '&lt;Tea&gt; <a class="memory-chip" href="{url}" target="_blank" '
            'rel="noopener noreferrer">1</a>.',
        ),
    ],
)
def test_formats(ask, tea, format, expected):
    cited = ask("citations", answer=f"<Tea> {tea['cite']}.", format=format)
    assert cited["text"] == expected.format(url=f"https://memory.example/memory/{tea['id']}")


def test_a_long_answer_is_split_into_slack_blocks(ask, tea):
    cited = ask("citations", answer=f"Tea & cake {tea['cite']} " * 100, format="slack")
    texts = [block["text"]["text"] for block in cited["blocks"]]
    assert "".join(texts) == cited["text"]
    assert all(len(text) <= 3000 and text.count("<") == text.count(">") for text in texts)


def test_invented_and_foreign_handles_are_dropped(ask, note, tea):
    note("Likes coffee", user="bob")
    cited = ask("citations", user="bob", answer=f"Tea {tea['cite']} or gin [m:000000].")
    assert (cited["text"], cited["citations"], cited["dropped"]) == ("Tea or gin.", [], 2)
    assert not Note.objects.filter(citation_count__gt=0).exists()


def test_several_kinds_in_one_pair_of_brackets(ask, talk, tea):
    [message] = talk("I drink tea daily")
    [said] = ask("search", query="tea", kinds=["message"])["results"]
    cited = ask("citations", answer=f"Tea {tea['cite'][:-1]}, {said['cite'][1:]}", format="text")
    assert cited["text"] == "Tea [1][2]"
    assert cited["citations"][1]["url"].endswith(f"/memory/message/{message.id}")


def test_being_cited_counts_once_and_renews_retention(ask, tea, found):
    now = timezone.now()
    with time_machine.travel(now + timedelta(days=80)):
        ask("citations", answer=tea["cite"] * 3)
    assert Note.objects.get().citation_count == 1
    with time_machine.travel(now + timedelta(days=160)):
        assert found("tea") == ["Likes green tea"]


def test_a_read_only_key_renews_nothing(key_api, tea):
    api = key_api(read_only=True)
    assert api.post("/agents/helper/citations", user="ada", answer=tea["cite"]).json()["citations"]
    assert Note.objects.get().citation_count == 0
