from django.db.models import QuerySet

from apps.privacy.models import Receipt
from apps.workspaces.callers import Ability, Caller


def receipts(caller: Caller) -> QuerySet[Receipt]:
    """Admins see the workspace's receipts; anyone else, those of their own erasures."""
    found = Receipt.objects.filter(workspace_id=caller.workspace_id)
    if caller.can(Ability.ADMINISTER):
        return found
    return found.filter(actor_kind=caller.kind, actor_id=caller.id) if caller.id else found.none()
