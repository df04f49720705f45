"""What follows once a file's rows are in."""

from typing import Any

from apps.audit import ledger
from apps.audit import services as audit
from apps.core.errors import Refused
from apps.core.registry import Owner
from apps.memories.models import Note
from apps.memories.services import mend_after_erasure
from apps.privacy.erasure import Erasure
from apps.privacy.services.people import delete_unused
from apps.privacy.services.rebuilding import rebuild, rebuild_documents
from apps.privacy.services.repeating import erase_again
from apps.teams.services.entries import FLEET_ENTRIES, check_room
from apps.transfer.services.homes import Home
from apps.transfer.services.layout import Imported
from apps.workspaces.callers import Caller
from apps.workspaces.models import Workspace


def finish(caller: Caller, home: Home, result: Imported) -> None:
    if home.owner is Owner.SUBJECT:
        rebuild(caller, home.row)
        _mend(caller, home)
        _erase_what_came_back(caller, home, result)
        ids: dict[str, Any] = {"agent_id": home.row.agent_id, "subject_id": home.row.id}
        audit.stored(caller, "user.import", [home.row.id], **ids)
    elif home.owner is Owner.AGENT:
        rebuild_documents(caller, home.row.documents.all())
        erasure = Erasure(caller)
        delete_unused(erasure, home.row.subscribers.filter(external_id__in=home.left_out_under))
        result.take_back(erasure.counts, "subscribers")
        audit.stored(caller, "agent.import", [home.row.id], agent_id=home.row.id)
    else:
        _check_teams(home.row)


def _mend(caller: Caller, home: Home) -> None:
    """What a skipped note had replaced holds again, as it did after the erasure."""
    unlinked = home.row.notes.filter(status=Note.Status.SUPERSEDED, superseded_by=None)
    ids, erased = set(unlinked.values_list("id", flat=True)), {it.id for it in home.erased_notes}
    left = [it for it in home.orphans if it.id in ids and it.superseded_by_id in erased]
    if left and home.has_gained:
        mend_after_erasure(caller, home.row, home.erased_notes, left)


def _erase_what_came_back(caller: Caller, home: Home, result: Imported) -> None:
    """The file may hold a forgotten fact in rows that its erasure never saw."""
    erasure = Erasure(caller)
    for entry in home.erased.entries if home.has_gained else ():
        if entry.ids and entry.kind in (ledger.Kind.FACT, ledger.Kind.THREAD):
            erase_again(erasure, home.row, entry, home.erased.wordings(entry))
    result.take_back(erasure.counts, "notes", "profile", "profile_history")


def _check_teams(workspace: Workspace) -> None:
    for team in workspace.teams.all():
        if not team.is_fleet:
            check_room(team)
        elif team.entries.count() > FLEET_ENTRIES:
            raise Refused(f"The fleet '{team.slug}' would have over {FLEET_ENTRIES:,} entries.")
