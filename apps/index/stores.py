from collections.abc import Collection
from uuid import UUID

from apps.core.registry import Owner, declare, exempt
from apps.index.models import Change, Entry, Scope
from apps.index.services import drop_scope


def _drop_scopes(ids: Collection[UUID]) -> int:
    return sum(map(drop_scope, ids))


for owner in (Owner.SUBJECT, Owner.AGENT):
    declare(Entry, owner, "scope_id", store="index_entries", exported=False, erase=_drop_scopes)
for model in (Scope, Change):
    exempt(model, because="It holds version numbers, and is dropped with the scope's entries.")
