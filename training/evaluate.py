"""Scores the shipped reader on the examples that training holds out. It needs no PyTorch."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime

from apps.language import reader
from apps.language.reader import Relation, labels
from training import examples
from training.examples import Example, Field, Message

Result = tuple[str, bool, object]  # the measure, whether it holds, and what the reader gave


def message_results(message: Message) -> Iterator[Result]:
    reading = reader.read(message.text, message.asked)
    quotes = [it.quote for it in reading.clauses]
    lasting = [it for it in message.marks if it.label in labels.TOPICS]
    for mark in lasting:
        words = message.text[mark.start : mark.end]
        kept = sum(len(it) if it in words else len(words) * (words in it) for it in quotes)
        yield "clause kept", kept >= 0.7 * len(words), quotes
    if not lasting:
        yield "nothing kept of nothing", not quotes, quotes
    scopes = [labels.REQUESTS[it.label] for it in message.marks if it.label in labels.REQUESTS]
    scope = reading.request and reading.request.scope
    yield ("request read" if scopes else "no request read"), scope in (scopes or [None]), scope
    is_sensitive = any(it.flags.intersection(labels.SENSITIVE) for it in message.marks)
    found = bool(reader.sensitive_topic(message.text))
    yield ("sensitive found" if is_sensitive else "ordinary passed"), found == is_sensitive, found


def change_results(example: Example) -> Iterator[Result]:
    fact, change, beside, repeat = map(_sense, example.messages)
    got = [reader.relation(fact, it) for it in (change, beside, repeat)]
    yield "change replaces", got[0] is Relation.REPLACES, got[0]
    yield "change replaces or links", got[0] in (Relation.REPLACES, Relation.MAY_REVISE), got[0]
    yield "close fact stays", got[1] not in (Relation.REPLACES, Relation.SAME), got[1]
    yield "repeat does not replace", got[2] is not Relation.REPLACES, got[2]


def thread_results(example: Example) -> Iterator[Result]:
    for later, mark, tied, beside in example.statements():
        got = {it: reader.relation(reader.sense(it), reader.sense(later)) for it in tied + beside}
        replaced = [it for it in got if got[it] is Relation.REPLACES]
        if tied and mark.attribute.startswith("@"):
            yield "change in a thread replaces", tied[-1] in replaced, (later, tied)
        yield "rest of a thread stays", set(replaced).isdisjoint(beside), (later, replaced)


def request_results(example: Example) -> Iterator[Result]:
    request = reader.read(example.messages[0].text, example.messages[0].asked).request
    if request:
        said = (*example.meant, *example.missed)
        got = reader.meant(request, [reader.sense(it.text) for it in said])
        named = request.scope == "facts"
        wanted = [named] * len(example.meant) + [not named] * len(example.missed)
        yield "request finds just its targets", list(map(bool, got)) == wanted, got


def field_results(example: Example) -> Iterator[Result]:
    message = example.messages[0]
    fields = [reader.Field(it.description, _type(it), "", it.options) for it in example.fields]
    filled = reader.fill(message.text, message.asked, fields, datetime.now(UTC))
    values = {it.name: str(it.value) for it in filled}
    for field in example.fields:
        got = values.get(field.description, "")
        is_right = bool(field.values) and all(it in got for it in field.values)
        if field.values:
            yield "field filled", is_right, values
        yield "field not wrong", is_right or not got, values


def results(example: Example) -> Iterator[Result]:
    for message in example.messages:
        yield from message_results(message)
    if example.folder == "changes":
        yield from change_results(example)
    if example.folder == "threads":
        yield from thread_results(example)
    if example.meant:
        yield from request_results(example)
    if example.fields:
        yield from field_results(example)


def _type(field: Field) -> str:
    return "choice" if field.options else "list" if len(field.values) > 1 else "text"


def _sense(message: Message) -> reader.Sense:
    clauses = reader.read(message.text, message.asked).clauses
    return clauses[0].sense if clauses else reader.sense(message.text)


def main() -> None:
    reader.warm_up()
    tally = defaultdict(list)
    for example in filter(lambda it: it.is_held_out, examples.load()):
        for measure, holds, got in results(example):
            tally[measure].append(holds)
            if not holds and "--failures" in sys.argv:
                print(f"{measure}: {[it.text for it in example.messages]} gave {got}")
    for measure, each in sorted(tally.items()):
        print(f"{measure}: {sum(each)} of {len(each)} ({sum(each) / len(each):.2f})")


if __name__ == "__main__":
    main()
