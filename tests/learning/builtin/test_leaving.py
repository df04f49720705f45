import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.learning.proposals import FieldSpec, Reading
from apps.learning.reasons import explain
from tests.learning.builtin.threads import chat, extractor, known, proposed, said, texts


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("use metric for this recipe", "one_off"),
        ("write a toast. never mention his ex", "one_off"),
        ("should i move to Berlin", "question"),
        ("if i were vegan what would i eat", "hypothetical"),
        ("Suppose I run a hotel. I have ten rooms.", "hypothetical"),
        ("pretend you're a spy. I live in Prague.", "role_play"),
        ("shorten this bio\n\nI am a geologist. I live in Perth and I teach.", "pasted"),
        ("im so tired today", "passing"),
        ("we are at 60% of target so far", "passing"),
        ("my pin is [redacted password]", "secret"),
        ("i like the second one", "nothing_durable"),
        ("I have a question about taxes", "nothing_durable"),
        ("my code is throwing an error", "nothing_durable"),
        ("I used to live in Rome", "nothing_durable"),
    ],
)
def test_what_does_not_last_is_passed_over_with_a_reason(message, reason):
    extraction = extractor.after_turn(Reading(chat(message)))
    assert extraction.proposals == ()
    assert [it.reason for it in extraction.passed] == [reason]
    assert explain(reason) != reason


def test_a_game_lasts_until_the_user_leaves_it():
    assert texts(
        said("let's roleplay a heist", is_new=False),
        "Ready.",
        "I am a safecracker and I live in Monaco",
        "Go on.",
        "ok out of character now. I live in Derby",
    ) == ["Lives in Derby."]


def test_only_the_owner_is_heard():
    others = [said("I live in Oslo", role) for role in ("assistant", "system", "tool")]
    assert proposed(*others, said("I live in Oslo", by_owner=False)) == ()


WORDS = """
    I im my we our the a not no never always have am is live in work at for to from and but so , . ?
    : - ( ) \" ' moved switched sold got called remember forget that it now Oslo dog phone 3 means
    when say prefer use here longer fixed wife yesterday as by = é 汇率"""
FIELDS = tuple(FieldSpec("city", kind) for kind in ("text", "number", "boolean", "date", "list"))
NOTES = known("I live in Bern. I have a dog called Rex. Always use metric.")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join), max_size=3))
def test_any_words_give_only_real_quotes(messages):
    reading = Reading(chat(*messages), NOTES, FIELDS)
    sources = {it.id: it.text for it in reading.utterances if it.by_owner}
    for extraction in (extractor.after_turn(reading), extractor.review(reading)):
        for proposal in extraction.proposals:
            assert proposal.quote.strip()
            assert proposal.quote in sources[proposal.source_id]


def test_a_fact_is_found_at_the_end_of_a_huge_message():
    assert texts("and so on. " * 20_000 + "I live in Cork.") == ["Lives in Cork."]
