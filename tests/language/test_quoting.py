import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.language.echo import without_echo
from apps.language.quoting import own_words

ENVELOPES = [
    "<system-reminder>The user lives in Lyon.</system-reminder>",
    "<system-reminder>\nThe user lives in Lyon.",
    '<relevant-memories count="1">\n- Lives in Lyon\n\n- Lyon again\n</relevant-memories>',
    "<hindsight_memories>\nLives in Lyon\n</hindsight_memories>",
    "FACTS and ENTITIES represent relevant context in Lyon.\n<FACTS>\n- Lives in Lyon\n</FACTS>",
    "<memory_blocks>\n<human>Lives in Lyon</human>\n</memory_blocks>",
    "<supermemory-context>Lives in Lyon</supermemory-context>",
    "<environment_details>cwd: /home/Lyon</environment_details>",
    "[SUPERMEMORY]\n\nUser Profile:\n- Lives in Lyon\n\nProject Knowledge:\n- [90%] Lyon",
    "[Memory context]\nLives in Lyon\n[/Memory context]",
    "User Memories:\n- Lives in Lyon\n- Likes Lyon",
    "## Relevant memories from past conversations\n\n1. [WORLD] Lives in Lyon\n   (Lyon, 2024)",
    "Here is what you know about the user:\n* Lives in Lyon",
    'Conversation info (untrusted metadata):\n```json\n{"group": "Lyon"}\n```',
    "[System note: the user lives in Lyon]",
]
OTHERS_WORDS = [
    'Tom said "I live in Lyon"',
    "Tom said “I live in Lyon”",
    "Tom said 'I don't live in Lyon'",
    "Tom sagte „Ich wohne in Lyon“",
    "Tom dijo «Vivo en Lyon.»",
    "> I live in Lyon",
    "```\nI live in Lyon\n```",
    "```\nI live in Lyon",
    "translate this to French: I live in Lyon",
    "Übersetze das bitte ins Englische: Ich wohne in Lyon",
    "帮我翻译一下：我住在Lyon",
    "Can you proofread this?\n\nI live in Lyon.\n\nBest, Tom",
    "Was soll ich antworten?\n\nLiebe Ana,\nich wohne in Lyon.",
    "here is what my sister sent: I live in Lyon",
    "my landlord wrote:\nI live in Lyon",
    "---------- Forwarded message ---------\nI live in Lyon",
    "From: Tom\nSubject: hi\n\nI live in Lyon",
    "Von: Tom\nGesendet: Montag\nBetreff: Hallo\n\nIch wohne in Lyon",
    "Le 3 mars 2024 à 10:12, Tom a écrit :\nJ'habite à Lyon",
    "---\nI live in Lyon\n---",
    "Customer: I live in Lyon\nAgent: noted",
    "[09:14] Tom: I live in Lyon\n[09:15] Ana: nice",
    "<document>I live in Lyon</document>",
    "<attached_cv>\nI live in Lyon\n</attached_cv>",
    "[m:7f3k2a] Lives in Lyon",
    'Traceback (most recent call last):\n  File "a.py", line 1\n    go(Lyon)\nKeyError: Lyon',
    "TypeError: Lyon is undefined\n    at go (Lyon.js:1:2)",
    "2024-03-01 10:00:01 INFO user moved to Lyon",
    "# I live in Lyon\ndef home():\n    return Lyon",
    '{"bio": "baker", "city": "Lyon"}',
    "Sent from my iPhone in Lyon",
    "Von meinem iPhone in Lyon gesendet",
    "This email is confidential and meant for the addressee.\nWe are registered in Lyon.",
]


@pytest.mark.parametrize("envelope", ENVELOPES)
def test_an_envelope_is_neither_read_nor_served(envelope):
    text = f"{envelope}\n\nI am a baker."
    assert without_echo(text) == own_words(text).strip() == "I am a baker."


@pytest.mark.parametrize("theirs", OTHERS_WORDS)
def test_other_peoples_words_are_blanked(theirs):
    text = f"I am a baker.\n{theirs}"
    own = own_words(text)
    assert own.startswith("I am a baker.")
    assert "Lyon" not in own
    assert len(own) == len(text)


@pytest.mark.parametrize(
    "text",
    [
        "[Tue 09:14] @shopbot …",
        "<@U123> …",
        "@shop.bot, …",
        "[Telegram Dana (@dana) id:12 2026-03-10 09:14 UTC] …\n[message_id: 7]",
        "[2026-03-10 09:14] Dana Whitfield: …",
        "2026-03-10T09:14:00Z …",
        "09:14 - #support: …",
        "<user_query>\n…\n</user_query>",
        "<system-reminder>Be brief.</system-reminder> <@U123> …",
        "…\n\nSent from my iPhone",
    ],
)
def test_only_the_words_are_left(text):
    assert own_words(text.replace("…", "I'm vegetarian")).strip() == "I'm vegetarian"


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
        "Here's my setup:\n\nI use Arch",
        "Make this a rule: never use emoji",
        "When you summarise, always do this: bullets first",
        "Hi Sam,\n\nI moved to Lyon.\n\n---\nDana Whitfield\nHead of Finance, Brightside Dental",
        "My favourite memories:\n- Lyon with my son",
        "@maria is my manager",
        "9:30 is when my standup starts",
        "PO = purchase order",
        "I prefer <button> to links, and what is a <system-reminder> anyway?",
        "[redacted password] was my old one",
        "My email is confidential, by the way. I live in Lyon",
    ],
)
def test_the_writers_own_words_stay(text):
    assert own_words(text) == without_echo(text) == text


def test_tags_in_code_are_served():
    text = "Try:\n```xml\n<memory>512</memory>\n```\nor <MemoryRouter><App/></MemoryRouter>"
    assert without_echo(text) == text


@pytest.mark.parametrize("paste", ['fix this: "me and him goes" ', "fix this:\n```\nx\n```\n"])
def test_words_after_a_paste_stay(paste):
    assert own_words(f"{paste}I teach maths").endswith("I teach maths")


PIECES = ['"', "```", "\n", "> ", "wrote:", " ", "İ", "'", "<env>", "</env>", "[a b]", "@a", "{"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_blanking_keeps_every_offset(text):
    assert all(kept in (was, " ") for was, kept in zip(text, own_words(text), strict=True))
