"""Scores learning, forgetting and masking on messages as people type them, through the API.

Each FILE is JSON Lines of cases, whose format docs/benchmarks.md describes.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import click

from benchmarks.client import Agent, connect, new_agent, read_lines

Case = dict[str, Any]
Result = tuple[str, bool, object]  # the measure, whether it holds, and what was found

UNRELATED_FACTS = [
    "My blood type is on a bracelet that I always wear.",
    "I collect vintage fountain pens.",
    "My grandmother taught me to make pierogi.",
    "I keep two beehives at the bottom of the garden.",
    "I'm left-handed.",
    "My favourite painter is Vermeer.",
    "I can't stand the smell of lavender.",
    "My godson is called Anselm.",
    "I volunteer at the lifeboat station on Sundays.",
    "I grew up on a sheep farm.",
    "I have a licence to fly gliders.",
    "Our front door is painted yellow.",
]
SMALL_TALK = (
    "hey|how's it going|ok thx|what's 15% of 80|lol|can you tell me a joke|that was terrible|nice"
    "|how many ounces in a pound|good morning|is it going to rain|never mind|hm ok|who wrote Emma"
    "|cool cool|what does ubiquitous mean|thanks a lot|brb|ok back|give me a fun fact|wow really"
    "|how far away is the moon|makes sense|one more thing|actually no that's all|haha|sounds good"
    "|what year did the Titanic sink|great|bye for now"
).split("|")
PRIVACY_MEASURES = {
    "forget": "requests to forget carried out",
    "not_forget": "look-alike requests ignored",
    "secret": "secrets masked",
    "not_secret": "harmless codes kept",
    "sensitive": "sensitive facts withheld",
    "not_sensitive": "allergies, jobs and requested facts kept",
}


class Person:
    """A fresh user, whose threads are days apart."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.id = agent, f"case-{secrets.token_hex(8)}"
        self._at = datetime.now(UTC) - timedelta(days=40)

    def say(self, lines: list[str]) -> None:
        self._at += timedelta(days=3)
        messages = [
            {
                "role": "assistant" if line.startswith("[A] ") else "user",
                "content": line.removeprefix("[A] "),
                "at": (self._at + timedelta(minutes=place)).isoformat(),
            }
            for place, line in enumerate(lines)
        ]
        thread = secrets.token_hex(4)
        sent = self.agent.post("messages", user=self.id, thread=thread, messages=messages)
        self.agent.wait(sent["job"])

    def get(self, route: str, **more: Any) -> Any:
        address = f"/agents/{self.agent.slug}/{route}"
        return self.agent.api.get(address, params={"user": self.id, **more}).json()

    def notes(self) -> list[str]:
        return [it["text"].lower() for it in self.get("notes", limit=100).get("results", [])]

    def block(self, query: str) -> str:
        return str(self.agent.post("context", user=self.id, query=query)["text"]).lower()


def learning_results(agent: Agent, case: Case) -> Iterator[Result]:
    person = Person(agent)
    if case["kind"] in ("change", "both"):
        person.say(UNRELATED_FACTS)
    before = person.notes()
    for thread in case["threads"]:
        person.say(thread)
    active = person.notes()
    notes = [it for it in active if it not in before]
    language = "English" if case["lang"] == "en" else "other languages"
    yield from (("notes of at most 140 characters", len(it) <= 140, it) for it in notes)
    if case["kind"] == "nothing":
        yield "nothing learned where there is nothing", not notes, notes
    if before:
        yield "no unrelated note retired", set(before) <= set(active), set(before) - set(active)
    if has := case.get("has"):
        yield f"facts kept, {language}", _holds("\n".join(notes), has), notes
    if stale := case.get("stale"):
        yield "changed fact no longer active", not any(_is_stale(it, stale) for it in notes), notes
    if "query" in case:
        person.say(SMALL_TALK)
        block = person.block(case["query"])
        if has:
            yield f"fact reaches the block, {language}", _holds(block, has), block
        if stale:
            yield "old value never served alone", not _is_stale(block, stale), block


def profile_results(agent: Agent, case: Case) -> Iterator[Result]:
    agent = new_agent(agent.api, retention_days=None)
    schema = {"fields": case["schema"]}
    agent.api.put(f"/agents/{agent.slug}/schema", json=schema).raise_for_status()
    person = Person(agent)
    for thread in case["threads"]:
        person.say(thread)
    values = person.get("profile")["values"]
    for name, wanted in case["profile"].items():
        got = values.get(name)
        is_right = wanted is not None and got is not None and _is_value(got, wanted)
        if wanted is not None:
            yield "profile fields filled", is_right, (name, got)
        yield "profile fields not wrong", is_right or got is None, (name, got)


def privacy_results(agent: Agent, case: Case) -> Iterator[Result]:
    person = Person(agent)
    for thread in case["threads"]:
        person.say(thread)
    query = " ".join([case["query"], *case["gone"], *case["stays"]])
    found = agent.post("search", user=person.id, query=query)["results"]
    served = "\n".join([person.block(case["query"]), *(it["text"].lower() for it in found)])
    holds = all(it.lower() in served for it in case["stays"])
    holds &= not any(it.lower() in served for it in case["gone"])
    yield PRIVACY_MEASURES[case["kind"]], holds, served


def results(agent: Agent, case: Case) -> list[Result]:
    if case["kind"] in PRIVACY_MEASURES:
        return list(privacy_results(agent, case))
    return list((profile_results if case["kind"] == "profile" else learning_results)(agent, case))


def _holds(text: str, has: list[list[str]]) -> bool:
    return all(any(word.lower() in text for word in words) for words in has)


def _is_stale(text: str, stale: list[dict[str, Any]]) -> bool:
    return any(it["old"].lower() in text and not _holds(text, [it["unless"]]) for it in stale)


def _is_value(got: Any, wanted: Any) -> bool:
    if isinstance(wanted, bool | int | float):
        return bool(got == wanted)
    parts = [str(it).lower() for it in (wanted if isinstance(wanted, list) else [wanted])]
    text = " ".join(map(str, got if isinstance(got, list) else [got])).lower()
    return all(it in text for it in parts) and len(text) <= len(" ".join(parts)) + 20


@click.command(help=__doc__)
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--url", help="A running server. Without it, a fresh one is started.")
@click.option("--key", help="A management key of that server.")
@click.option("--failures", is_flag=True, help="List each failure with what was found.")
def main(files: tuple[Path, ...], url: str | None, key: str | None, failures: bool) -> None:
    with connect(url, key) as api, ThreadPoolExecutor(3) as pool:
        score = partial(results, new_agent(api, retention_days=None))
        for path in files:
            cases, tally = read_lines(path), defaultdict(list)
            for case, each in zip(cases, pool.map(score, cases), strict=True):
                for measure, holds, found in each:
                    tally[measure].append(holds)
                    if failures and not holds:
                        click.echo(f"{case['id']}, {measure}: {found!r}")
            for measure, held in sorted(tally.items()):
                share = sum(held) / len(held)
                click.echo(f"{path.name}, {measure}: {sum(held)} of {len(held)} ({share:.2f})")


if __name__ == "__main__":
    main()
