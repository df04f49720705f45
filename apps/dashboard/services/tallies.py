"""The audit log is large and its past cannot change, so each recall in it is added up only once."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from apps.core.ids import first_id_at
from apps.dashboard.models import RecallTally
from apps.dashboard.selectors.activity import DAYS, recalls_by_day, untallied
from apps.workspaces.models import Workspace

LONGEST_TRANSACTION = timedelta(minutes=5)


def tally_recalls() -> None:
    for workspace in Workspace.objects.only("id"):
        _tally(workspace)


@transaction.atomic
def _tally(workspace: Workspace) -> None:
    now = timezone.now()
    tally, _ = RecallTally.objects.select_for_update().get_or_create(workspace=workspace)
    settled = max(tally.read_to, first_id_at(now - LONGEST_TRANSACTION))
    counts = tally.counts + recalls_by_day(untallied(tally).filter(id__lt=settled))
    oldest = (now - timedelta(days=DAYS)).date()
    tally.rows = [[str(agent), str(day), n] for (agent, day), n in counts.items() if day >= oldest]
    tally.read_to = settled
    tally.save()
