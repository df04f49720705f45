"""Fills a stack's stores by COPY. Through the API, the large sizes would take hours."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import JSONField, Model
from psycopg import sql

from apps.conversations.models import Message, Thread
from apps.core.ids import uuid7
from apps.index.models import Entry
from apps.index.ranking import speakers
from apps.index.ranking.analysis import Analysis, Trait
from apps.knowledge.models import Document, Passage
from apps.memories.models import Note
from benchmarks.speed.corpus import Corpus, Text
from benchmarks.speed.stack import Stack

THREAD_LENGTH = 20
DOCUMENT_LENGTH = 200
PASSAGE_SENTENCES = 12  # about 1,000 bytes
NOTES_PER_PREFERENCE = 50
SPEAKER = "Caroline"
PROFILE_FIELDS = TEAM_ENTRIES = 10
PROJECT_STATEMENTS = 3

_ADVANCE = """
    WITH head AS (
        INSERT INTO index_scope AS scope VALUES (%s, 1, gen_random_uuid())
        ON CONFLICT (id) DO UPDATE SET version = scope.version + 1, stamp = excluded.stamp
        RETURNING *
    )
    INSERT INTO index_change (scope_id, version, stamp, removed, created_at)
    SELECT id, version, stamp, '{}', now() FROM head RETURNING version
"""


class Filler:
    def __init__(self, stack: Stack, corpus: Corpus) -> None:
        self._stack, self._corpus, self._database = stack, corpus, stack.database
        self._at = (datetime.now(UTC) - timedelta(days=1)).isoformat()

    def user(self, name: str, *, notes: int, messages: int) -> UUID:
        """Gives the subject's id."""
        note = self._stack.agent.post("notes", user=name, text="Wants short answers")
        found = self._database.execute(
            "SELECT subject_id FROM memories_note WHERE id = %s", [note["id"]]
        )
        subject_id: UUID = found.fetchall()[0][0]
        self._notes(subject_id, notes - 1)
        self._messages(subject_id, messages)
        return subject_id

    def knowledge(self, passages: int) -> None:
        texts = self._corpus.texts(passages, sentences=PASSAGE_SENTENCES)
        while rows := [(uuid7(), each) for each in islice(texts, DOCUMENT_LENGTH)]:
            document_id, agent_id = uuid7(), self._stack.agent_id
            ready = {"status": Document.Status.READY, "size": 0, "passage_count": len(rows)}
            self._copy(
                Document, ["id"], [[document_id]], agent_id=agent_id, name="manual.pdf", **ready
            )
            stored = ((id_, n, n // 3 + 1, each.text) for n, (id_, each) in enumerate(rows))
            self._copy(Passage, ["id", "position", "page", "text"], stored, document_id=document_id)
            placed = ((id_, document_id, n, each) for n, (id_, each) in enumerate(rows))
            self._index(agent_id, "passage", placed)

    def small_stores(self, users: Iterable[str]) -> None:
        """A profile for each user, a team and project context, through the API."""
        api, slug = self._stack.agent.api, self._stack.agent.slug
        names = [f"field_{n}" for n in range(PROFILE_FIELDS)]
        fields = [{"name": name, "type": "text", "visibility": "public"} for name in names]
        api.put(f"/agents/{slug}/schema", json={"fields": fields}).raise_for_status()
        for user in users:
            profile = {"user": user, "values": {name: f"Some {name}" for name in names}}
            api.patch(f"/agents/{slug}/profile", json=profile).raise_for_status()
        members = [{"agent": slug, "can_write": True}]
        team = {"slug": "crew", "name": "Crew", "kind": "team", "members": members}
        api.post("/teams", json=team).raise_for_status()
        texts = (each.text for each in self._corpus.texts(100, sentences=2))
        entries = [{"key": f"key-{n}", "content": next(texts)} for n in range(TEAM_ENTRIES)]
        api.post("/teams/crew/entries", json={"entries": entries}).raise_for_status()
        for text in islice(texts, PROJECT_STATEMENTS):
            api.post("/project-context", json={"text": text}).raise_for_status()

    def _notes(self, subject_id: UUID, count: int) -> None:
        rows = [(uuid7(), each) for each in self._corpus.texts(count, sentences=1)]
        kinds = [Note.Kind.PREFERENCE, *[Note.Kind.FACT] * (NOTES_PER_PREFERENCE - 1)]
        stored = (
            (id_, each.text[:60], each.text, id_.hex, kinds[n % len(kinds)].value, each.sense())
            for n, (id_, each) in enumerate(rows)
        )
        columns = ["id", "title", "text", "text_digest", "kind", "sense"]
        times = dict.fromkeys(["said_at", "valid_from", "renewed_at", "updated_at"], self._at)
        self._copy(Note, columns, stored, subject_id=subject_id, source=Note.Source.KEY, **times)
        self._index(subject_id, "note", ((id_, None, 0, each) for id_, each in rows))

    def _messages(self, subject_id: UUID, count: int) -> None:
        threads = [uuid7() for _ in range(0, count, THREAD_LENGTH)]
        named = ((each, each.hex) for each in threads)
        self._copy(Thread, ["id", "name"], named, subject_id=subject_id, length=THREAD_LENGTH)
        rows = [
            (uuid7(), threads[n // THREAD_LENGTH], n % THREAD_LENGTH, _as_said(each, n))
            for n, each in enumerate(self._corpus.texts(count, sentences=2))
        ]
        voices = [("user", SPEAKER, True), ("assistant", "", False)]
        stored = ((id_, thread, n, each.text, *voices[n % 2]) for id_, thread, n, each in rows)
        columns = ["id", "thread_id", "position", "content", "role", "name", "by_owner"]
        times = {"at": self._at, "processed_at": self._at}
        self._copy(Message, columns, stored, subject_id=subject_id, **times)
        self._index(subject_id, "message", rows)

    def _index(
        self, scope_id: UUID, kind: str, rows: Iterable[tuple[UUID, UUID | None, int, Text]]
    ) -> None:
        self._copy(
            Entry,
            ["item_id", "group_id", "position", "vector", "outline", *Analysis._fields],
            (
                (*place, each.vector, each.outline() if kind == "message" else b"", *each.analysis)
                for *place, each in rows
            ),
            scope_id=scope_id,
            version=self._database.execute(_ADVANCE, [scope_id]).fetchall()[0][0],
            kind=kind,
            at=self._at,
            confined=False,
            historical=False,
            model=self._corpus.model,
        )

    def _copy(
        self, model: type[Model], columns: list[str], rows: Iterable[Sequence[Any]], /, **same: Any
    ) -> None:
        """Columns that neither `columns` nor `same` names get the model's defaults."""
        for field in model._meta.concrete_fields:
            if field.column and field.column not in columns and not field.primary_key:
                default = field.get_default()
                default = json.dumps(default) if isinstance(field, JSONField) else default
                same.setdefault(field.column, default)
        statement = sql.SQL("COPY {} ({}) FROM STDIN").format(
            sql.Identifier(model._meta.db_table),
            sql.SQL(", ").join(map(sql.Identifier, [*columns, *same])),
        )
        with self._database.cursor().copy(statement) as copy:
            for row in rows:
                copy.write_row((*row, *same.values()))


@contextmanager
def filling(stack: Stack, corpus: Corpus) -> Iterator[Filler]:
    """Leaves PostgreSQL no vacuum or checkpoint to catch up on while it is being timed."""
    stack.database.execute("SET synchronous_commit = off")
    stack.database.execute("SET session_replication_role = replica")  # no foreign key checks
    yield Filler(stack, corpus)
    stack.database.execute("VACUUM ANALYZE")
    stack.database.execute("CHECKPOINT")


_SIGNATURE = speakers.signature(SPEAKER)


def _as_said(text: Text, position: int) -> Text:
    """The user and the assistant take turns."""
    analysis = text.analysis
    if position % 2:
        return text._replace(
            analysis=analysis._replace(traits=analysis.traits | Trait.ASSISTANT.value)
        )
    return text._replace(analysis=analysis._replace(speaker=_SIGNATURE))
