from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.client import read_lines
from benchmarks.speed.corpus import Corpus

FEWEST_QUESTIONS = 20


@dataclass
class Setting:
    """What every measure is given."""

    locomo: Path
    peer_python: Path
    scale: float
    seconds: int | None = None  # of load
    beam: Path | None = None

    def sized(self, full: int, least: int = 1) -> int:
        return max(round(full * self.scale), least)

    @cached_property
    def conversations(self) -> list[Any]:
        """At a small scale, the first few threads and questions of each."""
        return [
            each
            | {
                "threads": each["threads"][: self.sized(len(each["threads"]))],
                "questions": each["questions"][
                    : self.sized(len(each["questions"]), FEWEST_QUESTIONS)
                ],
            }
            for each in read_lines(self.locomo)
        ]

    @cached_property
    def queries(self) -> list[str]:
        return list(dict.fromkeys(q["query"] for c in self.conversations for q in c["questions"]))

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self.conversations)
