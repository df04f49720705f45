"""An erasure that meets other work, on connections of their own."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from apps.conversations import services as conversations
from apps.core import jobs
from apps.index.models import Entry
from apps.memories import services as memories
from apps.memories.models import Note
from apps.privacy import services
from apps.workspaces import access
from apps.workspaces.models import Subject
from tests.support.scan import tables_holding

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def aside():
    def on_own_connection(function, *args, **kwargs):
        try:
            return function(*args, **kwargs)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        yield lambda *args, **kwargs: pool.submit(on_own_connection, *args, **kwargs)


@pytest.mark.parametrize("erased", ["user", "thread", "words", "agent"])
def test_nothing_reappears_when_a_held_model_call_returns(erased, system, ada, fake_llm, aside):
    said = "I live in Zq7marker"
    held = fake_llm.reply({"notes": [{"quote": said, "text": "Lives in Zq7marker"}]}, hold=True)
    fake_llm.always({"notes": []})
    messages = [{"role": "user", "content": said}]
    turn = conversations.add_messages(system, ada, thread="t1", messages=messages)
    learning = aside(jobs.run, turn.job.id)
    assert held.arrived.wait(30)

    {
        "user": lambda: services.forget_subject(system, ada),
        "thread": lambda: services.forget_thread(system, turn.thread),
        "words": lambda: services.forget_words(system, ada, said),
        "agent": lambda: services.forget_agent(system, ada.agent),
    }[erased]()
    held.release()
    learning.result(30)

    assert tables_holding("Zq7marker") == set()
    assert not Entry.objects.exists()
    assert Subject.objects.exists() == (erased in ("thread", "words"))


def test_erasures_and_writes_that_race_neither_fail_nor_leave_orphans(system, agent, aside):
    ada, bob = (access.identify(system, agent, user, "widget", "sub") for user in ("ada", "bob"))

    def write(who, guest):
        for number in range(8):
            memories.write_note(system, who, text=f"Fact {number}")
            said = [{"role": "user", "content": "Hello", "user": guest.user}]
            conversations.add_messages(system, who, thread="t", messages=said)

    def forget(who):
        for _ in range(8):
            services.forget_subject(system, who)

    for racer in [
        aside(write, ada, bob),
        aside(write, bob, ada),
        aside(forget, ada),
        aside(forget, bob),
    ]:
        racer.result(60)

    assert set(Entry.objects.values_list("item_id")) == set(Note.objects.values_list("id"))
