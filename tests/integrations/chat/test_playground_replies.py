import pytest

from apps.conversations.models import Message
from apps.memories.models import Note

PAGE = "/agents/helper/playground?thread=t1"


@pytest.fixture
def owner(client, member, agent):
    client.force_login(member("owner").login)
    return client


def test_the_model_answers_with_citation_chips(api, owner, fake_llm):
    api.post("/agents/helper/notes", channel="preview", text="Has a Pixel 8")
    (note,) = api.post("/agents/helper/search", channel="preview", query="Pixel").json()["results"]
    fake_llm.reply(f"A <b>Pixel</b> {note['cite']}.")
    fake_llm.reply("Bye.")

    owner.post(PAGE, {"text": "Which Pixel do I have?"})
    page = owner.post(PAGE, {"text": "Thanks"}).text

    assert f'&lt;b&gt;Pixel&lt;/b&gt; <a class="chip" href="/memory/{note["id"]}"' in page
    sent = [message["content"] for message in fake_llm.requests[1].body["messages"][1:]]
    assert sent == ["Which Pixel do I have?", "A <b>Pixel</b>.", "Thanks"]
    assert Message.objects.count() == 4
    reply = Message.objects.filter(role="assistant").earliest("id")
    assert (
        '<a class="chip" href="/memory/'
        in owner.get(f"/memory/message/{reply.id}", follow=True).text
    )


def test_a_failing_model_is_shown_and_the_message_is_kept(owner, fake_llm):
    fake_llm.fail(401)
    assert "refused the key" in owner.post(PAGE, {"text": "I live in Oslo."}).text
    assert Message.objects.get().content == "I live in Oslo."


def test_a_tool_that_finds_a_note_counts_no_use_of_it(api, owner, fake_llm):
    api.post("/agents/helper/notes", channel="preview", text="Has a Pixel 8")
    fake_llm.reply(tool_calls=[("find_memories_by_entity", {"entity": "Pixel"})])
    fake_llm.reply("A Pixel.")

    owner.post(PAGE, {"text": "Hello"})

    assert "Has a Pixel 8" in fake_llm.requests[1].body["messages"][-1]["content"]
    assert Note.objects.get().recall_count == 0
