"""Checks that text analysis takes linear time on strings made to slow it down.

    python -m benchmarks.hostile_text

Each function reads each string at two sizes. Linear work grows as the text does, so the command
fails for a pair that grows more than three times as fast. It measures CPU time.
"""

import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from uuid import uuid4

from apps.language import dates, echo, quoting, secrets, sensitive, sentences, terms
from apps.learning.builtin import BuiltinReader
from apps.learning.transcripts import Transcript, Utterance

SMALL, LARGE = 4 * 1024, 32 * 1024
LEEWAY = 3
TOO_SHORT_TO_JUDGE = 0.03  # seconds
NOW = datetime(2024, 5, 22, tzinfo=UTC)
QUESTION = "What are your password, PIN, API key and recovery phrase?"

# Each is an opening and a piece that is repeated. A last character then spoils any match.
HOSTILE = [
    *(("", piece) for piece in ["a", "A", "1", " ", "\n", ".", "-", "_", "'", '"', "“", "(", "["]),
    *(("", piece) for piece in ["`", "<", "\\", "/", "=", "@", "語", "\u0301", "\u200b", "ﷺ"]),
    *(("", piece) for piece in ["a ", "a.", "a. ", "A. ", "a,", "a-", "a_", "a'", "aA", "Aa "]),
    *(("", piece) for piece in ["1 ", "1-", "1.", "1/", "a@", "a:", "a=", " \n", "> a\n", "```\n"]),
    *(("", piece) for piece in ["<memory ", "<memory>", "[m:", "eyJ", "eyJa.", "sk-", "http://a:"]),
    *(("", piece) for piece in ["-----BEGIN PRIVATE KEY-----", "password ", "password: ", "pin 1"]),
    *(("", piece) for piece in ["4111 ", "DE89 ", "last ", "next Monday ", "2 days ", "May 1 "]),
    *(("", piece) for piece in ["token_", "pin for 1234 ", "backup codes ", "zoo ", "curl -u "]),
    *(("", piece) for piece in ["passport is lost 020 7946 0958 ", "security answer ", "code "]),
    *(("", piece) for piece in ["<a>", "<a_b>", "<a_b>\n", "</a_b>", "[1:00] ", "@a ", "a: b\n"]),
    *(("", piece) for piece in ["Memories:\n", "- a\n", "  at a (b:1)\n", "a;\n", "{\n", "三"]),
    *(("", piece) for piece in ["2024-01-01 10:00 a\n", "Email confidential. ", "a?\nHi,\n"]),
    *(("", piece) for piece in ["I ", "I am ", "my ", "not ", "and I ", "if ", "no, ", "please "]),
    *(("", piece) for piece in ["remember ", "forget that ", "I have diabetes ", "means "]),
    *(("", piece) for piece in ["I live in Oslo. ", "I like tea, ", "Always use tabs. "]),
    *((opening, " ") for opening in ["password", "my password is", "I live in", "forget", "in 3"]),
    *((opening, "a ") for opening in ["Remember that ", "Forget ", "I prefer ", "By x I mean "]),
    *((opening, "Aa and ") for opening in ["I work at ", "I have ", "My name is ", "I speak "]),
]


def _reading(text: str) -> Transcript:
    roles = ("user", "assistant")
    return Transcript(
        tuple(Utterance(uuid4(), it, text, NOW, by_owner=it == "user") for it in roles)
    )


FUNCTIONS: dict[str, Callable[[str], object]] = {
    "secrets": secrets.mask_secrets,
    "answers": lambda text: secrets.Dialogue([("assistant", QUESTION)]).mask("user", text),
    "questions": lambda text: secrets.Dialogue([("assistant", f"{text}?")]).mask("user", "a1"),
    "terms": terms.terms,
    "sentences": sentences.sentence_spans,
    "sensitive": sensitive.topic_by_words,
    "echo": echo.without_echo,
    "dates": lambda text: dates.relative_dates(text, NOW),
    "first date": lambda text: dates.first_date(text, NOW),
    "own words": quoting.own_words,
    "extraction": lambda text: BuiltinReader().after_turn(_reading(text)),
    "review": lambda text: BuiltinReader().review(_reading(text)),
}


def seconds(function: Callable[[str], object], opening: str, piece: str, size: int) -> float:
    text = opening + piece * (size // len(piece)) + "§"
    started = time.process_time()
    function(text)
    return time.process_time() - started


def main() -> int:
    faults = 0
    for name, function in FUNCTIONS.items():
        function("I live in Oslo. My password is hunter2.")  # loads what it needs
        slowest = (0.0, "")
        for opening, piece in HOSTILE:
            small, large = (seconds(function, opening, piece, size) for size in (SMALL, LARGE))
            label = f"{opening!a} + {piece!a} × n"
            slowest = max(slowest, (large, label))
            if large > max(TOO_SHORT_TO_JUDGE, LEEWAY * small * LARGE / SMALL):
                faults += 1
                print(f"NOT LINEAR: {name} on {label}: {small:.3f} s, then {large:.3f} s")
        print(
            f"{name:20} at most {slowest[0] * 1000:6.0f} ms for {LARGE:,} characters: {slowest[1]}"
        )
    print(f"{len(FUNCTIONS)} functions, {len(HOSTILE)} strings, {faults} not linear")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
