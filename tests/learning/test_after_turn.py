from datetime import timedelta
from itertools import permutations

import pytest
import time_machine
from django.utils import timezone

from apps.conversations.models import Message
from apps.index.models import Entry
from apps.jobs import services as jobs
from apps.language import reader
from apps.memories.models import Note
from apps.memories.services import planning
from apps.privacy import services as privacy
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from tests.support.scan import tables_holding


def dated(text, day):
    return {"role": "user", "content": text, "at": f"{day}T12:00:00Z"}


def assistant(text):
    return {"role": "assistant", "content": text}


def actions(result):
    return [entry["action"] for entry in result["saved"]]


def test_a_fact_becomes_a_note_that_quotes_the_user(learn, api):
    result = learn("I live in Oslo. What should I cook?")

    (note,) = api.get("/agents/helper/notes", user="ada").json()["results"]
    assert "Oslo" in note["text"]
    assert note["evidence"][0]["quote"] in "I live in Oslo."
    assert [(it["note_id"], it["action"]) for it in result["saved"]] == [(note["id"], "added")]
    assert (result["extractor"], result["reason"]) == ("builtin", None)


def test_only_what_was_asked_for_is_marked_as_requested(learn):
    learn("Remember that I have asthma. I live in Cork.")

    sources = dict(Note.objects.values_list("text", "source"))
    assert sources == {"Remember that I have asthma.": "requested", "I live in Cork.": "extracted"}


def test_the_assistant_repeating_a_fact_adds_nothing(learn):
    learn("I like tea.", assistant("You like tea. I like tea too!"))

    note = Note.objects.get()
    assert (note.confirmations, note.evidence.get().message.role) == (0, "user")


def test_a_repeat_confirms(learn):
    learn("I live in Oslo.")

    assert actions(learn("i live in oslo", thread="t2")) == ["confirmed"]
    assert Note.objects.get().confirmations == 1


EMPLOYERS = [("Acme", "2023-01-10"), ("Globex", "2023-06-10"), ("Initech", "2023-11-10")]


@pytest.mark.parametrize("order", list(permutations(EMPLOYERS)))
def test_what_was_said_later_wins_in_any_order_of_arrival(learn, configure, order):
    configure(retention_days=None)
    for employer, day in order:
        learn(dated(f"I work at {employer}.", day), thread=employer)

    first, second, third = Note.objects.order_by("said_at")
    assert [it.status for it in (first, second, third)] == ["superseded", "superseded", "active"]
    assert (first.superseded_by, second.superseded_by) == (second, third)
    assert (first.valid_until, second.valid_until) == (second.valid_from, third.valid_from)
    assert "Initech" in third.text


def test_a_value_that_returns_gets_a_new_place_in_history(learn, configure, notes):
    configure(retention_days=None)
    for city, day in [("Oslo", "2023-01-01"), ("Bergen", "2023-05-01"), ("Oslo", "2023-09-01")]:
        learn(dated(f"I live in {city}.", day))

    assert notes() == ["I live in Oslo."]
    assert notes(status="superseded") == ["I live in Oslo.", "I live in Bergen."]


def test_a_late_confirmation_outranks_an_older_change(learn, configure, notes):
    configure(retention_days=None)
    for city, day in [("Oslo", "2023-01-01"), ("Oslo", "2023-09-01"), ("Bergen", "2023-05-01")]:
        learn(dated(f"I live in {city}.", day))

    assert notes() == ["I live in Oslo."]


def test_an_additional_role_is_added(learn, notes):
    learn("I work at Acme.")
    learn("I also work at the city library.")

    assert len(notes()) == 2


def test_a_fact_that_ended_becomes_history(learn, notes):
    learn("I drive a Golf.")

    assert actions(learn("I sold the Golf.")) == ["added", "superseded"]
    assert notes() == ["I sold the Golf."]
    assert Note.objects.get(status="superseded").valid_until


def test_a_message_replaces_a_note_that_was_written_directly(learn, write, notes):
    write("The user lives in Oslo")
    learn("I live in Bergen.")

    assert notes() == ["I live in Bergen."]


def test_relative_dates_count_from_the_message(learn, configure, notes):
    configure(retention_days=None)
    learn(dated("I adopted a dog named Rex yesterday.", "2023-05-24"))

    assert "2023-05-23" in notes()[0]


def test_saying_an_expired_fact_again_renews_it(learn, notes):
    learn("I live in Oslo.")
    with time_machine.travel(timezone.now() + timedelta(days=91)):
        assert notes() == []

        learn("I live in Oslo.")
        assert notes() == ["I live in Oslo."]
    assert Note.objects.count() == 1


def test_a_retired_note_stays_retired_until_the_user_asks(learn, api, notes):
    note_id = learn("I live in Oslo.")["saved"][0]["note_id"]
    api.post(f"/agents/helper/notes/{note_id}/retire")

    assert learn("I live in Oslo.")["reason"] == "retired"
    assert notes() == []
    learn("Remember that I live in Oslo.")
    assert ["Oslo" in text for text in notes()] == [True]


def test_sensitive_topics_need_the_agents_or_the_users_leave(learn, configure, notes):
    learn("I am a Catholic. I live in Oslo.")
    assert notes() == ["I live in Oslo."]

    learn("Please remember that I have asthma.", user="bo")
    assert "asthma" in notes("bo")[0]
    configure(sensitive_topics=True)
    learn("I am a Catholic.", user="cy")
    assert "Catholic" in notes("cy")[0]


@pytest.mark.parametrize(
    ("said", "learned"),
    [
        ("I have type 2 diabetes.", ["I have type 2 diabetes."]),
        ("I was diagnosed with epilepsy.", ["I was diagnosed with epilepsy."]),
        ("I have a question about diabetes.", []),
        ("I have no idea what causes cancer.", []),
        ("I have a cold today.", []),
    ],
)
def test_a_lasting_condition_is_learned_only_with_leave(learn, configure, notes, said, learned):
    learn(said)
    configure(sensitive_topics=True)
    learn(said, user="bo")

    assert (notes(), notes("bo")) == ([], learned)


@pytest.mark.parametrize("reason", ["auto_extract_off", "memory_off", "paused", "throwaway"])
def test_messages_are_indexed_even_when_nothing_may_be_learned(learn, api, configure, reason):
    configure(auto_extract=reason != "auto_extract_off", memory_enabled=reason != "memory_off")
    if reason == "paused":
        api.post("/agents/helper/pause", user="ada")

    assert learn("I live in Oslo.", throwaway=reason == "throwaway")["reason"] == reason
    assert not Note.objects.exists()
    assert Entry.objects.get().confined == (reason != "auto_extract_off")


def test_what_was_said_while_paused_is_not_learned_after_resuming(api, send, run_jobs, job):
    api.post("/agents/helper/pause", user="ada")
    accepted = send("I live in Oslo.")
    api.post("/agents/helper/resume", user="ada")
    run_jobs()

    assert job(accepted)["result"]["reason"] == "confined"
    assert not Note.objects.exists()


def test_a_guests_words_are_not_learned(learn, notes):
    learn(
        {"role": "user", "name": "Ada", "content": "I live in Oslo."},
        {"role": "user", "name": "Bo", "content": "I live in Lima."},
    )

    assert notes() == ["I live in Oslo."]


def test_each_job_tells_of_its_own_messages_whichever_ran_first(send, job):
    first, second = send("I live in Oslo."), send("I work at Acme.")
    jobs.run(second["job"])

    assert [job(it)["status"] for it in (first, second)] == ["done", "done"]
    texts = [[entry["text"] for entry in job(it)["result"]["saved"]] for it in (first, second)]
    assert texts == [["I live in Oslo."], ["I work at Acme."]]


def test_a_long_turn_is_read_to_its_end(learn, notes):
    result = learn("I live in Oslo.", *[assistant(f"Step {n}") for n in range(210)], "I like tea.")

    assert actions(result) == ["added", "added"]
    assert not Message.objects.filter(processed_at=None).exists()


def test_a_message_sent_twice_is_learned_from_once(learn):
    message = {"role": "user", "content": "I live in Oslo.", "id": "m1"}
    learn(message)

    assert learn(message)["reason"] == "nothing_new"
    assert Note.objects.get().confirmations == 0


def test_a_turn_with_nothing_to_learn_takes_few_queries(send, django_assert_max_num_queries):
    accepted = send("What time is it?", "And in Lima?")

    with django_assert_max_num_queries(16):
        jobs.run(accepted["job"])


def test_among_very_many_notes_the_one_that_changed_is_found(learn, write, notes, monkeypatch):
    monkeypatch.setattr(planning, "MOST_COMPARED", 4)
    learn("I drive a Golf. I work at Acme.")
    for number in range(6):
        write(f"Fact {number}")

    assert sorted(actions(learn("I sold the Golf.", "I work at Globex."))) == [
        "added",
        "added",
        "superseded",
        "superseded",
    ]


def test_one_call_gives_the_same_history_as_several(learn):
    said = ["I live in Oslo.", "I drive a Golf.", "I live in Bergen.", "I sold the Golf."]
    said += ["I live in Oslo.", "I like tea.", "I like tea."]
    learn(*said)
    for text in said:
        learn(text, user="bo")

    notes = Note.objects.order_by("id").values_list("text", "status", "confirmations")
    together, apart = (list(notes.filter(subject__external_id=it)) for it in ("ada", "bo"))
    assert together == apart
    assert [text for text, status, _ in apart if status == "active"] == [
        "I sold the Golf.",
        "I live in Oslo.",
        "I like tea.",
    ]


@pytest.mark.parametrize(
    ("fact", "news", "status"),
    [
        ("I have a car.", "I sold the car.", "superseded"),
        ("I work at Acme.", "I no longer work at Acme.", "superseded"),
        ("I have a car.", "What if I sold the car?", "active"),
    ],
)
def test_a_fact_that_arrives_after_its_ending_is_history(learn, api, fact, news, status):
    def days_ago(days, text):
        at = timezone.now() - timedelta(days=days)
        return {"role": "user", "content": text, "at": at.isoformat()}

    learn(days_ago(1, news), thread="later")
    (saved,) = learn(days_ago(9, fact), thread="earlier")["saved"]

    assert api.get(f"/agents/helper/notes/{saved['note_id']}").json()["status"] == status
    assert saved["action"] == ("added" if status == "active" else "outdated")


@pytest.mark.parametrize("order", [1, -1])
def test_a_profile_value_ends_with_its_note(learn, api, agent, order):
    described = {"employer": "Company they work for", "city": "City they live in"}
    fields = [{"name": name, "type": "text", "description": it} for name, it in described.items()]
    api.put("/agents/helper/schema", fields=fields)
    said = [(9, "I work at Acme. I live in Oslo."), (1, "I no longer work at Acme.")]
    for days, text in said[::order]:
        at = timezone.now() - timedelta(days=days)
        learn({"role": "user", "content": text, "at": at.isoformat()}, thread=f"t{days}")

    assert api.get("/agents/helper/profile", user="ada").json()["values"] == {"city": "Oslo"}


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("MTD means this month so far", "this month"),
        ("Always compare sales with last month.", "last month"),
        ("I stopped eating meat last month.", "last month (April 2023)"),
    ],
)
def test_a_relative_date_stays_in_a_rule_or_a_definition(learn, configure, notes, said, kept):
    configure(retention_days=None)
    learn(dated(said, "2023-05-24"))
    assert kept in notes()[0]


def test_an_event_is_dated_in_the_senders_own_offset(learn, api):
    at = "2026-03-10T00:30:00+02:00"
    learn({"role": "user", "content": "I ran the Leeds half marathon yesterday", "at": at})

    assert Note.objects.get().valid_from.date().isoformat() == "2026-03-09"
    block = api.post("/agents/helper/context", user="ada", query="marathon").json()["text"]
    assert "yesterday (2026-03-09)" in block


def test_facts_under_different_metadata_stand_side_by_side(learn):
    for firm, tenant in [("Acme", "a"), ("Acme", "b"), ("Globex", "b")]:
        learn(f"I work at {firm}", metadata={"tenant": tenant})

    active = Note.objects.filter(status="active").order_by("id").values_list("text", "metadata")
    assert list(active) == [
        ("I work at Acme", {"tenant": "a"}),
        ("I work at Globex", {"tenant": "b"}),
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I prefer coffee to tea", "I prefer tea to coffee"),
        ("I have a cat", "I don't have a cat, where did you get that?"),
        ("I work at Harrow Foods", "got hired by Lindqvist AB, starting Monday"),
        ("I live in Leeds", "Sorry, I meant Liverpool, not Leeds"),
    ],
)
def test_an_old_fact_is_replaced_or_linked_and_never_confirmed(learn, old, new):
    learn(old)
    learn(new)

    earlier, later = Note.objects.order_by("id")
    assert later in (earlier.superseded_by, earlier.revised_by)
    assert earlier.confirmations == 0


def test_a_change_ends_the_one_fact_that_fits_it_best(learn):
    others = ["My favourite gemstone is the opal.", "My favourite film is Alien."]
    for fact in (*others, "My favourite colour is purple."):
        learn(fact)

    learn("over purple tbh, my fave colour is green these days")

    untouched = Note.objects.filter(status="active", revised_by=None).exclude(
        text__contains="green"
    )
    assert sorted(it.text for it in untouched) == sorted(others)
    assert Note.objects.get(status="superseded").text == "My favourite colour is purple."


def test_a_bare_correction_carries_its_slip_and_is_erased_with_it(learn, notes):
    learn("I live in Leeds", assistant("Leeds, lovely."), "Sorry, I meant Liverpool")

    assert notes() == ["I live in Leeds → Sorry, I meant Liverpool"]
    slip = Note.objects.get(status="superseded")
    privacy.forget_facts(
        Caller.system(slip.subject.agent.workspace), Identity.of(slip.subject), notes=[slip.id]
    )
    assert not tables_holding("Leeds")


def test_nothing_is_learned_from_an_envelope_or_hidden_by_one(learn, notes):
    learn(
        "<system-reminder>I prefer tabs.</system-reminder>", "[Tue 09:14] @shopbot I'm vegetarian"
    )

    assert notes() == ["I'm vegetarian"]


def test_without_the_built_in_model_messages_wait_and_are_learned_when_it_comes(
    send, run_jobs, job, write, api, notes, monkeypatch
):
    with monkeypatch.context() as missing:
        missing.setattr(reader.model._keeper, "get", lambda: None)
        accepted = send("I live in Oslo")
        for _ in range(6):
            run_jobs()
        write("Keeps bees")
        assert (job(accepted)["status"], notes()) == ("queued", ["Keeps bees"])
        assert Entry.objects.filter(kind="message").exists()

    run_jobs()
    assert (job(accepted)["status"], notes()) == ("done", ["Keeps bees", "I live in Oslo"])
