"""Checks a whole file, and writes its messages out in batches, the oldest thread first."""

import json
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from itertools import groupby
from typing import IO, Any

from django.conf import settings
from django.utils.crypto import salted_hmac
from rest_framework import serializers

from apps.conversations.api.serializers import MessageIn, TurnIn
from apps.conversations.content import ContentReader, is_silent
from apps.core import limits
from apps.core.errors import Invalid, Problem
from apps.language import storable
from apps.transfer.services.history import assistants, files
from apps.transfer.services.history.assistants import Json
from apps.transfer.services.layout import at, shown
from apps.workspaces import access
from apps.workspaces.api.json import check_depth
from apps.workspaces.api.problems import as_problem
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity, check_external_id
from apps.workspaces.models import Agent
from apps.workspaces.services import check_may_learn

BATCH_MESSAGES, BATCH_CHARS = 32, 128 * limits.KIB  # the user is locked while one is stored
DEFAULT_THREAD = "imported"

_OF_THE_TURN = ("user", "channel", "subscriber", "thread", "speaker", "throwaway")
_TELLING_KEYS = {"mapping", "chat_messages", "messages", "role", "content", "parts", "type"}
_IN_ORDER = """
    SELECT turn, role, message FROM said
    ORDER BY min(at) OVER (PARTITION BY thread), thread, at, rowid
"""


class _HeadIn(TurnIn):
    messages = None  # type: ignore[assignment]


def is_history(file: IO[bytes]) -> bool:
    """As against one of our exports, or mem0's."""
    try:
        if files.is_zip(file):
            return True
        with suppress(Problem), closing(files.values(file)) as values:
            _, first = next(values, (None, None))
            keys = set(first) if isinstance(first, dict) else set()
            return bool(keys & _TELLING_KEYS) and "memory" not in keys
        return False
    finally:
        file.seek(0)


@contextmanager
def staged(
    caller: Caller, file: IO[bytes], agent: Agent | None, who: Identity | None
) -> Iterator[IO[bytes]]:
    """A line for each batch. The messages are sorted on disk, as they may not fit in memory."""
    if agent is None:
        raise Invalid("These are conversations. Name the agent and the user to import them for.")
    checker = _Checker(caller, agent, who)
    with closing(sqlite3.connect("")) as disk, tempfile.TemporaryFile(dir=settings.DATA_DIR) as out:
        disk.execute("CREATE TABLE said (thread, at, turn, role, message)")
        with closing(files.values(file)) as values:
            for place, value in values:
                with at(*place):
                    disk.executemany("INSERT INTO said VALUES (?, ?, ?, ?, ?)", checker.rows(value))
        for turn, rows in groupby(disk.execute(_IN_ORDER), key=lambda row: row[0]):
            for batch in _batches(row[1:] for row in rows):
                out.write(f'{{"turn": {turn}, "messages": [{", ".join(batch)}]}}\n'.encode())
        out.seek(0)
        yield out


class _Checker:
    """Refuses now whatever storing would refuse later."""

    def __init__(self, caller: Caller, agent: Agent, who: Identity | None) -> None:
        self._caller, self._agent, self._who = caller, agent, who
        self._head, self._message, self._person = _HeadIn(), MessageIn(), cache(self._identify)
        self._people: set[Any] = set()
        self._latest: dict[str, float] = {}  # by thread
        self._repeats: Counter[tuple[str, str]] = Counter()

    def rows(self, value: Any) -> list[tuple[str, float, str, str, str]]:
        if not isinstance(value, dict):
            raise Invalid("Expected a message or a conversation, as an object.")
        head, given = _split(assistants.translated(value))
        head = _valid(self._head, head)
        named = head.get("user"), head.get("channel"), head.get("subscriber")
        self._people |= {assistants.account_of(value) or named} - {(None, None, None)}
        if self._who and len(self._people) > 1:
            raise Invalid("The file holds several users, and cannot go under one.")
        person = self._person(*named)
        check_external_id(head["thread"], "thread")
        metadata = head.pop("metadata", {})
        storable.check_value(metadata, "metadata")
        thread = f"{person.digest} {head['thread']}"
        checked = (self._checked(person, head["thread"], message, metadata) for message in given)
        messages = [message for message in checked if not is_silent(message)]
        # What has no date stays behind the line before it.
        if first := next((it["at"] for it in messages if it.get("at")), None):
            self._latest[thread] = first.timestamp()
        order, turn = self._latest.get(thread, 0), json.dumps(head, sort_keys=True)
        return [(thread, order, turn, it["role"], json.dumps(it, default=str)) for it in messages]

    def _identify(self, *named: Any) -> Identity:
        if not (self._who or named[0]):
            raise Invalid("It does not say whose it is. Name the 'user' to import the file for.")
        person = self._who or access.identify(self._caller, self._agent, *named)
        check_may_learn(person)
        return person

    def _checked(self, person: Identity, thread: str, given: Any, metadata: Json) -> Json:
        message = _valid(self._message, given)
        if message.get("user") is not None:
            raise Invalid("'user' stands beside 'messages'. Give another speaker only a 'name'.")
        text = "".join(piece.text for piece in ContentReader().read(message))
        limits.check_size(text, limits.MESSAGE_BYTES, "content")
        if both := metadata | message.get("metadata", {}):
            storable.check_value(both, "metadata")
            message["metadata"] = both
        if not message.get("id"):
            same = _keyed_hash([self._agent.id, thread, message])
            self._repeats[person.digest, same] += 1
            message["id"] = f"import-{same}-{self._repeats[person.digest, same]}"
        return message


def _split(given: Json) -> tuple[Json, list[Any]]:
    """What is said of the whole turn, and its messages."""
    check_depth(given)
    if "messages" not in given:
        head = {name: it for name, it in given.items() if name in _OF_THE_TURN}
        messages, thread = [{k: v for k, v in given.items() if k not in head}], DEFAULT_THREAD
    elif isinstance(messages := given["messages"], list):
        head = {name: it for name, it in given.items() if name != "messages"}
        thread = "" if head.get("thread") else f"{DEFAULT_THREAD}-{_keyed_hash(messages)}"
    else:
        raise Invalid("'messages' is a list.")
    head["thread"] = thread if head.get("thread") in (None, "") else head["thread"]
    numbered = {name: str(head[name]) for name in ("user", "thread") if type(head.get(name)) is int}
    return head | numbered, messages


def _valid(serializer: serializers.Serializer[Any], given: Any) -> Json:
    try:
        return dict(serializer.run_validation(given))
    except serializers.ValidationError as error:
        error = serializers.ValidationError(_with_shown_keys(error.detail))
        raise as_problem(error) or error from None


def _with_shown_keys(errors: Any) -> Any:
    if not isinstance(errors, dict):
        return errors
    return {
        shown(key) if isinstance(key, str) else key: _with_shown_keys(inner)
        for key, inner in errors.items()
    }


def _keyed_hash(value: Any) -> str:
    """An id that the next import of the same words arrives at, and that gives none of them away."""
    text = json.dumps(value, sort_keys=True, default=str)
    return salted_hmac("history", text, algorithm="sha256").hexdigest()[:24]


def _batches(messages: Iterable[tuple[str, str]]) -> Iterator[list[str]]:
    """Replies stay with the message that they answer, unless they are very many."""
    batch: list[str] = []
    size = 0
    for role, message in messages:
        room = 1 if role == "user" else 4
        if len(batch) >= room * BATCH_MESSAGES or size > room * BATCH_CHARS:
            yield batch
            batch, size = [], 0
        batch.append(message)
        size += len(message)
    yield batch
