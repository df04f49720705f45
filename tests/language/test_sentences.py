import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.language.sentences import sentence_spans


@pytest.mark.parametrize(
    "sentences",
    [
        [
            "hi there.",
            "i live in oslo",
        ],
        ["Really?!", "Yes...", "fine"],
        ["Dr. Okafor uses v2.1 of example.com, e.g. on Mondays.", "So do I."],
        ['She said "stop."', "I did."],
        ["I read J. K. Rowling.", "I write C.", "It is fast."],
        ["I moved to the U.S. last year.", "I was 30.", "It rained."],
        ["1. buy milk"],
        ["我住在北京。", "你呢？", "好"],
        ["मैं दिल्ली में हूँ।", "ठीक है"],
    ],
)
def test_sentences_are_told_apart(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


def test_a_line_break_ends_a_sentence():
    assert sentence_spans(" one\r\n\r\ntwo ") == [(1, 4), (8, 11)]


@settings(derandomize=True, deadline=None)
@given(st.text("aB1. \n!?。\"'"))
def test_spans_cover_every_visible_character_once(text):
    covered = "".join(text[start:end] for start, end in sentence_spans(text))
    assert "".join(covered.split()) == "".join(text.split())
