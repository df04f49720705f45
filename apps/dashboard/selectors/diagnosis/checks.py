from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    PROBLEM = "problem"  # it keeps something from being learned or served
    NOTICE = "notice"  # it may be meant, and may still be the reason
    OK = "ok"


@dataclass(frozen=True)
class Check:
    """It holds counts and fixed words, never what a user said."""

    code: str
    verdict: Verdict
    title: str
    detail: str = ""
    fix: str = ""
    page: str = ""  # the path of the page where the fix is made


def passed(code: str, title: str) -> Check:
    return Check(code, Verdict.OK, title)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
