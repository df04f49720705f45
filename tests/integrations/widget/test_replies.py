import json

import pytest

from apps.conversations.models import Message
from apps.integrations.chat.markup import as_html


@pytest.mark.parametrize(
    "reply",
    [
        "<img src=x onerror=alert(1)> <a href='/logout'>",
        "[x](javascript:alert(1)) [x](JaVa&#83;cript:alert(1)) <data:text/html,x>",
        "[x](//example.com) [x](/logout) [x][1]\n\n[1]: vbscript:x",
    ],
)
def test_a_reply_brings_no_markup_or_link_of_its_own(reply):
    assert "<" not in as_html(reply).replace("<p>", "").replace("</p>", "")


def events_of(browser, text):
    body = browser.kept | {"text": text, "stream": True}
    response = browser.client.post(f"{browser.door}/say", body, "application/json")
    return [json.loads(event.removeprefix(b"data: ")) for event in response.streaming_content]


@pytest.mark.parametrize("door", ["page", "plain"])
def test_a_streamed_turn_ends_with_its_outcome(visit, fake_llm, door):
    browser = visit(door)
    browser.post("open")
    fake_llm.reply("It is **ready** now.")
    fake_llm.always({"notes": []})

    *pieces, outcome = events_of(browser, "Is it ready?")

    assert "".join(piece["text"] for piece in pieces) == outcome["reply"] == "It is **ready** now."
    assert outcome["html"] == "<p>It is <strong>ready</strong> now.</p>\n"
    browser.kept |= {"memory": outcome.get("memory")}
    assert browser.post("open").json()["messages"][-1]["html"] == outcome["html"]

    fake_llm.fail(401)
    (outcome,) = events_of(browser, "And now?")
    assert outcome["reply"] is None
    assert Message.objects.filter(content="And now?").count() == (door == "page")
