"""Puts back what a hold kept, beside whatever the person has said since. The newer wins a clash."""

from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from typing import Any
from uuid import UUID

from django.apps import apps
from django.core.files.base import ContentFile
from django.db import IntegrityError, transaction
from django.db.models import SET_NULL, F, ForeignKey, Model

from apps.audit import ledger
from apps.conversations.models import Message, Thread
from apps.index import services as index
from apps.jobs.models import Job
from apps.knowledge import files
from apps.knowledge.models import Document
from apps.memories.models import Note
from apps.privacy import holds, selectors, tables
from apps.privacy.models import Hold
from apps.privacy.services.rebuilding import rebuild
from apps.privacy.snapshots import Changes, Row
from apps.schemas.models import FieldValue
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject, Subscriber


def put_back(caller: Caller, hold: Hold, changes: Changes) -> Subject:
    restorer = _Restorer(hold)
    for label, id_ in changes.added:
        apps.get_model(label)._base_manager.filter(id=id_).delete()
    # Changes come first, since a note may have to give up the key of one that returns. Links to
    # rows that return later are checked only at the commit.
    changed = [
        restorer.change_back(apps.get_model(label), before, after)
        for label, before, after in changes.changed
    ]
    for label, group in groupby(changes.deleted, key=lambda pair: pair[0]):
        restorer.insert([_instance(apps.get_model(label), row) for _, row in group])
    restorer.relink(filter(None, changed))
    subject = hold.agent.subjects.select_for_update(no_key=True).get(digest=hold.digest)
    index.remove(subject.id, [row.pk for row in changed if row] + restorer.moved)
    for each in Subject.objects.filter(id__in={subject.id, *restorer.hosts}):
        rebuild(Caller.system(caller.workspace), each, embed=True)
    return subject


class _Restorer:
    def __init__(self, hold: Hold) -> None:
        self._hold = hold
        self._now_known_as: dict[UUID, UUID] = {}
        self.hosts: set[UUID] = set()  # whose threads got messages back
        self.moved: list[UUID] = []  # messages that made room
        self._ids_in_use: dict[tuple[UUID, str], Message] = {}
        self._twin_of: dict[type[Model], Callable[[Any], Model | None]] = {
            Subscriber: self._subscriber,
            Subject: self._subject,
            Thread: self._thread,
            Message: self._message,
            Note: self._note,
            FieldValue: self._value,
        }

    def change_back(self, model: type[Model], before: Row, after: Row) -> Model | None:
        """A column that has been written again since keeps its newer value."""
        then, left = _instance(model, before), _instance(model, after)
        if not (row := model._base_manager.filter(pk=then.pk).first()):
            return None
        names = [it.attname for it in model._meta.fields if it.attname in before]
        names = [name for name in names if before[name] != after[name]]
        for name in names:
            if getattr(row, name) == getattr(left, name):
                setattr(row, name, getattr(then, name))
            elif isinstance(row, FieldValue) and name == "value":
                row.value = joined(before[name], row.value)
        with suppress(IntegrityError), transaction.atomic():
            row.save(update_fields=names)
        return row

    def insert(self, rows: list[Any]) -> None:
        model, new = type(rows[0]), []
        for row in self._with_parents(rows):
            if twin := self._twin_of.get(model, lambda row: None)(row):
                self._now_known_as[row.id] = twin.pk
            elif not (isinstance(row, Message) and self._is_erased_guest(row)):
                new.append(row)
        for row in new:
            self._store_files(row)
        _create(model, new)
        self.relink(row for row in new if any(it.related_model is model for it in _links(model)))

    def relink(self, rows: Any) -> None:
        """Point links at the rows that are there in the end."""
        for row in rows:
            stored = type(row)._base_manager.filter(pk=row.pk)
            for link in (it for it in _links(type(row)) if it.null):
                if target := getattr(row, link.attname):
                    now = self._now_known_as.get(target, target)
                    is_there = link.related_model._base_manager.filter(pk=now).exists()
                    if now != target or not is_there:
                        stored.update(**{link.attname: now if is_there else None})

    def _with_parents(self, rows: list[Any]) -> list[Any]:
        """Without the rows whose parent has expired or been erased meanwhile."""
        model = type(rows[0])
        for link in (it for it in _links(model) if it.related_model is not model):
            name, known = link.attname, self._now_known_as
            for row in rows:
                setattr(row, name, known.get(getattr(row, name), getattr(row, name)))
            parents = link.related_model._base_manager.filter(
                pk__in={getattr(row, name) for row in rows} - {None}
            )
            there = {None, *parents.values_list("pk", flat=True)}
            if link.remote_field.on_delete is SET_NULL:
                for row in (row for row in rows if getattr(row, name) not in there):
                    setattr(row, name, None)
            rows = [row for row in rows if getattr(row, name) in there]
        return rows

    def _subscriber(self, row: Subscriber) -> Model | None:
        return self._hold.agent.subscribers.filter(external_id=row.external_id).first()

    def _subject(self, row: Subject) -> Model | None:
        Subject.objects.bulk_create([row], ignore_conflicts=True)
        return self._hold.agent.subjects.select_for_update(no_key=True).get(digest=row.digest)

    def _thread(self, row: Thread) -> Model | None:
        """If it has gone on under the same name, the newer messages move behind the old ones."""
        twin = Thread.objects.filter(subject_id=row.subject_id, name=row.name).first()
        if twin:
            # In two steps, as no two messages may share a position even for a moment.
            twin.messages.update(position=F("position") + twin.length + row.length)
            twin.messages.update(position=F("position") - twin.length)
            self.moved += twin.messages.values_list("id", flat=True)
            twin.length += row.length
            twin.replies_confined |= row.replies_confined
            twin.save(update_fields=["length", "replies_confined"])
            waiting = Job.objects.filter(subject_id=row.subject_id, payload__thread_id=str(twin.id))
            for job in waiting.filter(payload__has_key="positions").exclude(status=Job.Status.DONE):
                job.payload["positions"] = [at + row.length for at in job.payload["positions"]]
                job.save(update_fields=["payload"])
            self._ids_in_use |= {(twin.id, it.external_id): it for it in twin.messages.all()}
        return twin

    def _message(self, row: Message) -> Model | None:
        self.hosts.add(row.subject_id)
        twin = self._ids_in_use.get((row.thread_id, row.external_id)) if row.external_id else None
        if twin and twin.content != row.content:
            row.external_id, twin = "", None
        return twin

    def _note(self, row: Note) -> Model | None:
        current = Note.objects.filter(subject_id=row.subject_id)
        if row.lesson_of_id and current.filter(lesson_of=row.lesson_of_id).exists():
            row.lesson_of = None
        current = current.exclude(status=Note.Status.SUPERSEDED)
        if row.status == Note.Status.SUPERSEDED:
            return None
        if twin := current.filter(key=row.key, text_digest=row.text_digest).first():
            current.filter(id=twin.id).update(pinned=twin.pinned or row.pinned)
        elif row.key and (newer := current.filter(key=row.key).first()):
            row.status, row.superseded_by = Note.Status.SUPERSEDED, newer
            row.valid_until, row.pinned = max(newer.valid_from, row.valid_from), False
        return twin

    def _value(self, row: FieldValue) -> Model | None:
        twin = FieldValue.objects.filter(subject_id=row.subject_id, name=row.name).first()
        if twin:
            twin.value = joined(row.value, twin.value)
            twin.save(update_fields=["value"])
        return twin

    def _is_erased_guest(self, row: Message) -> bool:
        if row.guest_digest in ("", self._hold.digest):
            return False
        theirs = selectors.standing_erasures().filter(
            kind=ledger.Kind.USER, agent_id=self._hold.agent_id, digest=row.guest_digest
        )
        return theirs.filter(created_at__gte=row.created_at).exists()

    def _store_files(self, row: Model) -> None:
        for column in tables.file_fields(type(row)):
            name = getattr(row, column).name
            setattr(row, column, "")
            if name and (data := holds.sealed_file(self._hold, name)) is not None:
                with files.saved(ContentFile(data)) as name:
                    setattr(row, column, name)
        if isinstance(row, Document):
            row.job_id = None  # so that ``rebuild`` indexes it, and parses it if need be


def _create(model: type[Model], rows: list[Any]) -> None:
    """Without those whose place a newer row has taken."""
    try:
        with transaction.atomic():
            model._base_manager.bulk_create(rows, batch_size=500)
    except IntegrityError:
        for row in rows if len(rows) > 1 else ():
            _create(model, [row])


def _instance(model: type[Model], row: Row) -> Any:
    """A column that the model has gained since takes its default."""
    columns = (it for it in model._meta.fields if it.attname in row)
    return model(**{it.attname: it.to_python(row[it.attname]) for it in columns})


def _links(model: type[Model]) -> list[Any]:
    return [column for column in model._meta.fields if isinstance(column, ForeignKey)]


def joined(older: Any, newer: Any) -> Any:
    """A list gets its items back; any other value stays as it was last said."""
    if isinstance(older, list) and isinstance(newer, list):
        return list(dict.fromkeys([*older, *newer]))
    return newer
