from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.audit.models import LedgerEntry
from apps.conversations.models import Message, OpenRequest
from apps.memories.models import ProjectStatement
from apps.privacy.models import Hold, Receipt
from apps.teams.models import Entry
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent


def receipts(caller: Caller) -> QuerySet[Receipt]:
    """Admins see them all; anyone else, those of their own erasures and those they could undo."""
    found = Receipt.objects.filter(workspace_id=caller.workspace_id)
    if caller.can(Ability.ADMINISTER):
        return found
    own = Q(actor_kind=caller.kind, actor_id=caller.id) if caller.id else Q(pk__in=[])
    return found.filter(own | _theirs_to_undo(caller))


def to_review(found: QuerySet[Receipt]) -> list[UUID]:
    """Those with a shared item that is still kept, unless they were reviewed or undone."""
    waiting = found.filter(reviewed_at=None, undone_at=None).exclude(shared=[])
    left = {id_: {it["id"] for it in shared} for id_, shared in waiting.values_list("id", "shared")}
    ids = set().union(*left.values())
    stores = ProjectStatement.objects.filter(id__in=ids), Entry.objects.filter(id__in=ids)
    kept = {str(id_) for rows in stores for id_ in rows.values_list("id", flat=True)}
    return [id_ for id_, items in left.items() if items & kept]


def read_from_chat(caller: Caller) -> QuerySet[Receipt]:
    """The receipts that the caller may undo, or could have."""
    return Receipt.objects.filter(_theirs_to_undo(caller), workspace_id=caller.workspace_id)


def undoable(caller: Caller) -> QuerySet[Receipt]:
    return read_from_chat(caller).filter(final_at__gt=timezone.now()).order_by("-id")


def _theirs_to_undo(caller: Caller) -> Q:
    if caller.kind == "user" and caller.pin:
        return Hold.is_on(caller.pin.agent.id, caller.pin.digest, "hold__")
    return Q(standing__in=sorted(caller.reach)) if caller.can(Ability.MANAGE) else Q(pk__in=[])


def holds_of_erased(person_id: UUID) -> QuerySet[Hold]:
    """By the id that a subject or one of their linked identities had."""
    erasures = LedgerEntry.objects.filter(kind=LedgerEntry.Kind.USER, ids__contains=[person_id])
    return Hold.objects.filter(receipt_id__in=erasures.values("receipt_id"))


def open_requests(caller: Caller, agent: Agent) -> QuerySet[OpenRequest]:
    access.check_agent(caller, agent)
    found = OpenRequest.objects.filter(access.subject_scope(caller, "subject"))
    return found.filter(Message.RULE.kept(agent, "message"), subject__agent=agent)


def standing_erasures() -> QuerySet[LedgerEntry]:
    """The ledger without what was undone."""
    undone = LedgerEntry.objects.filter(kind=LedgerEntry.Kind.UNDONE).values("receipt_id")
    return LedgerEntry.objects.exclude(receipt_id__in=undone).order_by("created_at", "id")
