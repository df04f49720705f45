import pytest

from apps.conversations import services as conversations
from apps.conversations.models import Message
from apps.index import selectors as index
from apps.memories import services as memories
from apps.memories.models import Note
from apps.privacy import services
from apps.workspaces import access
from tests.support.notes import add_note, confirm, supersede
from tests.support.scan import tables_holding


def contents(messages):
    return [Message.objects.get(id=message.id).content for message in messages]


def indexed(subject_id, text):
    return [hit.id for kind in ("note", "message") for hit in index.similar(subject_id, kind, text)]


@pytest.fixture
def write(system, ada):
    return lambda text, **details: memories.write_note(system, ada, text=text, **details)[0]


@pytest.fixture
def merge(system):
    def run(text, *sources):
        note = Note(subject=sources[0].subject, text=text, source=Note.Source.MERGED)
        add_note(system, note)
        for source in sources:
            supersede(system, source, note, merged=True)
        return note

    return run


def test_the_fact_goes_from_the_note_the_message_and_the_reply(api, talk, learn):
    said = talk(
        "My cat is called Zorblax. How do I reset my router?",
        "Zorblax is a fine name! Hold the button for ten seconds.",
    )
    later = talk("Good morning", "Morning! How is Zorblax?", thread="t2")
    note = learn(said[0], "Has a cat called Zorblax", "My cat is called Zorblax.")
    assert len(indexed(note.subject_id, "Zorblax")) == 4

    receipt = api.delete(f"/agents/helper/notes/{note.id}").json()

    assert tables_holding("Zorblax") == set()
    assert indexed(note.subject_id, "Zorblax") == []
    assert contents([*said, *later]) == [
        "[forgotten]. How do I reset my router?",
        "[forgotten]! Hold the button for ten seconds.",
        "Good morning",
        "Morning! [forgotten]?",
    ]
    assert indexed(note.subject_id, "router") == [said[0].id]
    assert receipt["erased"].items() >= {"notes": 1, "quotes": 1, "messages": 3}.items()
    assert api.get(f"/receipts/{receipt['receipt_id']}").json() == receipt
    assert api.delete(f"/agents/helper/notes/{note.id}").status_code == 404


def test_a_reply_in_other_words_goes_too(system, talk, learn):
    said = talk("I live in Oslo.", "The Norwegian capital is lovely.", "Thanks", "Any time.")
    services.forget_note(system, learn(said[0], "Lives in Oslo"))
    assert contents(said) == ["[forgotten].", "[forgotten]", "Thanks", "Any time."]


def test_a_later_reply_that_says_it_in_other_words_is_cut(system, talk, learn, by_meaning):
    (said,) = talk("I am allergic to peanuts")
    learn(*talk("I keep bees", thread="t2"), "Keeps bees")
    advice = "You can add almonds. Since you keep bees, add honey."
    later = talk("Lunch?", f"Given your nut intolerance, skip the satay. {advice}", thread="t3")
    services.forget_note(system, learn(said, "Is allergic to peanuts"))
    assert contents(later) == ["Lunch?", f"[forgotten]. {advice}"]


def test_it_is_found_at_the_end_of_a_reply_of_pages(system, talk, learn, by_meaning):
    (said,) = talk("I am allergic to peanuts")
    steps = " ".join(f"Tighten bolt {n} of your rack. Then sand plank {n}." for n in range(40))
    later = talk("Shelf?", f"{steps} Given your nut intolerance, skip the satay.", thread="t2")
    services.forget_note(system, learn(said, "Is allergic to peanuts"))
    assert contents(later) == ["Shelf?", f"{steps} [forgotten]."]


def test_a_paraphrase_is_found_by_meaning_in_a_reply_about_more(system, talk, learn, by_meaning):
    said = talk(
        "I am pregnant. How do I reset my router?",
        "Congratulations on expecting a baby! Hold the button for ten seconds.",
    )
    services.forget_note(system, learn(said[0], "Is pregnant", "I am pregnant."))
    assert contents(said)[1] == "[forgotten]! Hold the button for ten seconds."


def test_confirmations_feedback_and_the_request_go_too(system, talk, learn):
    (first,) = talk("I am allergic to peanuts")
    (again,) = talk("no groundnuts for me, they make me ill", thread="t2")
    note = learn(first, "Is allergic to peanuts", value="peanuts")
    confirm(system, note, again)
    conversations.add_feedback(
        system, first.thread, rating="up", comment="You knew my peanut allergy"
    )
    asked = talk(
        "Forget the peanuts thing. What time is it?", "Peanuts: gone. It is noon.", thread="t3"
    )

    services.forget_note(system, note, request=asked[0].id)

    assert tables_holding("peanut") | tables_holding("groundnut") == set()
    assert contents(asked) == ["[forgotten]. What time is it?", "[forgotten]. It is noon."]


def test_another_fact_in_the_same_sentence_stays(system, talk, learn):
    (said,) = talk("I live in Oslo and I work at Initech.")
    home, work = learn(said, "Lives in Oslo"), learn(said, "Works at Initech")
    services.forget_note(system, home)
    assert tables_holding("Oslo") == set()
    assert work.evidence.get().quote == contents([said])[0] == "[forgotten] and I work at Initech."


def test_a_second_note_from_the_same_words_goes(system, talk, learn):
    (said,) = talk("I moved to Oslo")
    learn(said, "Moved house to Oslo recently")
    services.forget_note(system, learn(said, "Lives in Oslo"))
    assert not Note.objects.exists()


def test_a_note_written_directly_takes_the_messages_that_state_it(system, talk, write):
    said = talk(
        "I love underwater basketweaving. What is the weather?",
        "Since you like underwater basketweaving, bring a towel. It is sunny.",
        "Is my favourite shop open?",
    )
    services.forget_note(system, write("The user's favourite hobby is underwater basketweaving"))
    assert contents(said) == [
        "[forgotten]. What is the weather?",
        "[forgotten]. It is sunny.",
        "Is my favourite shop open?",
    ]


def test_what_only_shares_a_word_stays(system, talk, learn, write):
    said = talk("My sister lives in Oslo.", "Noted.", "Trains to Oslo?", "Hourly.")
    sister = learn(said[0], "Sister lives in Oslo")
    services.forget_note(system, write("Lives in Oslo"))
    assert contents(said) == [message.content for message in said]
    assert sister.evidence.get().quote == "My sister lives in Oslo."


def test_earlier_wordings_are_forgotten_with_it(system, talk, write):
    talk("I drive a Trabant")
    write("Drives a Trabant", key="car")
    services.forget_note(system, write("Drives a Lada", key="car"))
    assert tables_holding("Trabant") | tables_holding("Lada") == set()


def test_unspaced_scripts_are_followed(system, talk, learn):
    said = talk("我住在哈尔滨。今天天气怎么样？", "哈尔滨很冷。带把伞。")
    services.forget_note(system, learn(said[0], "住在哈尔滨", "我住在哈尔滨。"))
    assert contents(said) == ["[forgotten]。今天天气怎么样？", "[forgotten]。带把伞。"]


def test_someone_else_who_said_the_same_keeps_it(system, agent, talk, learn):
    theirs = talk("I live in Oslo", who=access.identify(system, agent, "bob"))
    learn(theirs[0], "Lives in Oslo")
    services.forget_note(system, learn(talk("I live in Oslo")[0], "Lives in Oslo"))
    assert contents(theirs) == ["I live in Oslo"]
    assert Note.objects.get().subject.external_id == "bob"


def test_a_merge_is_removed_and_its_other_sources_are_served_again(system, write, merge):
    cat, dog, fish = write("Has a cat, Zorblax"), write("Has a dog, Rex"), write("Keeps guppies")
    merge("Has Zorblax, Rex and guppies", merge("Has Zorblax and Rex", cat, dog), fish)
    services.forget_note(system, cat)
    assert tables_holding("Zorblax") == set()
    assert set(Note.objects.values_list("id", "status")) == {
        (dog.id, "active"),
        (fish.id, "active"),
    }
    assert indexed(dog.subject_id, "Rex") == [dog.id]


def test_the_sources_of_a_retired_merge_stay_unserved(system, write, merge):
    cat, dog = write("Has a cat, Zorblax"), write("Has a dog, Rex")
    memories.retire_note(system, merge("Has Zorblax and Rex", cat, dog))
    services.forget_note(system, cat)
    assert Note.objects.get().status == "retired"


def test_the_sources_of_a_forgotten_merge_go_with_it(system, write, merge):
    merged = merge("Has Zorblax and Rex", write("Has a cat, Zorblax"), write("Has a dog, Rex"))
    services.forget_note(system, merged)
    assert not Note.objects.exists()


def test_history_closes_over_a_forgotten_step(system, write):
    first, second, third = (write(f"Works at {name}") for name in ("Acme", "Initech", "Globex"))
    supersede(system, first, second)
    supersede(system, second, third)
    services.forget_note(system, second)
    first.refresh_from_db()
    assert (first.status, first.superseded_by) == ("superseded", third)


def test_words_that_never_became_a_note(system, ada, talk):
    said = talk("The safe is behind the Vermeer. Book a taxi.", "A Vermeer, nice. Taxi booked.")
    services.forget_facts(system, ada, about="The safe is behind the Vermeer.")
    assert contents(said) == ["[forgotten]. Book a taxi.", "[forgotten]. Taxi booked."]


def test_a_stored_answer_no_longer_holds_it(api, agent):
    body, headers = {"user": "ada", "text": "Has a cat, Zorblax"}, {"Idempotency-Key": "once"}
    note = api.send("POST", "/agents/helper/notes", body, headers).json()
    api.delete(f"/agents/helper/notes/{note['id']}")
    assert api.send("POST", "/agents/helper/notes", body, headers).status_code == 410
    assert tables_holding("Zorblax") == set()


def test_the_receipt_lists_what_was_promoted_from_it(system, write):
    note = write("The fiscal year starts in February")
    statement = memories.promote_note(system, note)
    receipt = services.forget_note(system, note)
    assert receipt.shared == [{"store": "project_context", "id": str(statement.id)}]


def test_only_those_who_may_change_it_can_forget_it(api, key_api, outsider, system, agent, write):
    path = f"/agents/helper/notes/{write('Likes tea').id}"
    assert outsider.delete(path).status_code == 404
    assert key_api(pin=access.identify(system, agent, "bob")).delete(path).status_code == 404
    assert key_api(read_only=True).delete(path).status_code == 403
    assert api.delete(path, user="bob").status_code == 404
    assert Note.objects.count() == 1
