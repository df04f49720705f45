"""Whose words are the user's own is settled once, for all their threads."""

from apps.conversations.models import Message, Thread
from apps.workspaces.models import Subject
from tests.support.scan import tables_holding


def by(name, text="Hello", **more):
    return {"role": "user", "name": name, "content": text, **more}


def own(thread):
    found = Message.objects.filter(thread__name=thread, role="user").order_by("position")
    return [(message.name, message.by_owner) for message in found]


def test_the_first_name_holds_in_later_threads_and_outlasts_its_own(api, say):
    first = say(by("Hana"), thread="one")["thread_id"]
    api.delete(f"/agents/helper/threads/{first}")
    say(by("Gil"), by(" hana"), by(""), thread="two")
    assert own("two") == [("Gil", False), (" hana", True), ("", True)]


def test_the_caller_can_say_who_the_user_is(say):
    say(by("Gil"), by("Hana"), thread="one", speaker="Hana")
    say(by("Gil"), thread="two")
    say(by("Hana"), by("Hana K", user="ada"), thread="three")
    assert own("one") == [("Gil", False), ("Hana", True)]
    assert own("two") == [("Gil", False)]
    assert own("three") == [("Hana", False), ("Hana K", True)]


def test_threads_from_an_older_export_settle_it_too(say):
    say(by("Hana"), thread="one")
    Subject.objects.update(speaker="")
    say(by("Gil"), thread="two")
    assert set(Thread.objects.values_list("owner_name", flat=True)) == {"Hana"}


def test_replies_to_a_guest_are_erased_with_them(api, say):
    say(by("Gil", "I keep zqbees.", user="gil"), speaker="Hana")
    say({"role": "assistant", "content": "Lovely zqbees."}, by("Hana"))
    say({"role": "assistant", "content": "Hello, Hana."})
    api.post("/agents/helper/forget", user="gil")
    assert not tables_holding("zqbees")
    assert Message.objects.count() == 2
