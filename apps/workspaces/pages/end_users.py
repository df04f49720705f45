"""Which end user a browser speaks for: the one whose link it opened, or a logged-in subscriber."""

import time
from datetime import timedelta
from uuid import UUID

from django.http import HttpRequest

from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Channel, LinkedIdentity, Subject, Subscriber

VISIT_KEY = "visit"
VISIT_LENGTH = timedelta(hours=1)


def start_visit(request: HttpRequest, subject_id: UUID) -> None:
    """It may be a linked identity's id. The visit then follows that identity wherever it goes."""
    request.session.cycle_key()
    request.session[VISIT_KEY] = {
        "subject": str(subject_id),
        "until": time.time() + VISIT_LENGTH.total_seconds(),
        "login": str(request.user.pk),
    }


def end_visit(request: HttpRequest) -> None:
    request.session.pop(VISIT_KEY, None)


def end_user(request: HttpRequest) -> Caller | None:
    return _visitor(request) or _subscriber(request)


def visited_subject_id(request: HttpRequest) -> str | None:
    visit = request.session.get(VISIT_KEY)
    # Logging in keeps a session's data, and must not hand the visit to the next person.
    if not visit or visit["until"] < time.time() or visit["login"] != str(request.user.pk):
        return None
    return str(visit["subject"])


def _visitor(request: HttpRequest) -> Caller | None:
    if not (subject_id := visited_subject_id(request)):
        return None
    subjects = Subject.objects.select_related("agent__workspace", "subscriber")
    link = LinkedIdentity.objects.filter(id=subject_id).first()
    subject = subjects.filter(id=link.subject_id if link else subject_id).first()
    return Caller.for_person(Identity.of(subject, link), subject.id) if subject else None


def _subscriber(request: HttpRequest) -> Caller | None:
    if not request.user.is_authenticated:
        return None
    subscribers = Subscriber.objects.select_related("agent__workspace")
    subscriber = subscribers.filter(login_id=request.user.pk).first()
    if subscriber is None:
        return None
    who = Identity.named(subscriber.agent, subscriber.external_id, Channel.WEB)
    known = subscriber.subjects.filter(digest=who.digest).values_list("id", flat=True)
    return Caller.for_person(who, known.first())
