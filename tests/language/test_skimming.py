from pathlib import Path

from apps.language import skimming
from apps.language.secrets import many
from apps.language.secrets.masking import find_secrets

CASES = Path(__file__).with_name("secret_cases.txt").read_text().splitlines()
CASES += ["ſshpass -p hunter2x", "curl --user ada:K3lvin!9 x", "ПАРОЛЬ: Tr0ub4dor&3"]
TEXTS = ["\n".join(CASES[start : start + 5]) for start in range(0, len(CASES), 5)]


def test_skimming_finds_exactly_what_the_patterns_find(monkeypatch):
    monkeypatch.setattr(skimming, "SHORTEST", 10**9)
    expected = list(map(find_secrets, TEXTS))
    monkeypatch.setattr(skimming, "SHORTEST", 0)

    assert sum(map(len, expected)) > 100
    for characters_per_miss in (1, 100):
        monkeypatch.setattr(skimming, "_CHARACTERS_PER_MISS", characters_per_miss)
        assert list(map(find_secrets, TEXTS)) == expected


def test_other_processes_find_the_same(monkeypatch):
    monkeypatch.setattr(many, "CHARACTERS_PER_PROCESS", 1)
    texts = TEXTS[:20] * 2

    assert many.find_secrets_in_each(texts) == list(map(find_secrets, texts))
