"""What the rules leave to the embedding model, tried with the real one."""

import pytest

from apps.index import embedding
from apps.learning.builtin import BuiltinExtractor
from apps.learning.proposals import Reading
from tests.learning.builtin.threads import chat, known


@pytest.fixture(scope="module")
def proposed():
    embedding.warm_up()
    assert embedding.embed(["ready"]) is not None
    extractor = BuiltinExtractor(embedding.embed)
    return lambda *turns, **context: (
        extractor.after_turn(Reading(chat(*turns), **context)).proposals
    )


@pytest.mark.parametrize(
    ("before", "after", "replaced"),
    [
        ("I take the bus", "I cycle now", True),
        ("i rent a flat", "we own our house now", True),
        ("I'm vegetarian", "I eat meat again these days", True),
        ("I work from home", "I'm back in the office full time now", True),
        ("I take the bus", "I cycle to work", False),
        ("I take the bus", "I also cycle now", False),
        ("I take the bus", "I bake bread now", False),
        ("my son takes the bus", "I cycle now", False),
    ],
)
def test_news_replaces_a_habit_that_shares_no_word_with_it(proposed, before, after, replaced):
    (old,) = known(before)
    (new,) = proposed(after, notes=(old,))
    assert (old.id in new.replaces) is replaced


@pytest.mark.parametrize(
    "message",
    [
        "Remember, every failure makes us stronger!",
        "I cherish all the good times",
        "I love making others smile",
    ],
)
def test_a_pleasantry_is_no_note(proposed, message):
    assert proposed(message) == ()


@pytest.mark.parametrize(
    ("message", "note"),
    [
        ("I love pottery", "Loves pottery."),
        ("can't stand flattery", "Cannot stand flattery."),
        ("my Sonos Arc keeps cutting out", "Has a Sonos Arc."),
    ],
)
def test_something_particular_is_kept(proposed, message, note):
    assert [it.text for it in proposed(message)] == [note]


@pytest.mark.parametrize(
    ("casting", "learns"),
    [("You are a marketing strategist.", True), ("You are a grumpy innkeeper.", False)],
)
def test_an_adviser_is_no_character(proposed, casting, learns):
    assert bool(proposed(casting, "Very well.", "I live in Derby")) is learns
