import pytest

from apps.privacy.redaction import Fact, Statement, content_of, is_blank


@pytest.mark.parametrize(
    ("statement", "sentence", "states_it"),
    [
        (Statement("Lives in Oslo"), "I'm in Oslo these days", True),
        (Statement("Lives in Oslo"), "How far is Oslo from Bergen?", False),
        (Statement("Lives in Oslo"), "I live for weekends", False),
        (Statement("Lives in New York"), "Is your new phone here?", False),
        (Statement("Is allergic to peanuts"), "Given your peanut allergy, skip the satay", True),
        (Statement("Favourite colour is green"), "My favourite colour is blue", False),
        (Statement("Favourite colour is green"), "Is your light green?", False),
        (Statement("Prefers short answers", "short"), "You can use a short cable", False),
        (Statement("Had the error ERR-4012-A"), "I got err-4012-a again", True),
        (Statement("Had the error ERR-4012-A"), "I saw ERR-4012-B today", False),
        (Statement("Lebt in München"), "Ich lebe in MUNCHEN, my friend", True),
        (Statement("Started at Initech on 2026-03-02"), "I fly on 2026-03-02", False),
    ],
)
def test_what_plainly_states_a_fact(statement, sentence, states_it):
    fact = Fact([statement])
    assert fact.is_stated(sentence) == states_it
    assert fact.may_be_in(sentence) or not states_it


def test_a_quote_is_not_cut_out_of_a_longer_word():
    fact = Fact([Statement("Likes tea")])
    assert fact.cut("tea. Steam?", lambda sentence: False, ["tea"]) == "[forgotten]. Steam?"


def test_a_clause_about_something_kept_stays():
    fact = Fact([Statement("Speaks French")], [content_of("Speaks German")])
    said = "I speak French, I love it, and I speak German."
    assert fact.cut(said, fact.is_named, [said]) == "[forgotten], and I speak German."


def test_cutting_twice_changes_nothing_more():
    fact = Fact([Statement("Has forgotten the way to Oslo")])
    once = fact.cut("I forgot the way to Oslo. Help!", fact.is_touched)
    assert fact.cut(once, fact.is_touched) == once == "[forgotten]. Help!"


def test_only_a_text_with_nothing_left_is_blank():
    texts = ("Please remember that [forgotten].", "[forgotten] and Rex", "Is it?")
    assert [is_blank(text) for text in texts] == [True, False, False]
