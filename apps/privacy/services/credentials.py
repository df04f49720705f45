"""Ends the credentials that are spent by use. A backup cannot know which have been spent since.

They are not in the ledger, which would gain a file for good each time that a host renews its token.
"""

from datetime import datetime

from django.contrib.sessions.models import Session
from django.db import transaction
from django.dispatch import Signal

from apps.audit import ledger
from apps.workspaces.models import ApiKey
from apps.workspaces.services import grants, passwords

ending = Signal()  # sent with ``before``, for the credentials of higher apps


@transaction.atomic
def end_those_restored(before: datetime) -> None:
    """``before`` is any time after the backup, and spares the grants and links made later."""
    with ledger.not_recording():  # every restore ends them anew
        grants.end(ApiKey.objects.filter(created_at__lt=before))
    passwords.void_reset_links()
    Session.objects.all().delete()
    ending.send(None, before=before)
