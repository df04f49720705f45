import base64
import json
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from apps.core.ids import uuid7
from apps.index.models import Entry
from apps.integrations.models import Contact, ContactMessage
from apps.integrations.widget import blob
from apps.learning.transcripts import KnownNote
from apps.memories.models import Note
from apps.privacy.retention import clean_up
from apps.workspaces.models import Subject
from tests.support.scan import tables_holding

AGENT = "/agents/helper"


@pytest.fixture
def exchange(key_api):
    """Returns the context's text, and carries the memory on to the next call."""
    api = key_api()

    def send(*texts, **options):
        messages = [{"role": "user", "content": t} if isinstance(t, str) else t for t in texts]
        answer = api.post(f"{AGENT}/exchange", memory=send.memory, messages=messages, **options)
        assert answer.status_code == 200, answer.content
        send.memory = answer.json()["memory"]
        return answer.json()["context"]["text"]

    send.memory = None
    return send


def test_it_learns_and_ranks_and_the_server_keeps_nothing(exchange):
    exchange("I live in Zanzibar.", "I have a Pixel 8.", "Please always answer briefly.")
    context = exchange("Is there a case for my Pixel?")
    assert "Pixel 8" in context
    assert "<standing>" in context
    assert "Zanzibar" not in context
    assert not tables_holding("Zanzibar")

    exchange.memory = None
    assert exchange(query="Pixel") == ""


def test_a_correction_replaces_and_a_repeat_adds_nothing(exchange, agent):
    for text in ("I live in Oslo.", "I live in Oslo.", "I moved to Lisbon."):
        exchange(text)
    (note,) = blob.unseal(agent, exchange.memory).notes
    assert "Lisbon" in note.text


@pytest.mark.parametrize(
    "message",
    [
        "My password is hunter2-Xy9!",
        "I have diabetes.",
        {"role": "assistant", "content": "I live in Oslo."},
        {"role": "tool", "content": "I live in Oslo."},
    ],
)
def test_what_is_never_learned_is_not_learned_here(exchange, agent, message):
    exchange(message)
    memory = blob.unseal(agent, exchange.memory)
    assert memory.notes == []
    assert "hunter2" not in repr(memory)


def test_a_models_proposals_are_checked_and_the_rules_stand_in_when_it_fails(
    exchange, agent, fake_llm
):
    notes = [
        {"quote": "Ich wohne in Graz", "text": "Wohnt in Graz"},
        {"quote": "I own a yacht", "text": "Owns a yacht"},
    ]
    fake_llm.reply({"notes": notes})
    exchange("Ich wohne in Graz.")
    fake_llm.fail(401)
    exchange("I have a Pixel 8.")
    first, second = blob.unseal(agent, exchange.memory).notes
    assert first.text == "Wohnt in Graz"
    assert "Pixel 8" in second.text


def test_memory_that_is_off_is_kept_but_not_used(api, exchange):
    exchange("I have a Pixel 8.")
    api.patch(AGENT, memory_enabled=False)
    assert exchange("I live in Oslo.", query="Pixel") == ""
    api.patch(AGENT, memory_enabled=True)
    context = exchange(query="Pixel Oslo")
    assert "Pixel 8" in context
    assert "Oslo" not in context


def test_a_blob_cannot_be_read_altered_or_taken_to_another_agent(api, outsider, exchange, schema):
    assert "private: city: Zanzibar" in exchange("I live in Zanzibar.")
    sealed = exchange.memory
    assert b"Zanzibar" not in base64.urlsafe_b64decode(sealed.partition(".")[2])

    altered = sealed[:60] + ("A" if sealed[60] != "A" else "B") + sealed[61:]
    for caller, memory in (
        (api, altered),
        (api, "v2" + sealed[2:]),
        (api, "v1.é"),
        (outsider, sealed),
    ):
        assert caller.post(f"{AGENT}/exchange", memory=memory).json()["code"] == "bad_memory"
    assert api.post(f"{AGENT}/exchange", memory=sealed * 200).status_code == 413


def test_the_oldest_notes_make_room_and_expired_ones_go(agent):
    now = timezone.now()
    notes = [KnownNote(uuid7(), "é" * 2000, "fact", now - timedelta(days=n)) for n in range(30)]
    sealed = blob.seal(agent, blob.Carried(list(notes)))
    kept = blob.unseal(agent, sealed).notes
    assert blob.BLOB_BYTES / 2 < len(sealed) <= blob.BLOB_BYTES
    assert kept[::-1] == notes[: len(kept)]

    old = KnownNote(uuid7(), "Old", "fact", now - timedelta(days=91))
    assert blob.unseal(agent, blob.seal(agent, blob.Carried([old]))).notes == []


def test_the_widget_answers_from_the_blob_and_keeps_only_a_transcript(
    api, visit, schema, settings, fake_llm
):
    browser, settings.LLM_MODEL = visit("plain"), ""
    browser.say("My name is Ada.")
    browser.say("My email is ada@example.com.")
    remembered = browser.say("I live in Zanzibar.")["remembered"]
    settings.LLM_MODEL = "fake-model"
    fake_llm.reply("You are Ada.")
    fake_llm.reply({"notes": []})

    assert browser.say("Who am I?")["reply"] == "You are Ada."

    briefing = fake_llm.requests[0].body["messages"][0]["content"]
    assert "name: Ada" in briefing
    assert "city:" not in briefing + str(remembered)
    assert not any(model.objects.exists() for model in (Subject, Note, Entry))
    (contact,) = api.get(f"{AGENT}/contacts").json()["results"]
    assert (contact["name"], contact["email"]) == ("Ada", "ada@example.com")
    transcript = api.get(f"{AGENT}/contacts/{contact['id']}/messages").json()["results"]
    assert [line["content"] for line in transcript[-2:]] == ["Who am I?", "You are Ada."]
    assert browser.post("open", memory=None).json()["remembered"] == []


@pytest.mark.parametrize(
    "wish", ["Forget where I live.", "Forget that.", "Forget everything about me."]
)
def test_a_request_to_forget_reaches_the_blob_and_the_transcript(visit, agent, schema, wish):
    browser = visit("plain")
    browser.say("I have a Pixel 8.")
    old = browser.say("I live in Zanzibar.")["memory"]
    answer = browser.say(wish)
    assert visit("plain").post("open", memory=old).json()["remembered"] == answer["remembered"]
    assert "Zanzibar" not in repr(blob.unseal(agent, answer["memory"]))
    assert not tables_holding("Zanzibar")
    assert ("Pixel" in str(answer["remembered"])) == ("everything" not in wish)


@pytest.mark.parametrize("by", ["visitor", "api", "page", "retention"])
def test_a_contact_is_erased_and_the_next_one_stays(api, visit, client, member, by):
    browser = visit("plain")
    browser.say("Hello, my name is Zanzibar.")
    contact = Contact.objects.get()
    visit("plain").say("Hello")

    if by == "visitor":
        browser.post("forget")
    elif by == "api":
        erased = api.delete(f"{AGENT}/contacts/{contact.id}").json()["erased"]
        assert erased == {"contacts": 1, "contact_messages": 1}
    elif by == "page":
        client.force_login(member("owner").login)
        page = f"{AGENT}/memory/contacts"
        assert "Zanzibar" in client.get(page).text
        assert "Hello, my name is Zanzibar." in client.get(f"{page}/{contact.id}").text
        assert "1 contact" in client.get(f"{page}/{contact.id}/forget").text
        client.post(f"{page}/{contact.id}/forget")
    else:
        long_ago = timezone.now() - timedelta(days=91)
        Contact.objects.filter(id=contact.id).update(last_seen_at=long_ago)
        contact.messages.update(created_at=long_ago)
        assert len(api.get(f"{AGENT}/contacts").json()["results"]) == 1
        clean_up()

    assert not tables_holding("Zanzibar")
    assert ContactMessage.objects.get().content == "Hello"


@pytest.mark.parametrize("by", ["api", "admin"])
def test_a_contact_that_has_expired_can_still_be_erased(api, visit, client, member, by):
    visit("plain").say("Hello, my name is Zanzibar.")
    Contact.objects.update(last_seen_at=timezone.now() - timedelta(days=91))
    contact = Contact.objects.get()

    if by == "api":
        api.delete(f"{AGENT}/contacts/{contact.id}")
    else:
        client.force_login(member("admin").login)
        client.post(f"/admin/integrations/contact/{contact.id}/delete/")

    assert not tables_holding("Zanzibar")


def test_an_old_blob_gives_back_only_what_retention_still_allows(exchange):
    exchange("I have a Pixel 8.")
    old = exchange.memory
    assert "Pixel" in exchange(query="Pixel")
    with time_machine.travel(timezone.now() + timedelta(days=91)):
        exchange.memory = old
        assert "Pixel" not in exchange(query="Pixel")


def test_contacts_are_hidden_from_outsiders_viewers_and_pinned_keys(
    visit, outsider, key_api, ada, client, member
):
    visit("plain").say("Hello")
    contact = Contact.objects.get().id
    client.force_login(member("viewer").login)
    assert client.get(f"{AGENT}/memory/contacts/{contact}").status_code == 404
    for caller in (outsider, key_api(pin=ada)):
        assert caller.get(f"{AGENT}/contacts/{contact}/messages").status_code == 404
        assert caller.delete(f"{AGENT}/contacts/{contact}").status_code == 404


@pytest.mark.parametrize("by_button", [True, False])
def test_a_forgotten_blob_that_names_no_owner_opens_empty_with_any_token(by_button, visit, agent):
    browser, stranger = visit("plain"), visit("plain")
    stranger.say("I live in Oslo.")
    sealed = browser.say("I live in Zanzibar.")["memory"]
    content = json.loads(blob._cipher(agent).decrypt(sealed.removeprefix("v1.")))
    del content["owner"], content["sealed_at"]  # as version 0.1.0 wrote it
    old = "v1." + blob._cipher(agent).encrypt(json.dumps(content).encode()).decode()
    assert "Zanzibar" in visit("plain").post("open", memory=old).text
    browser.kept["memory"] = old
    browser.say("Hello")

    browser.post("forget") if by_button else browser.say("Forget everything you know about me.")

    assert "Zanzibar" not in visit("plain").post("open", memory=old).text
    assert "Oslo" in stranger.post("open").text
    assert stranger.post("forget", memory="spoilt").status_code == 200
