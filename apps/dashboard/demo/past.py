"""Services stamp what they write with the present. The demo happened over the last month."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db.models import DateTimeField, Model
from django.utils import timezone

from apps.audit.models import Entry as AuditEntry
from apps.conversations.models import Message, Thread
from apps.knowledge.models import Document
from apps.memories.models import Note, ProjectStatement, Revision
from apps.schemas.models import FieldChange, FieldValue, Progress, Schema
from apps.teams.models import Entry
from apps.workspaces.models import Subject, Subscriber, Workspace

_BY_SUBJECT = "subject__agent__workspace"
_PATHS_TO_WORKSPACE: dict[type[Model], str] = {
    AuditEntry: "workspace_id",
    ProjectStatement: "workspace",
    Entry: "team__workspace",
    Revision: f"note__{_BY_SUBJECT}",
    FieldChange: f"value__{_BY_SUBJECT}",
    **dict.fromkeys((Subject, Subscriber, Schema, Document), "agent__workspace"),
    **dict.fromkeys((Thread, Message, Note, FieldValue, Progress), _BY_SUBJECT),
}


class Past:
    """Remembers when each scene was played and when it is set, and moves its times there."""

    def __init__(self) -> None:
        self._scenes: list[tuple[datetime, datetime, datetime]] = []

    @contextmanager
    def scene(self, set_at: datetime) -> Iterator[None]:
        began = timezone.now()
        yield
        self._scenes.append((began, timezone.now(), set_at))

    def backdate(self, workspace: Workspace) -> None:
        for model, path in _PATHS_TO_WORKSPACE.items():
            columns = [each.name for each in model._meta.fields if isinstance(each, DateTimeField)]
            rows = list(model._base_manager.filter(**{path: workspace.id}).only(*columns))
            for row in rows:
                for column in columns:
                    setattr(row, column, self._moved(getattr(row, column)))
            model._base_manager.bulk_update(rows, columns)

    def _moved(self, moment: Any) -> Any:
        for began, ended, set_at in self._scenes if moment else ():
            if began <= moment <= ended:
                return set_at + (moment - began)
        return moment
