"""Requests to forget that erased nothing. They stay open, so that nobody takes them for done."""

from typing import Any
from uuid import UUID

from django.db import transaction

from apps.audit import services as audit
from apps.conversations.models import OpenRequest
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject
from apps.workspaces.services import lock_subject


@transaction.atomic
def leave_open(
    caller: Caller, subject: Subject, *, request: UUID, reason: str = OpenRequest.Reason.NO_MATCH
) -> OpenRequest:
    """``request`` is the user's message. It is safe to call twice."""
    subject = lock_subject(caller, subject.id)
    message = access.one(subject.messages.all(), id=request)
    found, is_new = subject.open_requests.get_or_create(
        message=message, defaults={"reason": OpenRequest.Reason(reason)}
    )
    if is_new:
        update_flag(subject)
        audit.stored(caller, "request.open", [found.id], **_ids(subject))
    return found


@transaction.atomic
def dismiss_request(caller: Caller, request: OpenRequest) -> None:
    subject = lock_subject(caller, request.subject_id)
    access.one(subject.open_requests.all(), id=request.id).delete()
    update_flag(subject)
    audit.changed(caller, "request.dismiss", [request.id], **_ids(subject))


def settle(subject: Subject) -> None:
    """Something of theirs has been erased since they asked. The caller must hold their lock."""
    if subject.has_open_request:
        subject.open_requests.all().delete()
        update_flag(subject)


def update_flag(subject: Subject) -> None:
    subject.has_open_request = subject.open_requests.exists()
    subject.save(update_fields=["has_open_request"])


def _ids(subject: Subject) -> dict[str, Any]:
    return {"agent_id": subject.agent_id, "subject_id": subject.id}
