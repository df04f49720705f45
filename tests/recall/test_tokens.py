import pytest

from apps.recall.tokens import count_tokens


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("", 0),
        ("I am ok.\n", 5),
        ("a b c abcdefgh", 4),
        ("a b c abcdefghi", 5),
        ("1234567", 3),
        ("a1b2", 4),
        ("привет", 3),
        ("你好 😀", 3),
        ("a\ud800", 2),
        ("wonderful " * 10, 25),  # never fewer than one for four characters
    ],
)
def test_counting(text, tokens):
    assert count_tokens(text) == tokens
