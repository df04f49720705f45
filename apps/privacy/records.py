"""Prunes the audit log and the receipts, which follow their workspace's own setting."""

from datetime import datetime, timedelta
from uuid import UUID

from django.utils import timezone

from apps.audit.models import Entry
from apps.privacy.erasure import batches
from apps.privacy.models import Receipt
from apps.workspaces.models import Workspace

KEEP_PROOF_OF_ERASED_WORKSPACE = timedelta(days=365)


def prune() -> None:
    now = timezone.now()
    limited = Workspace.objects.exclude(audit_retention_days=None)
    for workspace_id, days in limited.values_list("id", "audit_retention_days"):
        if days and days < (now - datetime.fromtimestamp(0, now.tzinfo)).days:
            _delete_records(workspace_id, now - timedelta(days=days))
    erased = Receipt.objects.filter(
        kind=Receipt.Kind.WORKSPACE, created_at__lt=now - KEEP_PROOF_OF_ERASED_WORKSPACE
    )
    for workspace_id in erased.values_list("workspace_id", flat=True):
        _delete_records(workspace_id, now)


def _delete_records(workspace_id: UUID, before: datetime) -> None:
    # Ids begin with their time, so a bound on the id lets the index find the old rows.
    bound = UUID(int=int((before.timestamp() + 1) * 1000) << 80)
    entries = Entry.objects.filter(workspace_id=workspace_id, id__lt=bound, timestamp__lt=before)
    for ids in batches(entries):
        Entry.objects.filter(id__in=ids).delete()
    Receipt.objects.filter(workspace_id=workspace_id, created_at__lt=before, hold=None).delete()
