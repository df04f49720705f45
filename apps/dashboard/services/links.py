"""Single-use links to a person's own page. Only a token's hash is kept."""

import secrets
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.audit import services as audit
from apps.core.errors import Gone
from apps.core.tokens import digest_of
from apps.dashboard.models import PersonalLink
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.services import ensure_subject, lock_subject

LIFETIME = timedelta(minutes=15)
LONGEST_LIFETIME = timedelta(hours=24)
_SPENT = "This link has been used or has expired. Ask the agent for a new one."


@transaction.atomic
def create_link(
    caller: Caller, who: Identity, *, leads_to: str = "", lifetime: timedelta = LIFETIME
) -> tuple[PersonalLink, str]:
    """The link and its token. Whoever holds the token can do all that the person can."""
    subject, now = ensure_subject(caller, who), timezone.now()
    PersonalLink.objects.filter(subject=subject, expires_at__lte=now).delete()
    token = secrets.token_urlsafe(32)
    link = PersonalLink.objects.create(
        subject=subject,
        via=who.via,
        token_digest=digest_of(token),
        leads_to=leads_to,
        expires_at=now + lifetime,
    )
    audit.stored(caller, "link.create", [link.id], agent_id=who.agent.id, subject_id=subject.id)
    return link, token


def find_link(token: str) -> PersonalLink:
    """Does not use the link up."""
    for link in _live(token).select_related("subject__agent__workspace", "subject__subscriber"):
        return link
    raise Gone(_SPENT)


@transaction.atomic
def use_link(token: str) -> PersonalLink:
    link = find_link(token)
    subject = link.subject
    caller = Caller.for_person(Identity.of(subject), subject.id)
    lock_subject(caller, subject.id)
    deleted, _ = _live(token).delete()
    if not deleted:  # another request got the lock first
        raise Gone(_SPENT)
    audit.changed(caller, "link.use", [link.id], agent_id=subject.agent_id, subject_id=subject.id)
    return link


def end_links(before: datetime, **_: Any) -> None:
    now = timezone.now()
    live = PersonalLink.objects.filter(created_at__lt=before, expires_at__gt=now)
    for link in live.select_related("subject__agent__workspace"):
        subject = link.subject
        caller = Caller.system(subject.agent.workspace)
        audit.changed(
            caller, "link.end", [link.id], agent_id=subject.agent_id, subject_id=subject.id
        )
    live.update(expires_at=now)


def _live(token: str) -> QuerySet[PersonalLink]:
    return PersonalLink.objects.filter(token_digest=digest_of(token), expires_at__gt=timezone.now())
