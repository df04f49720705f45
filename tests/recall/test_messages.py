"""What past messages may and may not bring back."""

import pytest

from apps.conversations import indexing
from apps.index.models import Entry
from apps.language.outline import Outline
from apps.memories import services as memories
from apps.memories.models import Note
from apps.recall.excerpts import Cutter
from apps.schemas.services import Origin, learn_value
from tests.support.notes import supersede


def assistant(content):
    return {"role": "assistant", "content": content}


def test_a_superseded_fact_and_its_echo_are_marked(system, talk, learn, ask, context):
    said, _ = talk("I live in Oslo", assistant("Oslo is lovely in June"))
    supersede(system, learn(said, "Lives in Oslo"))
    results = ask("search", query="Oslo")["results"]
    assert [r["superseded"] for r in results] == [True, True]
    assert context("Oslo")["items"] == []  # nothing says what it changed to


def test_the_source_of_a_reworded_note_is_marked(system, talk, learn, found):
    memories.edit_note(
        system, learn(*talk("I live in Oslo"), "Lives in Oslo"), text="Lives in Rome"
    )
    assert found("Oslo", kinds=["message"]) == [
        "[superseded: changed to “Lives in Rome”] I live in Oslo"
    ]


def test_the_source_of_a_changed_profile_value_is_marked(api, system, talk, found):
    api.put(
        "/agents/helper/schema", fields=[{"name": "plan", "type": "text", "visibility": "public"}]
    )
    [said] = talk("I am on Gold")
    origin = Origin(said_at=said.at, message_id=said.id, quote=said.content)
    learn_value(system, said.subject, "plan", "Gold", origin)
    assert found("Gold") == ["I am on Gold"]
    api.patch("/agents/helper/profile", user="ada", values={"plan": "Silver"})
    assert found("Gold")[0].startswith("[superseded")


def test_a_retired_fact_and_its_echoes_return_only_when_reactivated(
    system, talk, learn, found, context
):
    said, _ = talk("I live in Oslo", assistant("The Norwegian capital is lovely"))
    talk("Any tips for the weekend?", assistant("As you are in Oslo, try the fjord"), thread="t2")
    fact = memories.retire_note(system, learn(said, "Lives in Oslo"))
    assert found("Oslo") == ["Any tips for the weekend?"]
    assert "Oslo" not in context("Oslo", thread="t1", recent_messages=5)["text"]
    memories.reactivate_note(system, fact)
    assert len(found("Oslo")) == 5


def test_the_source_of_a_forgotten_note_is_not_served(api, talk, learn, found):
    [said] = talk("I live in Oslo. The router keeps rebooting.")
    said.content = "I live in Oslo."
    api.delete(f"/agents/helper/notes/{learn(said, 'Lives in Oslo').id}")
    assert found("Oslo router") == []


def test_a_merged_note_shares_the_fate_of_its_merge(system, talk, learn, note, found):
    part = learn(*talk("I live in Oslo"), "Lives in Oslo")
    merge = Note.objects.get(id=note("Lives in Oslo, Norway")["id"])
    supersede(system, part, merge, merged=True)
    assert found("Oslo", kinds=["message"]) == ["I live in Oslo"]
    memories.retire_note(system, merge)
    assert found("Oslo") == []


def test_tool_output_system_prompts_and_echoed_context_are_not_served(talk, note, context, found):
    note("Keeps a zebra")
    block = context("zebra")["text"]
    talk(
        {"role": "system", "content": "zebra rules"},
        {"role": "tool", "content": "zebra data"},
        block,
        f"{block}\nIs a zebra fast?",
    )
    assert found("zebra", kinds=["message"]) == ["Is a zebra fast?"]


@pytest.mark.parametrize("reason", ["throwaway", "paused", "thrown away later", "switch"])
def test_some_messages_serve_their_own_thread_alone(reason, ask, configure, talk, found):
    if reason == "paused":
        ask("pause")
    talk("I keep a zebra", throwaway=reason == "throwaway")
    if reason == "paused":
        ask("resume")
    if reason == "thrown away later":
        ask("messages", thread="t1", throwaway=True, messages=[assistant("")])
    configure(search_past_threads=reason != "switch")
    assert found("zebra") == found("zebra", thread="t2") == []
    assert found("zebra", thread="t1") == ["I keep a zebra"]


def test_sensitive_sentences_are_withheld_unless_allowed(configure, talk, found):
    text = "I was diagnosed with diabetes. My router keeps rebooting."
    talk(text)
    assert found("router") == ["[withheld] My router keeps rebooting."]
    assert found("diabetes") == []
    assert found("diabetes", thread="t1") == [text]
    configure(sensitive_topics=True)
    assert found("diabetes") == [text]


def test_messages_stored_by_an_earlier_version_are_outlined_or_indexed_later(talk, found):
    [waiting] = talk("My zebra is lame")
    Entry.objects.all().delete()
    talk("I was diagnosed with diabetes. My router keeps rebooting.", thread="t2")
    Entry.objects.update(outline=b"")
    indexing.finish(waiting.subject, [waiting], {})
    assert found("router")[0] == "[withheld] My router keeps rebooting."
    assert found("zebra") == ["My zebra is lame"]
    assert not Entry.objects.filter(outline=b"").exists()


def test_a_cut_keeps_what_was_told_and_its_figure_over_the_request():
    text = (
        "Thanks a lot for the long answer that you gave me yesterday! I have been counting the "
        "hives in the orchard behind the house, which have now come to 14 in all, and the weather "
        "has been rather kind to everyone lately, so can you help me plan for more hives in spring?"
    )
    excerpt = Cutter({"hive": 1.0}).cut(text, Outline.of(text).sentences, 125)
    assert "counting the hives" in excerpt
    assert "14" in excerpt
    assert "can you help" not in excerpt


def test_advice_is_found_by_the_message_that_asked_for_it(context, talk):
    advice = "Move them before noon, keep the entrance shut, and strap each box down."
    talk("I have to relocate my beehives next week.", {"role": "assistant", "content": advice})
    assert advice in context("What did you advise about my beehives?")["text"]
