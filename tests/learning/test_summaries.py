import re
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from apps.learning.services import passes
from apps.memories.models import Note, Summary
from apps.privacy import retention
from tests.support.scan import tables_holding

AGENT = "/agents/helper"
FACTS = ("I live in Zanzibar", "I keep bees on the roof", "I play the oboe in a band")


def echoing(request):
    """A model that notes each fact, and sums up by repeating its lines with one of its own."""
    data = request.body["messages"][1]["content"]
    said = [fact for fact in FACTS if fact in data]
    if "<lines>" in data:
        return {"summary": ". ".join([*said, "The user was born in Lima in 1980."])}
    return {"notes": [{"quote": fact, "text": fact} for fact in said]}


@pytest.fixture
def idle(fake_llm, say, api, run_jobs):
    """After one conversation and its review. Call it to let what is due be done."""
    fake_llm.always(echoing)
    say(*(f"{fact}." for fact in FACTS))
    api.post(f"{AGENT}/review", user="ada")
    run_jobs()
    return lambda: (passes.queue_due_reviews(), run_jobs())


def served(api, query="Summarize everything so far", user="ada"):
    items = api.post(f"{AGENT}/context", user=user, query=query).json()["items"]
    return [item["text"] for item in items if item["kind"] == "summary"]


def zanzibar(api):
    return f"{AGENT}/notes/{Note.objects.get(text__contains='Zanzibar').id}"


def test_the_thread_and_the_user_are_summed_up_for_broad_questions_alone(idle, api, fake_llm):
    assert [("Zanzibar" in it, "Lima" in it) for it in served(api)] == [(True, False)] * 2
    assert served(api, "What do you know about me?")
    assert served(api, "Where do I live?") == served(api, user="bob") == []
    assert b'"summaries"' in b"".join(api.get(f"{AGENT}/export", user="ada"))

    calls = len(fake_llm.requests)
    api.post(f"{AGENT}/review", user="ada", thread="t1")
    idle()
    assert len(fake_llm.requests) == calls


@pytest.mark.parametrize("change", ["forget", "retire", "edit"])
def test_a_summary_goes_with_a_source_and_is_written_again_without_it(idle, api, change):
    if change == "forget":
        api.delete(zanzibar(api))
        assert not tables_holding("Zanzibar")
    elif change == "retire":
        api.post(f"{zanzibar(api)}/retire")
    else:
        api.patch(zanzibar(api), text="Lives in Quito")
    assert served(api) == []

    idle()

    assert [("bees" in it, "Zanzibar" in it) for it in served(api)] == [(True, False)] * 2


def test_a_correction_in_a_later_thread_is_summed_up_at_its_review(idle, api, fake_llm, say):
    moved = {"quote": "I moved to Quito", "text": "I moved to Quito", "relation": "replaces"}

    def correcting(request):
        known = re.search(r'"(n\d)","[\d-]+","I live in Z', request.body["messages"][1]["content"])
        return {"notes": [moved | {"known": [known[1]]}]}

    fake_llm.reply(correcting)
    say("I moved to Quito.", thread="t2")
    assert served(api) == []

    api.post(f"{AGENT}/review", user="ada")
    idle()

    assert [("bees" in it, "Zanzibar" in it) for it in served(api)] == [(True, False)] * 2


def test_an_erasure_while_the_model_writes_keeps_the_summary_out(idle, api, fake_llm, monkeypatch):
    from apps.learning.passes import summaries

    def write_slowly(lines, write=summaries.write_summary, **options):
        monkeypatch.undo()
        api.delete(zanzibar(api))
        return write(lines, **options)

    api.post(f"{AGENT}/notes/{Note.objects.get(text__contains='oboe').id}/retire")
    monkeypatch.setattr(summaries, "write_summary", write_slowly)
    idle()

    assert not tables_holding("Zanzibar")


def test_a_summary_expires_with_its_first_source(idle, api):
    with time_machine.travel(timezone.now() + timedelta(days=91)):
        assert served(api) == []
        retention.clean_up()
    assert not Summary.objects.exists()
