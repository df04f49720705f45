"""What the block chooses, and what it leaves out."""

import time_machine

from apps.memories.models import Note

CHATTER = ["ok thx", "Nice", "danke dir", "thanks a lot!", "👍", "hmm ok"]
PLANS = (
    "1. Basic costs 5 euros a month.\n2. Plus costs 12 euros.\n3. Max costs 30 euros.\nWhich one?"
)


def user(content, **more):
    return {"role": "user", "content": content, **more}


def assistant(content):
    return {"role": "assistant", "content": content}


def texts(answer):
    return [item["text"] for item in answer["items"]]


def test_a_message_is_found_by_keyword_before_its_job_runs(ask, found, context):
    ask("messages", thread="t1", messages=[user("The zebra is called Stripes")])
    assert found("zebra") == texts(context("zebra")) == ["The zebra is called Stripes"]


def test_small_talk_is_neither_served_nor_ranked_first(talk, context, found):
    talk("I have a Pixel 8.", *CHATTER)
    assert found("phone")[0] == "I have a Pixel 8."
    assert texts(context("which phone do I have?")) == ["I have a Pixel 8."]


def test_the_assistant_is_quoted_only_when_asked_about(talk, context):
    advice = "For a sourdough starter, feed it rye flour twice a day. " + "Keep it warm. " * 40
    talk("My sourdough starter is called Bubbles", assistant(advice))
    assert texts(context("what is my sourdough starter called?")) == [
        "My sourdough starter is called Bubbles"
    ]
    assert "rye flour" in context("what did you say to feed the starter?")["text"]


def test_a_fragment_comes_with_what_it_answers(talk, context):
    talk("What plans do you have?", assistant(PLANS), "the second one")
    assert texts(context("which of your three plans did I pick?"))[-2:] == [PLANS, "the second one"]


def test_a_broad_question_gets_each_instance_once(talk, context):
    races = [
        "Ran the Leeds half in 1:52",
        "Finished the York marathon today, legs are gone",
        "Did a 10k race in Hull",
        "New best at the Ripon 5k this morning",
        "Survived the Malham trail ultra",
    ]
    for number, race in enumerate([*races, races[0]]):
        talk(race, "How do I descale a kettle?", thread=f"t{number}")
    assert sorted(texts(context("Which races have I run?"))) == sorted(races)


def test_a_correction_that_made_no_note_comes_with_what_it_corrects(talk, context):
    talk("my nephew is called Casper, he's into diggers", assistant("Lovely!"), "*Jasper, sorry")
    assert "Jasper" in context("what is my nephew's name?")["text"]


def test_a_changed_statement_is_followed_by_its_change_or_is_left_out(talk, learn, context):
    old = learn(*talk("My locker is number 12"), "My locker is number 12")
    new = learn(*talk("They gave me 48 instead", thread="t2"), "They gave me 48 instead")
    for change in {"revised_by": new}, {"superseded_by": new, "status": "superseded"}:
        Note.objects.filter(id=old.id).update(**change)
        assert texts(context("locker")) == [old.text, new.text]
        for budget in range(40, 100, 10):
            text = context("locker", budget_tokens=budget)["text"]
            assert old.text not in text or new.text in text


def test_a_note_is_not_repeated_by_its_source_nor_the_thread_by_its_last_turns(
    talk, learn, context
):
    learn(*talk("btw my zebra is lame"), "my zebra is lame", quote="my zebra is lame")
    talk("The zebra ate a hat", *CHATTER, "The zebra sleeps", thread="now")
    assert texts(context("zebra", thread="now")) == ["my zebra is lame", "The zebra ate a hat"]


def test_the_card_says_who_this_is_whatever_is_asked(talk, learn, context):
    facts = {"need": "I'm allergic to nuts", "home": "I live in Graz", "fact": "I own a kayak"}
    for topic, text in facts.items():
        learn(*talk(text, thread=topic), text, slot=topic)
    for query in "Book me somewhere for dinner", "What is a prime number?":
        card = [it["text"] for it in context(query)["items"] if it["section"] == "standing"]
        assert card == [facts["need"], facts["home"]]


def test_a_question_finds_a_fact_in_another_language(talk, context):
    talk("on a adopté un lapin, il s'appelle Biscotte", "我老婆喜欢弹钢琴")
    assert "Biscotte" in context("what is my rabbit called?")["text"]
    assert "钢琴" in context("which instrument does my wife play?")["text"]


@time_machine.travel("2026-03-10T22:45:00Z")
def test_yesterday_is_the_senders(talk, context, found):
    talk(user("Went climbing", at="2026-03-09T10:00:00+02:00"), thread="a")
    talk(user("Went climbing again", at="2026-03-10T10:00:00+02:00"), thread="b")
    talk(user("I bought a rope yesterday", at="2026-03-11T00:30:00+02:00"), thread="c")
    assert found("climbing yesterday")[0] == "Went climbing again"
    assert "2026-03-11 user (about 2026-03-10): I bought a rope" in context("rope")["text"]


def test_filters_keep_two_repositories_apart(api, talk, note, found, context):
    talk("The build uses Gradle", thread="a", metadata={"repo": "app"})
    talk("The build uses Cargo", thread="b", metadata={"repo": "cli"})
    talk(user("Any build must be quiet", at="2020-01-01T12:00:00Z"), thread="c")
    note("Build with two jobs", kind="preference", metadata={"repo": "cli"})
    app = {"metadata": {"repo": "app"}}
    assert found("build", filters=app) == ["The build uses Gradle"]
    assert texts(context("build", filters=app)) == [
        "Any build must be quiet",
        "The build uses Gradle",
    ]
    assert found("build", filters={"until": "2020-01-01"}) == ["Any build must be quiet"]
    assert len(found("build", filters={"since": "2020-01-02"})) == 3
    assert found("build", filters={"note_kinds": ["preference"]}) == ["Build with two jobs"]
    for bad in {"repo": "app"}, {"since": "2021-01-01", "until": "2020-01-01"}:
        answer = api.post("/agents/helper/search", user="ada", query="build", filters=bad)
        assert answer.status_code == 400


def test_an_excerpt_brings_a_revision_only_if_it_has_the_revised_words(talk, learn, context):
    filler = " ".join(f"Nothing else happened on day {n} of that long stretch." for n in range(20))
    [said] = talk(f"My kayak is kept at the north pier. {filler} My dentist is on Elm Road.")
    later = learn(*talk("Switched to Oak Lane", thread="t2"), "Switched to Oak Lane")
    learn(said, "Dentist: Elm Road", "My dentist is on Elm Road.", revised_by=later)

    about_the_kayak = context("where is my kayak kept?", budget_tokens=260)["text"]
    about_the_kayak = about_the_kayak.partition("<past_messages>")[2]
    assert "north pier" in about_the_kayak
    assert "Elm Road" not in about_the_kayak
    assert "Oak Lane" not in about_the_kayak
    assert "Oak Lane" in context("where is my dentist?")["text"]
