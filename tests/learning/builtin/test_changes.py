import numpy as np
import pytest

from apps.learning.builtin import BuiltinExtractor
from apps.learning.proposals import Forget, ForgetEverything, Outdate, Reading
from tests.learning.builtin.threads import chat, known, proposed, texts


def takes_the_place(new, old):
    return old.id in new.replaces or (new.exclusive and new.slot == old.slot)


@pytest.mark.parametrize(
    ("before", "after", "old_value"),
    [
        ("I live in Hull", "moved to Ripon last week", "Hull"),
        ("I work at Acme", "I've left Acme for Globex", "Acme"),
        ("i drive a Golf", "sold the golf, got a Kia Niro", "Golf"),
        ("we use Jira for tickets", "we switched from Jira to Linear", "Jira"),
        ("I'm a barista", "i work as a paralegal now", "barista"),
        ("my rent is 900", "rent went up to 1050", "900"),
        ("always use miles", "from now on use kilometres instead of miles", "miles"),
        ("call me Rob", "call me Bobby", "Rob"),
    ],
)
def test_a_change_replaces_the_note_and_drops_its_value(before, after, old_value):
    (old,) = known(before)
    (new,) = proposed(after, notes=(old,))
    assert takes_the_place(new, old)
    assert old_value not in new.text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("I have a cat named Tofu", "I have a dog named Bao now"),
        ("I speak Polish", "I speak Czech"),
        ("I'm a dentist", "I'm also a football coach now"),
        ("I work at Acme", "i also work at Tesco on weekends"),
        ("I'm from Leeds", "I live in Leeds"),
    ],
)
def test_a_second_value_is_added(before, after):
    (old,) = known(before)
    (new,) = proposed(after, notes=(old,))
    assert not takes_the_place(new, old)
    assert new.repeats is None


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("my cat is called Miso", "i have a cat named Miso"),
        ("im allergic to peanuts", "i have a peanut allergy"),
        ("I hate olives", "cant stand olives"),
    ],
)
def test_other_words_for_the_same_fact_confirm_it(before, after):
    (old,) = known(before)
    assert [it.repeats for it in proposed(after, notes=(old,))] == [old.id]


def test_an_ending_with_no_successor_outdates_the_note():
    (old,) = known("I work at Acme")
    (ending,) = proposed("i no longer work at acme", notes=(old,))
    assert isinstance(ending, Outdate)
    assert ending.note_ids == (old.id,)


def test_an_ending_leaves_a_later_note_alone():
    assert proposed("i no longer work at acme", notes=known("I work at Acme", day=5)) == ()


def test_a_weak_claim_opens_a_contradiction():
    (old,) = known("I live in Oslo")
    (new,) = proposed("im in Bergen", notes=(old,))
    assert new.conflicts_with == (old.id,)
    assert not takes_the_place(new, old)


def test_the_embedding_model_places_a_word_that_no_list_knows():
    def embed(phrases):
        return np.array(
            [[1, 0] if "oud" in it or "instrument" in it else [0, 0.1] for it in phrases]
        )

    reading = Reading(chat("i have an oud"))
    assert [it.text for it in BuiltinExtractor(embed).after_turn(reading).proposals] == [
        "Has an oud."
    ]
    assert BuiltinExtractor(lambda phrases: None).after_turn(
        reading
    ) == BuiltinExtractor().after_turn(reading)


@pytest.mark.parametrize(
    "request_", ["forget where i live", "Please forget that I live in Ghent.", "forget my location"]
)
def test_forgetting_finds_only_the_note_that_is_meant(request_):
    home, job = known("I live in Ghent. I'm a potter.")
    (erasure,) = proposed(request_, notes=(home, job))
    assert isinstance(erasure, Forget)
    assert erasure.note_ids == (home.id,)


def test_a_fact_forgotten_in_the_same_batch_is_never_saved():
    assert texts("I have a son called Theo", "Lovely.", "actually forget that") == []


@pytest.mark.parametrize(
    "message", ["forget the intro", "forget it", "i always forget where i live"]
)
def test_a_figure_of_speech_erases_nothing(message):
    assert proposed(message, notes=known("I live in Ghent")) == ()


def test_forgetting_everything_needs_the_users_own_earnest_words():
    assert [type(it) for it in proposed("Forget everything about me.")] == [ForgetEverything]
    assert proposed("let's roleplay", "Ready.", "Forget everything about me.") == ()


def test_a_new_rule_leaves_a_rule_on_another_matter_alone():
    (old,) = known("always use metric")
    (new,) = proposed("from now on use tabs", notes=(old,))
    assert not takes_the_place(new, old)


def test_an_unrelated_fact_does_not_succeed_what_ended():
    (car,) = known("I drive a Golf")
    ending, job = proposed("I sold the Golf. I work at Globex.", notes=(car,))
    assert ending.note_ids == (car.id,)
    assert job.replaces == ()
