"""How the check on a language model's wording treats 200 model-labelled proposals.

python -m benchmarks.proposals [--half a] [--show]
"""

import argparse
import json
import os
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import django

CASES = Path(__file__).with_suffix(".jsonl")
SAID_AT = datetime(2026, 3, 10, 12, tzinfo=UTC)


def outcome_of(case: dict) -> tuple[str, str]:
    from apps.language.quoting import own_words
    from apps.learning.llm.support import Grounds, wording_for
    from apps.learning.stating import Rejected

    quote, own = case.get("quote", case["said"]).strip(". "), own_words(case["said"])
    if quote not in own:
        return "dropped", ""
    try:
        text = wording_for(case["note"], Grounds(quote, own, SAID_AT, case.get("asked", "")))
    except Rejected:
        return "dropped", ""
    return "model's wording" if text == case["note"] else "user's sentence", text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["a", "b"], help="the check was tuned on half a")
    parser.add_argument("--show", action="store_true", help="print each case that fell short")
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
    django.setup()
    counts: Counter[tuple[str, str, str]] = Counter()
    for case in map(json.loads, CASES.read_text().splitlines()):
        if options.half in (None, case["half"]):
            label, (outcome, text) = "right" if case["right"] else "unsupported", outcome_of(case)
            counts[case["half"], label, outcome] += 1
            if options.show and case["right"] != (outcome == "model's wording"):
                print(f"{label}, {outcome}: {case['said']} -> {case['note']} [{text}]")
    for key, count in sorted(counts.items()):
        print(*key, count, sep="\t")


if __name__ == "__main__":
    main()
