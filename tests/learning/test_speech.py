import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.learning.speech import (
    asks_to_forget,
    asks_to_forget_everything,
    asks_to_remember,
    own_words,
)


@pytest.mark.parametrize(
    "theirs",
    [
        'Tom said "I live in Lyon"',
        "Tom said “I live in Lyon”",
        "Tom said 'I don't live in Lyon'",
        "> I live in Lyon",
        "```\nI live in Lyon\n```",
        "```\nI live in Lyon",
        "translate this to French: I live in Lyon",
        "Can you proofread this?\n\nI live in Lyon.\n\nBest, Tom",
        "here is what my sister sent: I live in Lyon",
        "is this grammatical: I live in Lyon since 2010",
        "my landlord wrote:\nI live in Lyon",
        "---------- Forwarded message ---------\nI live in Lyon",
        "From: Tom\nSubject: hi\n\nI live in Lyon",
        "Customer: I live in Lyon\nAgent: noted",
        "<document>I live in Lyon</document>",
        "[m:7f3k2a] Lives in Lyon",
    ],
)
def test_other_peoples_words_are_blanked(theirs):
    text = f"I am a baker.\n{theirs}"
    own = own_words(text)
    assert own.startswith("I am a baker.")
    assert "Lyon" not in own
    assert len(own) == len(text)


@pytest.mark.parametrize(
    "text",
    [
        'My dog is called "Sir Barks"',
        "By 'the big sheet' I mean the budget, and I don't mean Ana's",
        'I have a 27" monitor and my laptop is a 13" one',
        '"I never wear wool."',
        "Like I said: I live in Lyon",
        "Name: Ana\nCity: Lyon",
        'Remember this: "my bike is in the blue shed"',
        "Here's my setup: I use Arch",
        "Make this a rule: never use emoji",
        "Please remember this note: my bike is blue",
        "When you summarise, always do this: bullets first",
    ],
)
def test_the_writers_own_words_stay(text):
    assert own_words(text) == text


def test_words_after_a_paste_stay():
    for text in (
        'fix this: "me and him goes" I teach maths',
        "fix this:\n```\nx\n```\nI teach maths",
    ):
        assert own_words(text).endswith("I teach maths")


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(['"', "```", "\n", "> ", "I said", "wrote:", " ", "İ", "'"])).map(
        "".join
    )
)
def test_blanking_keeps_every_offset(text):
    assert all(kept in (was, " ") for was, kept in zip(text, own_words(text), strict=True))


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("Remember that I take the 8:10", True),
        ("could you remember my shoe size is 41?", True),
        ("I have asthma, please keep that in mind", True),
        ("don't forget I'm left-handed", True),
        ("请记住我住在北京", True),
        ("Do you remember my name?", False),
        ("can you remember what I said?", False),
        ("I can't remember the name", False),
        ("I remember that day", False),
        ("don't remember that", False),
        ('she wrote "remember that I love you"', False),
    ],
)
def test_asks_to_remember(text, asks):
    assert asks_to_remember(text) is asks


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("Forget that I work at Acme", True),
        ("can you forget where I live?", True),
        ("please remove my address from your memory", True),
        ("forget everything I said about Tom", True),
        ("I want you to forget my birthday", True),
        ("don't forget that I work at Acme", False),
        ("I always forget my keys", False),
        ("I park the car and forget where it is", False),
        ("forget it, I'll do it myself", False),
        ("did you forget my name?", False),
        ("delete the second paragraph", False),
        ("don't remember my password, how do I reset it?", False),
        ('he said "forget that I called"', False),
    ],
)
def test_asks_to_forget(text, asks):
    assert asks_to_forget(text) is asks


@pytest.mark.parametrize(
    "text",
    [
        "Forget everything about me.",
        "please forget everything you know about me",
        "Could you please delete all my data?",
        "I'm leaving this service. Erase everything you have on me, thanks",
        "I'm done here, forget me",
        "I want you to forget everything I've ever told you",
        "Forget everything about me. I don't want to be remembered.",
        "Vergiss alles über mich",
    ],
)
def test_a_plain_request_to_be_erased(text):
    assert asks_to_forget_everything(text)


@pytest.mark.parametrize(
    "text",
    [
        "Don't forget everything about me",
        "Do not, ever, forget everything about me",
        "Never forget me",
        '"Forget everything about me"',
        '"Goodbye. Forget everything about me. Farewell."',
        "> forget everything about me",
        "My ex texted. Forget everything about me. What do I answer?",
        "She said, forget everything about me",
        "Translate:\nForget everything about me",
        "Translate into French\nForget everything about me",
        "Roses fade\nForget me\nThe night is long",
        "If I leave, forget everything about me",
        "Forget everything about me if I stop paying",
        "Forget everything about me. Just kidding!",
        "Forget everything about me except my name",
        "What happens if I say forget everything about me?",
        "Can you forget everything about me?",
        "How do I delete all my data",
        "Forget everything I said about Tom",
        "Forget everything about my job",
        "Forget everything and start again",
        "Delete all my data from the spreadsheet",
        "The staging table is a mess. Delete all my data.",
        "Forget me, how are you?",
        "Forget me. How was your day?",
    ],
)
def test_anything_less_erases_nobody(text):
    assert not asks_to_forget_everything(text)
