"""The pipeline with a language model, which may say anything and may take its time."""

import re
import threading
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from apps.conversations.models import Message
from apps.index.models import Entry
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.jobs.services import slow_lane
from apps.learning import readers
from apps.memories.models import Note
from tests.support.scan import tables_holding

OSLO = {"notes": [{"quote": "I live in Oslo", "text": "Lives in Oslo"}]}
NOTHING = {"notes": []}


def proposing(quote, text, **more):
    return {"notes": [{"quote": quote, "text": text, **more}]}


@contextmanager
def held_open(accepted, reply):
    """Runs a job in another thread, whose model call does not return before the block ends."""

    def work():
        jobs.run(accepted["job"])
        connection.close()

    worker = threading.Thread(target=work)
    worker.start()
    try:
        assert reply.arrived.wait(30)
        yield
    finally:
        reply.release()
        worker.join()


def test_the_model_proposes_and_its_tokens_are_counted(fake_llm, learn, api, notes):
    fake_llm.reply(f"Sure {{here}} it is: {OSLO}".replace("'", '"') + " Hope {that} helps.")
    result = learn("I live in Oslo.")

    assert notes() == ["Lives in Oslo"]
    assert (result["extractor"], result["tokens_used"]) == ("model", 15)
    assert [day["tokens"] for day in api.get("/token-usage").json()["results"]] == [15]


@pytest.mark.parametrize(
    ("messages", "answer", "reason"),
    [
        (["I live in Oslo."], proposing("I am rich", "Is rich"), "no_quote"),
        (
            ["I live in Oslo."],
            proposing("I live", "Owns a yacht, a villa and lives large"),
            "unsupported",
        ),
        (["I have diabetes."], proposing("I have diabetes", "Has diabetes"), "sensitive"),
        (
            ["Remember that I live in Oslo. I have diabetes."],
            proposing("I have diabetes", "Has diabetes"),
            "sensitive",
        ),
        (
            ["my password is hunter2xyz!"],
            proposing("my password is", "Password is [redacted password]"),
            "secret",
        ),
        (
            [{"role": "assistant", "content": "You work at Acme."}, "I need help with my work."],
            proposing("I need help with my work", "Works at Acme"),
            "unsupported",
        ),
    ],
)
def test_code_has_the_last_word(fake_llm, learn, messages, answer, reason):
    fake_llm.reply(answer)
    result = learn(*messages)

    assert (result["reason"], result["saved"]) == (reason, [])
    assert result["explanation"].endswith(".")


def test_a_quote_is_cut_to_the_clause_that_is_not_sensitive(fake_llm, learn):
    fake_llm.reply(proposing("I have diabetes and I live in Oslo", "Lives in Oslo"))
    learn("I have diabetes and I live in Oslo.")

    assert Note.objects.get().evidence.get().quote == "I live in Oslo"


def test_the_model_is_shown_the_speaker_the_reply_the_profile_and_old_notes_by_meaning(
    fake_llm, learn, write, api
):
    api.put("/agents/helper/schema", fields=[{"name": "plan", "type": "text"}])
    api.patch("/agents/helper/profile", user="ada", values={"plan": "Platinum"})
    write("Drives a Skoda")
    for number in range(20):
        write(f"Has read chapter {number} of the pottery handbook")
    fake_llm.reply(NOTHING)

    reply = {"role": "assistant", "content": "Enjoy the walks!"}
    learn({"role": "user", "name": "Ada", "content": "I sold my car."}, reply)

    data = fake_llm.requests[0].body["messages"][1]["content"]
    assert all(it in data for it in ('"name":"Ada"', "Enjoy the walks", "Platinum"))
    assert re.search(r'"\d{4}-\d\d-\d\d","Drives a Skoda"', data)
    assert data.count("pottery") < 12


def test_what_the_assistant_did_is_kept_as_its_own_and_its_claims_are_not(fake_llm, learn):
    deed, claim = "I have refunded order 4471.", "You are a Gold member."
    fake_llm.reply({"notes": [{"quote": it, "text": it, "kind": "deed"} for it in (deed, claim)]})
    learn("Can I get a refund?", {"role": "assistant", "content": f"{claim} {deed}"})

    note = Note.objects.get()
    assert (note.text, note.source) == (f"The assistant said: “{deed}”", "assistant")


def test_the_models_reading_of_a_request_to_forget_counts_and_can_be_undone(
    fake_llm, learn, write, api, notes
):
    write("Was married to Zebulon")
    request = "That thing about my ex shouldn't be on file"
    fake_llm.reply({"forget": [{"quote": request, "scope": "facts", "known": ["n1"]}]})

    (receipt,) = learn(f"{request}.")["forgotten"]

    assert notes() == []
    api.post(f"/receipts/{receipt['receipt_id']}/undo")
    assert notes() == ["Was married to Zebulon"]


def test_a_model_cannot_erase_over_words_that_ask_for_nothing(fake_llm, learn, write, notes):
    write("Keeps bees")
    asks = [{"quote": "I live in Oslo", "scope": it, "known": ["n1"]} for it in ("facts", "all")]
    fake_llm.reply({"forget": asks})
    learn("I live in Oslo.")
    assert notes() == ["Keeps bees"]


def test_turns_that_are_waiting_are_read_in_one_call(fake_llm, send, run_jobs, job):
    fake_llm.always(NOTHING)
    accepted = [send(text) for text in ("I live in Oslo.", "I keep bees.", "I work at Acme.")]
    run_jobs()

    assert [job(it)["status"] for it in accepted] == ["done"] * 3
    assert ["Acme" in request.text for request in fake_llm.requests] == [True]


def test_a_paraphrase_is_offered_for_merging_once(fake_llm, write, api, run_jobs, notes):
    for text in ("Is vegetarian", "Does not eat meat", "Has a cat", "Has a dog"):
        write(text)
    merged = "Is vegetarian; does not eat meat"
    fake_llm.always(lambda request: {"text": merged if "meat" in request.text else ""})
    for _ in range(2):
        api.post("/agents/helper/curate", user="ada")
        run_jobs()

    assert sorted(notes()) == ["Has a cat", "Has a dog", merged]
    assert len(fake_llm.requests) <= 2


def test_the_model_is_not_shown_what_was_said_while_paused(fake_llm, learn, api):
    api.post("/agents/helper/pause", user="ada")
    learn("I keep quokkas.")
    api.post("/agents/helper/resume", user="ada")
    fake_llm.reply(NOTHING)
    learn("I live in Oslo.")

    assert ["quokka" in request.text for request in fake_llm.requests] == [False]


def test_past_the_daily_cap_the_rules_take_over(fake_llm, learn, workspace):
    workspace.daily_token_cap = 10
    workspace.save()
    fake_llm.reply(NOTHING)

    assert learn("I keep bees.")["extractor"] == "model"
    result = learn("I live in Oslo.")
    assert (result["extractor"], len(result["saved"]), len(fake_llm.requests)) == ("builtin", 1, 1)


@pytest.mark.parametrize(
    "failure",
    [
        {"content": ""},
        {"content": '{"notes": [{"quote": "I li', "cut_short": True},
    ],
)
def test_a_lasting_failure_is_visible_and_can_be_retried(
    fake_llm, send, run_jobs, job, api, notes, failure
):
    fake_llm.always(**failure)
    accepted = send("I live in Oslo.")
    Job.objects.update(attempts=2)
    run_jobs()
    assert job(accepted)["status"] == "queued"
    run_jobs()

    assert job(accepted)["status"] == "failed"
    assert job(accepted)["error"].startswith("The language model")
    assert Message.objects.get().processed_at is None
    assert Entry.objects.filter(kind="message").exists()
    fake_llm.always(OSLO)
    api.post(f"/jobs/{accepted['job']}/retry")
    run_jobs()
    assert (job(accepted)["status"], notes()) == ("done", ["Lives in Oslo"])


def test_forgetting_works_while_the_model_is_down(fake_llm, say):
    fake_llm.always("no", status=401)
    say("I live in Zanzibar.", "Please forget where I live.")

    assert not tables_holding("Zanzibar")


def test_a_job_that_is_tried_again_forgets_only_once(fake_llm, say, run_jobs, job):
    fake_llm.always("slow down", status=429, headers={"Retry-After": "0"})
    accepted = say("I work at Globex.", "I live in Zanzibar.", "Please forget that.")
    run_jobs()

    assert len(job(accepted)["result"]["forgotten"]) == 1
    assert tables_holding("Globex")


@pytest.mark.django_db(transaction=True)
class TestWhileTheModelThinks:
    def test_nothing_reappears_after_the_user_is_forgotten(self, fake_llm, send, api, job):
        accepted = send("I live in Oslo.")
        with held_open(accepted, fake_llm.reply(OSLO, hold=True)):
            assert api.post("/agents/helper/forget", user="ada").status_code == 200
            api.post("/agents/helper/notes", user="ada", text="Is new here")

        assert not tables_holding("Oslo")
        assert job(accepted)["result"] == {"erased": True}

    def test_a_slow_model_keeps_no_message_from_being_indexed(self, fake_llm, send, job, settings):
        settings.LLM_THREADS = 1
        reply = fake_llm.reply(OSLO, hold=True)
        fake_llm.reply(OSLO)
        try:
            jobs.deliver(send("I live in Oslo.")["job"])
            assert reply.arrived.wait(30)
            second = send("I live in Oslo.", user="bob")
            jobs.deliver(second["job"])
            jobs.deliver(second["job"])

            assert Entry.objects.filter(kind="message").count() == 2
            assert (job(second)["status"], job(second)["attempts"]) == ("queued", 0)
            reply.release()
            assert jobs.wait(Job.objects.get(id=second["job"]), 30).status == "done"
        finally:
            reply.release()
            slow_lane.close()
        assert (Note.objects.count(), len(fake_llm.requests)) == (2, 2)

    def test_a_request_to_forget_waits_for_no_model(self, fake_llm, send):
        first = send("I live in Zanzibar.")
        reply = fake_llm.reply(proposing("I live in Zanzibar", "Lives in Zanzibar"), hold=True)
        fake_llm.always(NOTHING)
        with held_open(first, reply):
            jobs.run(send("Please forget where I live.")["job"])
            assert not tables_holding("Zanzibar")

        assert not tables_holding("Zanzibar")

    def test_a_pause_holds(self, fake_llm, send, api, job):
        accepted = send("I live in Oslo.")
        with held_open(accepted, fake_llm.reply(OSLO, hold=True)):
            api.post("/agents/helper/pause", user="ada")

        assert job(accepted)["result"]["reason"] == "paused"
        assert not Note.objects.exists()

    def test_an_overlapping_job_does_not_learn_it_twice(self, fake_llm, send, job):
        first = send("I live in Oslo.")
        with held_open(first, fake_llm.reply(OSLO, hold=True)):
            second = send("Thanks.")
            jobs.run(second["job"])

        assert (job(second)["status"], len(fake_llm.requests)) == ("done", 1)
        assert Note.objects.get().confirmations == 0
        assert [entry["action"] for entry in job(first)["result"]["saved"]] == ["added"]

    def test_a_note_edited_meanwhile_is_not_replaced(self, fake_llm, send, api, write, job, notes):
        note = write("Lives in Bergen")
        answer = proposing("I live in Oslo", "Lives in Oslo", relation="replaces", known=["n1"])
        accepted = send("I live in Oslo.")
        with held_open(accepted, fake_llm.reply(answer, hold=True)):
            api.patch(f"/agents/helper/notes/{note['id']}", text="Lives in Lima")

        assert (job(accepted)["result"]["reason"], notes()) == ("target_changed", ["Lives in Lima"])

    def test_a_review_leaves_a_retired_note_retired_and_new_messages_due(
        self, fake_llm, say, send, api, notes
    ):
        fake_llm.reply(OSLO)
        say("I live in Oslo.")
        note = Note.objects.get()
        accepted = api.post("/agents/helper/review", user="ada", thread="t1").json()
        with held_open(accepted, fake_llm.reply(OSLO, hold=True)):
            api.post(f"/agents/helper/notes/{note.id}/retire")
            send("One more thing.")

        thread = note.subject.threads.get()
        assert notes() == []
        assert thread.review_due_at is not None
        assert (thread.review.messages_read, thread.length) == (1, 2)


def test_a_job_sits_out_an_outage_of_any_length(fake_llm, send, run_jobs, job, notes, monkeypatch):
    monkeypatch.setattr(readers, "_answered_at", 0)
    fake_llm.always("down", status=503, headers={"Retry-After": "0"})
    accepted = send("I live in Oslo.")
    Job.objects.update(attempts=3, created_at=timezone.now() - timedelta(days=3))
    run_jobs()

    assert (job(accepted)["status"], job(accepted)["attempts"]) == ("queued", 3)
    assert job(accepted)["error"].startswith("The language model")
    assert Job.objects.get().resend_at < timezone.now() + timedelta(minutes=6)
    fake_llm.always(OSLO)
    run_jobs()
    assert (job(accepted)["status"], notes()) == ("done", ["Lives in Oslo"])
