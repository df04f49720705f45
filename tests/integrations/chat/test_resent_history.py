from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from apps.conversations.models import Message, Thread
from apps.memories.models import Note
from apps.workspaces.models import Subject
from tests.support.scan import tables_holding

AGENT = "/agents/helper"


@pytest.fixture
def chat(gpt, fake_llm):
    """Takes a turn as clients do: by sending the whole history, which it then extends."""

    def turn(history, text, reply="Fine.", **options):
        fake_llm.reply(reply)
        history.append({"role": "user", "content": text})
        completion = gpt.chat.completions.create(
            model="any", user="ada", messages=history, **options
        )
        history.append(completion.choices[0].message.model_dump())
        return history

    return turn


@pytest.fixture
def learn(run_jobs, settings):
    def by_rules():
        model, settings.LLM_MODEL = settings.LLM_MODEL, ""
        run_jobs()
        settings.LLM_MODEL = model

    return by_rules


def threads():
    return [
        list(
            thread.messages.filter(role="user")
            .order_by("position")
            .values_list("content", flat=True)
        )
        for thread in Thread.objects.order_by("id")
    ]


def test_each_message_is_stored_once_in_one_thread(chat):
    history = []
    for text in ("Hi", "yes", "yes"):
        chat(history, text)
    chat(history[:4], "yes")  # a retry
    chat([{"role": "system", "content": "New rules"}, *history[4:]], "Bye")  # the start was dropped
    assert threads() == [["Hi", "yes", "yes", "Bye"]]
    assert Message.objects.count() == 8


def test_conversations_that_open_alike_get_their_own_threads(chat):
    first = chat(chat([], "Hi"), "About tea")
    chat(chat([], "Hi"), "About tax")
    chat(first, "More tea")
    assert threads() == [["Hi", "About tea", "More tea"], ["Hi", "About tax"]]


@pytest.mark.parametrize("greeting", [[], [{"role": "assistant", "content": "Welcome!"}]])
@pytest.mark.parametrize("second_reply", ["Fine.", "Hello."])
def test_they_do_so_when_neither_has_gone_further(chat, greeting, second_reply):
    first, second = chat([*greeting], "hi"), chat([*greeting], "hi", second_reply)
    for history, text in [(first, "yes"), (second, "yes"), (first, "Tea"), (second, "Tax")]:
        chat(history, text)
    assert sorted(threads()) == [["hi", "yes", "Tax"], ["hi", "yes", "Tea"]]


def test_a_clients_retry_of_its_first_call_opens_no_second_thread(chat):
    chat([], "hi")
    chat([], "hi", extra_headers={"X-Stainless-Retry-Count": "1"})
    assert threads() == [["hi"]]


def test_a_guests_turn_gets_none_of_the_users_memory(api, gpt, fake_llm):
    api.post(f"{AGENT}/notes", user="ada", text="Keeps Zq7bees", pinned=True)
    (note,) = api.post(f"{AGENT}/context", user="ada").json()["items"]
    api.post("/project-context", text="We sell Zq7honey.")
    replies = []
    for name in ("Hana", "Gil"):
        fake_llm.reply(f"Fine {note['cite']}.")
        said = [{"role": "user", "name": name, "content": "Hello"}]
        replies += [gpt.chat.completions.create(model="any", user="ada", messages=said).to_json()]
    prompts = [str(request.body) for request in fake_llm.requests]
    assert ["Zq7bees" in it for it in prompts] == [True, False]
    assert ["Zq7honey" in it for it in prompts] == [True, True]
    assert ["http" in it for it in replies] == [True, False]
    assert Message.objects.filter(name="Gil", by_owner=False).exists()
    assert [bool(request.body.get("tools")) for request in fake_llm.requests] == [True, False]


def test_a_named_thread_takes_one_message_at_a_time(chat):
    for text in ("yes", "no", "yes", "yes"):
        chat([], text, extra_headers={"X-Memoryhub-Thread": "t1"})
    assert (Thread.objects.get().name, threads()) == ("t1", [["yes", "no", "yes"]])


def test_a_throwaway_thread_teaches_nothing(chat, learn):
    chat([], "I live in Tromsø.", extra_headers={"X-Memoryhub-Throwaway": "true"})
    learn()
    assert Thread.objects.get().throwaway
    assert not Note.objects.exists()


@pytest.mark.parametrize("erased", ["note", "user"])
def test_resent_history_does_not_bring_back_what_was_forgotten(api, chat, learn, fake_llm, erased):
    history = chat([], "I live in Zanzibar.", "Zanzibar is lovely.")
    learn()
    if erased == "note":
        api.delete(f"{AGENT}/notes/{Note.objects.get().id}")
    else:
        api.post(f"{AGENT}/forget", user="ada")

    fake_llm.reply(tool_calls=[("record_agent_user_memory", {"text": "Lives in Zanzibar"})])
    chat(history, "What should I pack?", "Sunscreen. It is hot in Zanzibar.")
    learn()

    assert not tables_holding("Zanzibar")
    assert Message.objects.filter(role="assistant").latest("id").content == "Sunscreen."


def test_the_turn_that_erases_is_not_recorded_but_the_next_is(api, chat, fake_llm):
    note = api.post(f"{AGENT}/notes", user="ada", text="Lives in Zanzibar").json()
    fake_llm.reply(tool_calls=[("forget_memory", {"id": note["id"]})])
    history = chat([], "Forget that I live in Zanzibar.", "Zanzibar is forgotten.")
    chat(history, "Thanks")
    assert not tables_holding("Zanzibar")
    assert threads() == [["Thanks"]]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("erased", ["note", "user"])
def test_an_erasure_while_the_model_answers_holds(api, gpt, fake_llm, erased):
    note = api.post(f"{AGENT}/notes", user="ada", text="Lives in Zanzibar").json()
    calls = [("record_agent_user_memory", {"text": "Lives in Zanzibar"})]
    held = fake_llm.reply(tool_calls=calls, hold=True)
    fake_llm.reply("You live in Zanzibar.")

    def ask():
        messages = [{"role": "user", "content": "Where do I live?"}]
        gpt.chat.completions.create(model="any", user="ada", messages=messages)
        connection.close()

    with ThreadPoolExecutor() as pool:
        asked = pool.submit(ask)
        assert held.arrived.wait(30)
        if erased == "note":
            api.delete(f"{AGENT}/notes/{note['id']}")
        else:
            api.post(f"{AGENT}/forget", user="ada")
        held.release()
        asked.result()

    assert not tables_holding("Zanzibar")
    assert Subject.objects.exists() == (erased == "note")
