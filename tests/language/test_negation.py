from apps.language.negation import is_negated


def test_a_denial_is_told_from_what_it_denies():
    pairs = [
        ("I have a cat", "I don't have a cat"),
        ("Ich esse Fleisch im Mai", "Ich esse kein Fleisch"),
        ("Jag äter kött", "Jag äter inte kött"),
        ("Я ем мясо", "Я не ем мясо"),
        ("我吃肉", "我不吃肉"),
    ]
    assert [(is_negated(a), is_negated(b)) for a, b in pairs] == [(False, True)] * len(pairs)
