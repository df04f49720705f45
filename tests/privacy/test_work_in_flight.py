"""An erasure that meets other work, on connections of their own."""

import io
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.utils import timezone

from apps.conversations import services as conversations
from apps.conversations.models import Message
from apps.core.errors import NotFound
from apps.index.models import Entry
from apps.jobs import services as jobs
from apps.memories import services as memories
from apps.memories.models import Note
from apps.privacy import retention, services
from apps.transfer import services as transfer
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
        "words": lambda: services.forget_facts(system, ada, about=said),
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

    indexed = {*Note.objects.values_list("id"), *Message.objects.values_list("id")}
    assert set(Entry.objects.values_list("item_id")) == indexed


def until_something_waits_for_a_lock():
    with connection.cursor() as cursor:
        for _ in range(500):
            cursor.execute("SELECT FROM pg_locks WHERE NOT granted")
            if cursor.rowcount:
                return
            time.sleep(0.01)
    pytest.fail("Nothing came to wait.")


def test_cleanup_and_an_erasure_of_the_same_visitor_take_turns(system, agent, aside, monkeypatch):
    who = access.identify(system, agent, "ada", "widget", "sub")
    with time_machine.travel(timezone.now() - timedelta(days=91)):
        memories.write_note(system, who, text="Likes tea")
    lock_subject, erasures = retention.lock_subject, []

    def lock_then_meet_an_erasure(*args):
        subject = lock_subject(*args)
        erasures.append(aside(services.forget_subject, system, who))
        until_something_waits_for_a_lock()
        return subject

    monkeypatch.setattr(retention, "lock_subject", lock_then_meet_an_erasure)
    retention.clean_up()

    assert erasures[0].result(30)
    assert not Subject.objects.exists()


@pytest.mark.parametrize("erased", ["guest", "agent"])
def test_a_mem0_import_neither_holds_up_an_erasure_nor_undoes_it(erased, system, agent, aside):
    ada, bob = (access.identify(system, agent, user) for user in ("ada", "bob"))
    memories.write_note(system, ada, text="Likes tea")
    said = [{"role": "user", "content": "Hello", "user": "ada"}]
    conversations.add_messages(system, bob, thread="t", messages=said)
    file = json.dumps([{"memory": "Likes jam", "user_id": user} for user in ("bob", "ada")])
    erase = {"guest": (services.forget_subject, ada), "agent": (services.forget_agent, agent)}
    erasures = []

    def meet_an_erasure(done, total):
        if done == 1:
            erasures.append(aside(erase[erased][0], system, erase[erased][1]).result(30))

    with pytest.raises(NotFound) if erased == "agent" else nullcontext():
        source = io.BytesIO(file.encode())
        transfer.import_file(system, source, agent=agent, progress=meet_an_erasure)

    assert len(erasures) == 1
    assert not Subject.objects.filter(external_id="ada").exists()
